"""`msprof op`: OpBasicInfo names a launch, and the tables beside it have a row for each core."""

import dataclasses
import math
import re
from collections import defaultdict
from typing import Any

import numpy as np

from npulab.language import _
from npulab.msprof.reading import numbers
from npulab.msprof.reading.counters import CUBE_CORE, VECTOR_CORE, Counters
from npulab.msprof.reading.kinds import OP_TABLE_NAME
from npulab.msprof.reading.sources import Source
from npulab.msprof.reading.summary import durations
from npulab.msprof.reading.table import Table, read_table
from npulab.results import Core, Origin, Pipe, Profile, Trace

_KINDS = ("vector", "cube", "mix")
_REJECTED_PER_TABLE = 8


def read_launches(sources: list[Source], chip: str | None) -> Trace:
    """The tables of one folder, which as a rule are one launch's."""
    tables = [read_table(source) for source in sources]
    notes = [note for table in tables for note in table.notes]
    profiles = []
    for group in _by_launch(tables):
        basic = next((table for table in group if "duration" in table), None)
        per_core = [table for table in group if "duration" not in table]
        launches = _basic_profiles(basic, chip) if basic else [_unnamed(chip)]
        if per_core and len(launches) == 1:
            launches = [_Launch(launches[0], per_core, notes).profile()]
        elif per_core and basic:
            notes.append(
                _(
                    "{file} lists several launches, so the per-core tables beside it "
                    "cannot be matched to one and are left out.",
                    file=basic.file,
                )
            )
        if not basic:
            notes.append(
                _(
                    "{file} has no OpBasicInfo.csv beside it, which holds the kernel's name "
                    "and duration.",
                    file=per_core[0].file,
                )
            )
        profiles += launches
    return Trace(tuple(profiles), notes=tuple(notes))


def _by_launch(tables: list[Table]) -> list[list[Table]]:
    """Where people gather launches in one folder, the rest of each file's name tells them apart."""
    by_kind: dict[object, list[Table]] = defaultdict(list)
    by_label: dict[str, list[Table]] = defaultdict(list)
    for table in tables:
        name = table.file.rpartition("/")[2]
        vendors_name = OP_TABLE_NAME.search(name)
        by_kind[vendors_name[0].lower() if vendors_name else frozenset(table.columns)].append(table)
        by_label[OP_TABLE_NAME.sub("", name)].append(table)
    copies = {len(same) for same in by_kind.values()}
    stamped = all(re.fullmatch(r"_\d{14,}\.csv", label) for label in by_label)
    if copies == {1} or (stamped and len(copies) == 1):
        return [list(group) for group in zip(*by_kind.values(), strict=True)]
    return list(by_label.values())


def _unnamed(chip: str | None) -> Profile:
    return Profile(_("unnamed kernel"), "measured", chip, target="npu")


def _basic_profiles(table: Table, chip: str | None) -> list[Profile]:
    keys = {"duration_us": "duration", "block_dim": "blocks", "clock_mhz": "clock", "kind": "type"}
    origins = {name: table.origin(key) for name, key in keys.items() if key in table}
    duration_us, rejected = durations(table, "duration")
    rows = zip(
        table.text("name"),
        table.text("type"),
        numbers.optional(duration_us),
        numbers.counts(table.numbers("blocks")),
        numbers.counts(table.numbers("clock")),
        strict=True,
    )
    return [
        Profile(
            name or _("unnamed kernel"),
            "measured",
            chip,
            duration,
            blocks,
            target="npu",
            kind=kind.lower() if kind.lower() in _KINDS else None,  # type: ignore[arg-type]
            clock_mhz=clock,
            origins=origins,
            rejected=tuple(rejected.get(row, ())),
        )
        for row, (name, kind, duration, blocks, clock) in enumerate(rows)
    ]


