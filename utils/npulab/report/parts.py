"""What a report is made of. All strings are plain text; each renderer escapes them its own way."""

import re
import unicodedata
from dataclasses import dataclass

from npulab.results import Event, Severity

# In a finding's message and fix, `this` is code.
CODE_SPAN = re.compile(r"`([^`]+)`")


@dataclass(frozen=True)
class Heading:
    text: str
    level: int


@dataclass(frozen=True)
class Paragraph:
    text: str
    lead: str = ""


@dataclass(frozen=True)
class Table:
    """With no `head`, a list of names and values. Columns in `numeric` are set flush right."""

    rows: list[tuple[str, ...]]
    head: tuple[str, ...] = ()
    numeric: tuple[int, ...] = ()


@dataclass(frozen=True)
class Bar:
    ratio: float | None
    caption: str


@dataclass(frozen=True)
class Bars:
    """For each pipe, one bar under each of `titles`."""

    titles: tuple[str, ...]
    pipes: dict[str, tuple[Bar, ...]]


@dataclass(frozen=True)
class Timeline:
    title: str
    events: tuple[Event, ...]


@dataclass(frozen=True)
class Advice:
    severity: Severity
    label: str
    rule: str
    place: str
    code: str
    message: str
    details: list[tuple[str, str]]
    evidence: list[str]


@dataclass(frozen=True)
class Code:
    """Lines to be pasted, so never wrapped."""

    text: str


Part = Code | Heading | Paragraph | Table | Bars | Timeline | Advice


def printable(text: str) -> str:
    """Spells out control characters, so that a name cannot break a line or steer a terminal."""
    if text.isprintable():
        return text
    hidden = ("Cc", "Cf", "Cs", "Zl", "Zp")
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in hidden else c for c in text)
