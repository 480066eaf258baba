"""Known faults: how each shows in a log, its cause and its fix. The table is data/faults.yml.

It stands behind compile errors, `npulab explain` and the book's error index.
"""

import functools
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import yaml

from npulab import language
from npulab.errors import SetupError
from npulab.language import sentences
from npulab.system.line_search import LineSearch

SignKind = Literal["in_kernel", "else_in_kernel"]
Mark = Literal["last_resort", "beside", "vague", "unexplained", "at_launch"]


@dataclass(frozen=True)
class Fault:
    """In the current language. `example` is a message as the tool prints it, if there is one."""

    id: str
    area: str
    title: str
    cause: str
    fix: str
    example: str = ""
    chapter: int | None = None
    # The line of the log in which it was recognised, and where in that line.
    seen: str = ""
    column: int = 0
    # Which of npulab's commands helps. Not for someone who is running one.
    way_on: str = ""

    @property
    def full_fix(self) -> str:
        return sentences(self.fix, self.way_on)

    @property
    def names(self) -> list[str]:
        """What people call it, in either language."""
        return list(_table()[self.id].get("names", ()))

    @property
    def says(self) -> list[str]:
        return list(_table()[self.id].get("says", ()))

    def is_marked(self, mark: Mark) -> bool:
        return bool(_table()[self.id].get(mark))


@functools.cache
def _table() -> dict[str, dict[str, Any]]:
    text = (Path(__file__).parent / "data" / "faults.yml").read_text("utf-8")
    return dict(yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


@functools.cache
def search() -> LineSearch:
    return LineSearch({name: row["pattern"] for name, row in _table().items() if "pattern" in row})


def by_id(fault_id: str, seen: str = "", column: int = 0) -> Fault:
    row = _table()[fault_id]
    title, cause, fix, way_on = [*row[language.current()], ""][:4]
    example, chapter = row.get("example", ""), row.get("chapter")
    return Fault(fault_id, row["area"], title, cause, fix, example, chapter, seen, column, way_on)


def all_faults() -> list[Fault]:
    return [by_id(fault_id) for fault_id in _table()]


def signs(kind: SignKind) -> list[tuple[str, dict[str, str]]]:
    return [(name, sign) for name, row in _table().items() for sign in row.get(kind, ())]


def sightings(log: str) -> list[Fault]:
    """Each fault whose pattern a log holds, in the table's order: root causes before their
    symptoms. A line that one fault explains is not given to another."""
    return [by_id(*hit) for hit in search().first_hits(log)]


def recognise(log: str) -> list[Fault]:
    """The faults that a log shows."""
    sighted = sightings(log)
    alone = [fault for fault in sighted if not fault.is_marked("beside")]
    found = [fault for fault in alone if not fault.is_marked("last_resort")] or alone[:1]
    return found + [fault for fault in sighted if any(goes_beside(fault, main) for main in found)]


def goes_beside(fault: Fault, main: Fault) -> bool:
    return main.id in _table()[fault.id].get("beside", ())


def machines_error(fault: Fault, log: str) -> SetupError:
    """For a fault of the area "environment"."""
    return SetupError(f"{fault.seen}\n{fault.cause}", fault.fix, fault=fault.id, log=log)
