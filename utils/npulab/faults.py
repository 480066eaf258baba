"""Known faults: how each shows in a log, its cause and its fix. The table is data/faults.yml.

It stands behind compile errors, `npulab explain` and the book's error index.
"""

import functools
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from npulab import language
from npulab.errors import SetupError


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
    # The line of the log in which it was recognised.
    seen: str = ""


@functools.cache
def _table() -> dict[str, dict[str, Any]]:
    text = (Path(__file__).parent / "data" / "faults.yml").read_text("utf-8")
    return dict(yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


def by_id(fault_id: str, seen: str = "") -> Fault:
    row = _table()[fault_id]
    title, cause, fix = row[language.current()]
    return Fault(
        fault_id, row["area"], title, cause, fix, row.get("example", ""), row.get("chapter"), seen
    )


def all_faults() -> list[Fault]:
    return [by_id(fault_id) for fault_id in _table()]


def recognise(log: str) -> list[Fault]:
    """The faults that a log shows, in the table's order: root causes before their symptoms.
    A line that one fault explains is not given to another."""
    found: dict[str, Fault] = {}
    for fault_id, row in _table().items():
        for match in re.finditer(row["pattern"], log) if "pattern" in row else ():
            end = log.find("\n", match.end())
            line = log[log.rfind("\n", 0, match.start()) + 1 : end if end >= 0 else None].strip()
            if line not in found:
                found[line] = by_id(fault_id, line)
                break
    faults = list(found.values())
    specific = [fault for fault in faults if not _table()[fault.id].get("last_resort")]
    return specific or faults[:1]


def machines_error(fault: Fault, log: str) -> SetupError:
    """For a fault of the area "environment"."""
    return SetupError(f"{fault.seen}\n{fault.cause}", fault.fix, fault=fault.id, log=log)
