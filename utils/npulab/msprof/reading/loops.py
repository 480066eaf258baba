"""The op_summary of a script that calls some functions in turn, each in a loop of its own."""

import csv
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from npulab.errors import InputError
from npulab.language import _
from npulab.msprof.reading.columns import meaning

Row = dict[str, str]


@dataclass(frozen=True)
class Loop:
    """Without its first call. `tasks` has the medians of each task of one call, by column."""

    tasks: list[dict[str, object]]
    duration_us: float


def read(
    path: Path,
    columns: Sequence[str],
    calls: int,
    launches: Sequence[int],
    is_triton: Callable[[str], bool],
) -> list[Loop]:
    """`launches` has, for each loop, the number of Triton kernels in one call."""
    with open(path, encoding="utf-8-sig", errors="replace", newline="") as file:
        rows = [{_key(k): v for k, v in row.items() if k} for row in csv.DictReader(file)]
    if missing := [c for c in ("Op Name", *columns) if rows and _key(c) not in rows[0]]:
        raise InputError(
            _("{path} has no column {name}.", path=path, name=missing[0]),
            _("Open the file to see its columns. `--aic-metrics` decides which there are."),
        )
    loops: list[Loop] = []
    # From the end, because the tasks that made the inputs come first.
    for count in reversed(launches):
        period = _period([row["name"] for row in rows], calls, count, is_triton)
        if period is None:
            raise InputError(
                _("The tasks in {path} do not repeat from one call to the next.", path=path),
                _("Use functions that run the same kernels on every call, with no autotuning."),
            )
        kept, rows = rows[-period * (calls - 1) :], rows[: -period * calls]
        loops.insert(0, _loop(kept, period, columns))
    return loops


def _key(header: str) -> str:
    """The same for each spelling of a column, as for Block Dim and Block Num."""
    column = meaning(header)
    return column.key if column else header.strip()


def _period(
    names: list[str], calls: int, launches: int, is_triton: Callable[[str], bool]
) -> int | None:
    for period in range(len(names) // calls, 0, -1):
        call = names[-period:]
        if names[-period * calls :] == call * calls and sum(map(is_triton, call)) == launches:
            return period
    return None


def _loop(rows: list[Row], period: int, columns: Sequence[str]) -> Loop:
    tasks = [
        {c: _median([row[_key(c)] for row in rows[n::period]]) for c in ("Op Name", *columns)}
        for n in range(period)
    ]
    times = [float(row["duration"]) for row in rows]
    totals = [sum(times[start : start + period]) for start in range(0, len(times), period)]
    return Loop(tasks, statistics.median(totals))


def _median(cells: list[str]) -> object:
    try:
        middle = statistics.median(map(float, cells))
    except ValueError:
        text = cells[0].strip('" \t')
        return None if text in ("NA", "N/A", "") else text
    return int(middle) if cells[0].isdigit() and middle.is_integer() else middle