class _Launch:
    """Adds what the per-core tables hold to a launch's Profile."""

    def __init__(self, basic: Profile, tables: list[Table], notes: list[str]) -> None:
        self.basic = basic
        self.notes = notes
        self.counters = [Counters(table, basic.duration_us or math.nan) for table in tables]
        self.fields: dict[str, Any] = {}
        self.origins = dict(basic.origins)

    def profile(self) -> Profile:
        self._add_cores(max(self.counters, key=_pipe_column_count))
        short = [c for c in self.counters if 0 < _blocks(c.table) < (self.basic.block_dim or 0)]
        if short:
            self.notes.append(
                _(
                    "{file} has rows for {count} of the launch's {blocks} blocks: it is truncated, "
                    "or the rest were not collected. Means cover those rows; totals are left out.",
                    file=short[0].table.file,
                    count=_blocks(short[0].table),
                    blocks=self.basic.block_dim,
                )
            )
        for counters in self.counters:
            if counters not in short:
                self._add_totals(counters)
            self._add_ratios(counters)
        rejected = list(self.basic.rejected)
        for counters in self.counters:
            found = [evidence for row in counters.rejected.values() for evidence in row]
            rejected += found[:_REJECTED_PER_TABLE]
        return dataclasses.replace(
            self.basic, **self.fields, origins=self.origins, rejected=tuple(rejected)
        )

    def _set(self, name: str, value: object, origin: Origin) -> None:
        if value is not None:
            self.fields[name] = value
            self.origins[name] = origin

    def _add_cores(self, counters: Counters) -> None:
        table = counters.table
        sides = [side for side, used in counters.used.items() if used.any()]
        mix = len(sides) == 2
        if not self.basic.kind and sides and "aiv.time" in table:
            self.fields["kind"] = "mix" if mix else "cube" if sides == [CUBE_CORE] else "vector"
        mix = mix or (self.basic.kind == "mix" and "aiv.time" in table)

        pipes: dict[str, Pipe] = {}
        core_pipes: list[dict[str, Pipe]] = [{} for _row in range(table.rows)]
        # A mix kernel's own ratios are over the task's duration cut to whole µs, and can pass 1.
        for columns in counters.pipes(from_times=mix):
            name = columns.name(mix)
            if name is None or not columns.present.any():
                continue
            pipes[name] = Pipe(numbers.mean(columns.time_us), numbers.mean(columns.ratio))
            self.origins |= {f"pipes.{name}.{key}": at for key, at in columns.origins.items()}
            times, ratios = numbers.optional(columns.time_us), numbers.optional(columns.ratio)
            for row in np.flatnonzero(columns.present).tolist():
                core_pipes[row][name] = Pipe(times[row], ratios[row])
        self.fields["pipes"] = pipes

        longer = counters.longer_side()
        if core_time := numbers.mean(counters.core_time(longer)):
            origin = table.origin(f"{longer}.time")
            times = numbers.optional(np.fmax(*map(counters.core_time, (CUBE_CORE, VECTOR_CORE))))
            rows = zip(_core_names(table), times, core_pipes, strict=True)
            cores = tuple(Core(name, time, pipes=own) for name, time, own in rows if time)
            self._set("core_time_us", core_time, origin)
            self._set("cores", cores, origin)

    def _add_totals(self, counters: Counters) -> None:
        table = counters.table
        for name in filter(table.__contains__, ("bytes_read", "bytes_written", "cube_flops")):
            values = counters.total(name, [name])
            rows = counters.used[CUBE_CORE] if name == "cube_flops" else np.ones(table.rows, bool)
            # A sum that lacks a core would pass for the whole.
            if rows.any() and np.isfinite(values[rows]).all():
                self._set(name, round(np.nansum(values)), table.origin(name))

    def _add_ratios(self, counters: Counters) -> None:
        table = counters.table
        if keys := table.family("bank_conflicts"):
            conflicts = counters.total("bank_conflict_ratio", keys, is_ratio=True)
            self._set("bank_conflict_ratio", numbers.mean(conflicts), table.origin(*keys))
        if keys := table.family("l2_hits"):
            hits = np.nansum(counters.total("l2_hit_ratio", keys))
            misses = np.nansum(counters.total("l2_hit_ratio", table.family("l2_misses")))
            ratio = float(hits / (hits + misses)) if hits + misses else None
            self._set("l2_hit_ratio", ratio, Origin(table.file, "*_cache_hit"))
        elif keys := table.family("l2_rate"):
            rates = counters.total("l2_hit_ratio", keys, is_ratio=True)
            self._set("l2_hit_ratio", numbers.mean(rates), table.origin(*keys, joined_by=", "))


def _blocks(table: Table) -> int:
    return len(set(table.text("block_id")) - {""})


def _pipe_column_count(counters: Counters) -> int:
    return sum(key.endswith((".time", ".ratio")) for key in counters.table.columns)


def _core_names(table: Table) -> list[str]:
    ids = enumerate(zip(table.text("block_id"), table.text("sub_block_id"), strict=True))
    return [
        f"block{block.removesuffix('.0') or row}.{core.lower() or 'core'}"
        for row, (block, core) in ids
    ]
