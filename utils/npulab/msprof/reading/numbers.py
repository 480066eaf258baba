"""Numbers as msprof writes them and as spreadsheets write them back. NaN stands for absent."""

import contextlib
import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

ABSENT = ("N/A", "NA", "", "n/a", "na", "#N/A", "-", "--", "null", "none")
_AS_NAN = dict.fromkeys(ABSENT, "nan")
_SPACES = re.compile(r"[\s'’]")
_EITHER_MARK = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
_LAST_MARK = re.compile(r"[-+]?[\d.,]*([.,])\d+(?:[eE][-+]?\d+)?%?")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?%?")
_SWAP_MARKS = str.maketrans(".,", ",.")


class NotANumber(ValueError):
    def __init__(self, row: int, ambiguous: bool) -> None:
        self.row = row
        self.ambiguous = ambiguous


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark in the first cell that can only be read one way. 1,234 can be read two ways."""
    for cell in map(_bare, cells):
        match = _LAST_MARK.fullmatch(cell)
        if match and cell.count(match[1]) == 1 and not _EITHER_MARK.fullmatch(cell):
            return match[1]
    return None


def decimal_marks(columns: dict[str, Sequence[str]]) -> dict[str, str | None]:
    """A column that does not show its own mark takes the others', if they agree."""
    own = {key: decimal_mark(cells) for key, cells in columns.items()}
    shown = set(own.values()) - {None}
    common = shown.pop() if len(shown) == 1 else None
    return {key: mark or common for key, mark in own.items()}


def plain_number(cell: str, mark: str | None) -> str:
    """The cell as Python would write it, with every digit kept."""
    text = _bare(cell)
    if text.lower() in _AS_NAN or text.upper() in _AS_NAN:
        return "nan"
    if mark == ",":
        text = text.translate(_SWAP_MARKS)
    return text.replace(",", "") if mark and _GROUPED.fullmatch(text) else text


def parse(cells: Sequence[str], mark: str | None, scale: float) -> Numbers:
    if mark != ",":
        for quick in (cells, map(_AS_NAN.get, cells, cells)):
            with contextlib.suppress(ValueError):
                return np.fromiter(map(float, quick), np.float64, len(cells)) * scale
    numbers = np.empty(len(cells))
    for row, cell in enumerate(cells):
        text = plain_number(cell, mark)
        try:
            numbers[row] = float(text[:-1]) / 100 if text.endswith("%") else float(text) * scale
        except ValueError:
            raise NotANumber(row, not mark and bool(_EITHER_MARK.fullmatch(text))) from None
    return numbers


def _bare(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).replace("−", "-")
    return _SPACES.sub("", text).removeprefix("=").strip('"')


def optional(values: Numbers) -> list[Any]:
    """Python floats, with None for what is absent."""
    boxed = values.astype(object)
    boxed[~np.isfinite(values)] = None
    return boxed.tolist()


def counts(values: Numbers) -> list[int | None]:
    """Whole numbers. The profiler writes 0 for a count that it did not collect."""
    return [round(value) if 1 <= value < math.inf else None for value in values.tolist()]


def mean(values: Numbers) -> float | None:
    known = values[np.isfinite(values)]
    return float(known.mean()) if known.size else None
