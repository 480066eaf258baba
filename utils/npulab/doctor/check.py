"""The result of one check. Field names are the keys of `npulab doctor --json`."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from npulab.errors import NpulabError

Status = Literal["ok", "note", "warning", "failure"]


@dataclass(frozen=True)
class Check:
    name: str
    status: Status
    message: str
    fix: str = ""
    # The entry in the book's error index.
    fault: str | None = None

    @classmethod
    def of_error(cls, name: str, error: NpulabError, status: Status = "failure") -> Check:
        return cls(name, status, error.message, error.fix, error.fault)
