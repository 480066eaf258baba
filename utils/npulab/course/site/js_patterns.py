"""Python's regular expressions as JavaScript's, with the same meaning.

The two look alike, but JavaScript has no verbose form and no leading `(?i)`, and its `\\w`, `\\d`
and `\\b` know only ASCII. So a pattern is written anew from its syntax tree.
"""

import re
from typing import Any

from npulab.system.line_search import parse

_WORD = r"\p{L}\p{N}_"
_CATEGORIES = {
    "CATEGORY_DIGIT": r"\p{Nd}",
    "CATEGORY_NOT_DIGIT": r"\P{Nd}",
    "CATEGORY_SPACE": r"\s",
    "CATEGORY_NOT_SPACE": r"\S",
    "CATEGORY_WORD": _WORD,
}
_PLACES = {
    "AT_BEGINNING": "^",
    "AT_END": "$",
    "AT_BOUNDARY": f"(?:(?<=[{_WORD}])(?![{_WORD}])|(?<![{_WORD}])(?=[{_WORD}]))",
}


def translate(pattern: re.Pattern[str]) -> tuple[str, str]:
    """The two arguments of `RegExp`, for use on one line. No group captures."""
    return _sequence(parse(pattern.pattern, pattern.flags)), "iu" if pattern.flags & re.I else "u"


def _sequence(items: Any) -> str:
    return "".join(_item(kind.name, value) for kind, value in items)


def _item(kind: str, value: Any) -> str:
    match kind, value:
        case "LITERAL", code:
            return _character(code)
        case "NOT_LITERAL", code:
            return f"[^{_character(code)}]"
        case "ANY", _:
            return r"[^\n]"
        case "IN", [(_, category)] if str(category) == "CATEGORY_NOT_WORD":
            return f"[^{_WORD}]"
        case "IN", members:
            return f"[{''.join(_member(kind.name, value) for kind, value in members)}]"
        case "AT", place if place.name in _PLACES:
            return _PLACES[place.name]
        case "BRANCH", (_, choices):
            return f"(?:{'|'.join(map(_sequence, choices))})"
        case "SUBPATTERN", (_, 0, 0, items):
            return f"(?:{_sequence(items)})"
        case (("MAX_REPEAT" | "MIN_REPEAT"), (least, most, items)):
            limit = "" if str(most) == "MAXREPEAT" else most
            return f"(?:{_sequence(items)}){{{least},{limit}}}{'?' * (kind == 'MIN_REPEAT')}"
        case (("ASSERT" | "ASSERT_NOT"), (direction, items)):
            return f"(?{'<' * (direction < 0)}{'=' if kind == 'ASSERT' else '!'}{_sequence(items)})"
    raise ValueError(f"A pattern's {kind} has no translation into JavaScript.")


def _member(kind: str, value: Any) -> str:
    match kind, value:
        case "NEGATE", _:
            return "^"
        case "LITERAL", code:
            return _character(code)
        case "RANGE", (first, last):
            return f"{_character(first)}-{_character(last)}"
        case "CATEGORY", category if category.name in _CATEGORIES:
            return _CATEGORIES[category.name]
    raise ValueError(f"A pattern's {value} has no translation into JavaScript.")


def _character(code: int) -> str:
    return chr(code) if chr(code).isalnum() or chr(code) in " _" else rf"\u{{{code:x}}}"
