"""Search for Chinese, which has no spaces between words.

A word list would have to split the page and the query alike, and knows none of our terms. So both
are cut into overlapping pairs of characters: 双缓冲 is found where 双缓 and 缓冲 both occur.
"""

import re

from sphinx.search.en import SearchEnglish

HAN_RUN = re.compile("[\u4e00-\u9fff]+")


class ChinesePairs(SearchEnglish):
    lang = "zh"
    js_splitter_code = r"""
var splitQuery = (query) =>
  (query.match(/[\u4e00-\u9fff]+|\w+/g) || []).flatMap((word) =>
    /^[\u4e00-\u9fff]{2}/.test(word) ? [...word.slice(1)].map((last, i) => word[i] + last) : [word]
  );
"""

    def split(self, input: str) -> list[str]:
        runs = HAN_RUN.findall(input)
        pairs = [run[i : i + 2] for run in runs for i in range(len(run) - 1)]
        return [*super().split(HAN_RUN.sub(" ", input)), *"".join(runs), *pairs]

    def word_filter(self, word: str) -> bool:
        return bool(HAN_RUN.match(word)) or super().word_filter(word)
