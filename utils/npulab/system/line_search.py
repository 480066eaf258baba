"""Looks for many patterns in the lines of a text, in time that is linear in its size.

A pattern is tried only on lines that hold some of its plain text, which `in` finds far quicker than
`re` could. It is given a bounded stretch at a time, which also bounds its backtracking.
"""

import importlib
import itertools
import re
import sys
from collections.abc import Iterator
from typing import Any

STRETCH = 2000
# In a longer line, a match of up to this length is sure to lie whole in one stretch.
OVERLAP = 500
_parser = importlib.import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")


def parse(pattern: str, flags: int = 0) -> Any:
    """The syntax tree that `re` itself compiles."""
    return _parser.parse(pattern, flags)


class LineSearch:
    def __init__(self, patterns: dict[str, str]) -> None:
        self.patterns = patterns
        self.words = {name: _needed(parse(text)) for name, text in patterns.items()}

    def likely_lines(self, text: str) -> list[str]:
        """Each once. No other line can match."""
        lines = list(dict.fromkeys(text.split("\n")))
        lowered = "\n".join(lines).lower()
        words = [word for word in set().union(*self.words.values()) if word in lowered]
        if not words:
            return []
        has_one = re.compile("|".join(map(re.escape, words))).search
        return list(itertools.compress(lines, map(has_one, lowered.split("\n"))))

    def first_hits(self, text: str) -> Iterator[tuple[str, str, int]]:
        """For each pattern in turn, the first line that it matches and no earlier one has taken:
        its name, the line (of a long one, what lies around the match), and the match's column."""
        lines = {line.strip(): line.lower() for line in self.likely_lines(text)}
        everything = "\n".join(lines.values())
        taken: set[str] = set()
        for name, pattern in self.patterns.items():
            if words := [word for word in self.words[name] if word in everything]:
                likely = (line for line, low in lines.items() if any(w in low for w in words))
                hits = (hit for line in likely for hit in _hits(re.compile(pattern), line))
                if hit := next((hit for hit in hits if hit[0] not in taken), None):
                    taken.add(hit[0])
                    yield name, *hit


def _hits(pattern: re.Pattern[str], line: str) -> Iterator[tuple[str, int]]:
    for start in range(0, max(len(line) - OVERLAP, 1), STRETCH - OVERLAP):
        if match := pattern.search(line, start, start + STRETCH):
            first = max(match.start() - STRETCH // 2, 0) if len(line) > STRETCH else 0
            yield line[first : first + STRETCH], match.start() - first


def _needed(parsed: Any) -> set[str]:
    """Words in lower case, of which every match holds one. The longest, so as to be rare."""
    choices = [{""}]
    for kind, group in itertools.groupby(parsed, key=lambda item: item[0].name):
        values = [value for _kind, value in group]
        if kind == "LITERAL":
            choices.append({"".join(map(chr, values)).lower()})
        elif kind == "SUBPATTERN":
            choices += [_needed(value[-1]) for value in values]
        elif kind == "BRANCH":
            choices += [set().union(*map(_needed, value[1])) for value in values]
    return max(choices, key=lambda words: min(map(len, words)))
