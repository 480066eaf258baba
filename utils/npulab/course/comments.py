"""The comments of the course's code, in the reader's language. The code itself stays as it is."""

import functools
import html
import io
import re
import tokenize

import yaml

from npulab.course import content

# A tensor's shape, a call to uncomment and a cell's marker read the same in every language.
_WORDLESS = re.compile(r"[(\[].*[)\]]|[\w.]+\(.*\)|%%|")
_DRAWN = re.compile(r'(<span class="n-comment">\s*# )([^<]+)')


@functools.cache
def table() -> dict[str, str]:
    files = sorted((content.PACKAGE / "data" / "comments").glob("*.yml"))
    return {
        english: chinese
        for file in files
        for english, chinese in yaml.safe_load(file.read_bytes()).items()
    }


def _tokens(source: str) -> list[tokenize.TokenInfo]:
    tokens = tokenize.generate_tokens(io.StringIO(source).readline)
    return [token for token in tokens if token.type == tokenize.COMMENT]


def _words(comment: tokenize.TokenInfo) -> str:
    return comment.string.removeprefix("#").strip()


def worded(source: str) -> list[str]:
    """The comments that need a translation."""
    return [words for words in map(_words, _tokens(source)) if not _WORDLESS.fullmatch(words)]


def translated(source: str, lang: str) -> str:
    if lang == "en":
        return source
    lines = source.split("\n")
    for comment in _tokens(source):
        if chinese := table().get(_words(comment)):
            row, column = comment.start
            lines[row - 1] = f"{lines[row - 1][:column]}# {chinese}"
    return "\n".join(lines)


def translated_listings(markup: str, lang: str) -> str:
    """The same for a view's HTML, as a cell that ran with English comments drew it."""

    def swap(comment: re.Match[str]) -> str:
        chinese = table().get(html.unescape(comment[2]).strip())
        return comment[1] + html.escape(chinese) if chinese else comment[0]

    return markup if lang == "en" else _DRAWN.sub(swap, markup)
