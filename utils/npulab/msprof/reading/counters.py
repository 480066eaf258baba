"""Hardware counters, a row at a time, with the impossible ones taken out.

A row is one core in the tables of `msprof op`, and one launch in op_summary and kernel_details.
"""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from npulab.msprof.reading import numbers
from npulab.msprof.reading.numbers import Numbers
from npulab.msprof.reading.table import Table
from npulab.results import PIPES, Evidence, Origin

Mask = NDArray[np.bool_]

CUBE_CORE, VECTOR_CORE = "aic", "aiv"
# Counters and durations come from different clocks, and in `msprof op` from different replays.
_SLACK = 1.05
_SLACK_US = 0.5
_CUBE_CORE_PIPES_IN_MIX = {"scalar": "cube_scalar", "mte2": "cube_mte2", "mte3": None}


def pipe_name(pipe: str, on_cube_core: bool, in_mix: bool) -> str | None:
    """Both kinds of core have a scalar unit and transfer engines. None has no place in a result."""
    return _CUBE_CORE_PIPES_IN_MIX.get(pipe, pipe) if on_cube_core and in_mix else pipe


@dataclass(frozen=True)
class PipeColumns:
    side: str
    pipe: str
    time_us: Numbers
    ratio: Numbers
    origins: dict[str, Origin]

    @property
    def present(self) -> Mask:
        return np.isfinite(self.time_us) | np.isfinite(self.ratio)

    def name(self, in_mix: bool) -> str | None:
        return pipe_name(self.pipe, self.side == CUBE_CORE, in_mix)


class Counters:
    """`rejected` holds, by row, each value that was left out."""

    def __init__(self, table: Table, duration_us: Numbers | float) -> None:
        self.table = table
        self.rejected: dict[int, list[Evidence]] = defaultdict(list)
        self.used = {side: self._is_used(side) for side in (VECTOR_CORE, CUBE_CORE)}
        self.trusted = np.ones(table.rows, bool)
        for side, used in self.used.items():
            time = table.numbers(f"{side}.time")
            too_long = np.isinf(time) | (time > duration_us * _SLACK + _SLACK_US)
            impossible = used & (too_long | (time < 0))
            self._reject("core_time_us", f"{side}.time", impossible)
            self.trusted &= ~impossible

    def _is_used(self, side: str) -> Mask:
        """An idle kind of core is NA in one format and 0 in the other."""
        time, cycles = (self.table.numbers(f"{side}.{figure}") for figure in ("time", "cycles"))
        if f"{side}.time" not in self.table:
            time = self.table.numbers(f"{side}.scalar.ratio")
        return ~np.isnan(time) & (time != 0) & (cycles != 0)

    def _reject(self, name: str, key: str, rows: Mask) -> None:
        for row in np.flatnonzero(rows).tolist():
            self.rejected[row].append(self.table.evidence(name, key, row))

    def _within(self, name: str, key: str, limit: Numbers | float, rows: Mask) -> Numbers:
        values = self.table.numbers(key)
        impossible = rows & (np.isinf(values) | (values < 0) | (values > limit))
        self._reject(name, key, impossible)
        return np.where(rows & ~impossible, values, np.nan)

    def core_time(self, side: str) -> Numbers:
        return np.where(self.used[side] & self.trusted, self.table.numbers(f"{side}.time"), np.nan)

    def longer_side(self) -> str:
        """The kind of core that ran longer on average, and so set the kernel's time."""
        return max(self.used, key=lambda side: numbers.mean(self.core_time(side)) or 0.0)

    def pipes(self, from_times: bool = False) -> list[PipeColumns]:
        """`from_times` works each ratio out from the time columns, over the longer side's time."""
        # Other metric groups repeat a ratio or two; alone, those would pass for the whole picture.
        if not any(f"{side}.scalar.ratio" in self.table for side in self.used):
            return []
        return [
            self._pipe(side, pipe, from_times)
            for side in self.used
            for pipe in PIPES
            if f"{side}.{pipe}.time" in self.table or f"{side}.{pipe}.ratio" in self.table
        ]

    def _pipe(self, side: str, pipe: str, from_times: bool) -> PipeColumns:
        table, core_time = self.table, self.core_time(side)
        keys = {"time_us": f"{side}.{pipe}.time", "ratio": f"{side}.{pipe}.ratio"}
        origins = {figure: table.origin(key) for figure, key in keys.items() if key in table}
        rows = self.used[side] & self.trusted
        longest = core_time * _SLACK + _SLACK_US
        time = self._within(f"pipes.{pipe}.time_us", keys["time_us"], longest, rows)
        if from_times and keys["time_us"] in table and f"{side}.time" in table:
            # Over its own short run, a core that did next to nothing would look busy.
            longer = self.longer_side()
            least = 0.0 if side == longer else numbers.mean(self.core_time(longer)) or 0.0
            ratio = time / np.maximum(core_time, least)
            over = f"{longer}.time" if least else f"{side}.time"
            origins["ratio"] = table.origin(keys["time_us"], over, joined_by=" / ")
        else:
            ratio = self._within(f"pipes.{pipe}.ratio", keys["ratio"], _SLACK, rows)
        # The two columns come from one counter, so they fall together.
        lost = np.isnan(time) & ~np.isnan(table.numbers(keys["time_us"]))
        lost |= np.isnan(ratio) & ~np.isnan(table.numbers(keys["ratio"]))
        time[lost] = ratio[lost] = np.nan
        return PipeColumns(side, pipe, time, np.minimum(ratio, 1.0), origins)

    def total(self, name: str, keys: list[str], is_ratio: bool = False) -> Numbers:
        """The sum of these columns in each row; absent where they all are."""
        limit = _SLACK if is_ratio else np.inf
        total = np.full(self.table.rows, np.nan)
        for key in keys:
            values = self._within(name, key, limit, self._rows_that_fill(key))
            total = np.where(np.isnan(total), values, total + np.nan_to_num(values))
        return np.minimum(total, 1.0) if is_ratio else total

    def _rows_that_fill(self, key: str) -> Mask:
        side = CUBE_CORE if key == "cube_flops" else key.partition(".")[2][:3]
        return self.trusted & self.used[side] if f"{side}.time" in self.table else self.trusted
