"""Tables with a row for each launch (op_summary, kernel_details, task_time) or each operator."""

import functools
import itertools
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from npulab.language import _
from npulab.msprof.reading import bulk, database, numbers
from npulab.msprof.reading.counters import CUBE_CORE, VECTOR_CORE, Counters, Mask
from npulab.msprof.reading.launches import Launches, is_kernel, kind_of
from npulab.msprof.reading.numbers import Numbers
from npulab.msprof.reading.sources import Source
from npulab.msprof.reading.table import Table, read_table
from npulab.msprof.reading.tensors import tensors_of
from npulab.results import Evidence, Origin, Pipe, Profile, Trace

_DURATION_KEYS = ("duration", "task_time", "total_time", "device_time")
_TENSOR_KEYS = ("input_shapes", "input_dtypes", "output_shapes", "output_dtypes")
_EXCEL_DIGITS = 15
# A collective that runs on vector cores has a second row under this name, for the same time.
_COLLECTIVES_KERNEL = "AivKernel"


def read_launches(source: Source, chip: str | None) -> Launches:
    return _launches(read_table(source), chip)


def read_database(source: Source, chip: str | None) -> Launches:
    return _launches(database.read_table(source), chip)


def _launches(table: Table, chip: str | None) -> Launches:
    duration_key = next((key for key in _DURATION_KEYS if key in table), "duration")
    duration_us, rejected = durations(table, duration_key)
    counters = Counters(table, duration_us)
    epoch, starts = _starts(table, kernels_only=duration_key == "task_time")
    kinds = _kinds(counters)
    keys = {
        "duration_us": duration_key,
        "block_dim": "blocks",
        "operator_type": "type",
        "launches": "count",
        "longest_launch_us": "max_time",
        "start_us": "start",
        "tensors": "input_shapes",
    }
    origins = {name: table.origin(key) for name, key in keys.items() if key in table}
    columns = _other_counters(counters, origins) | _pipes(counters, kinds == "mix", origins)
    for row, found in counters.rejected.items():
        rejected.setdefault(row, []).extend(found)
    types = table.text("type")
    unnamed = _("unnamed kernel")
    profiles = bulk.build(
        Profile,
        table.rows,
        kernel=[name or unnamed for name in table.text("name" if "name" in table else "type")],
        provenance=itertools.repeat("measured"),
        target=itertools.repeat("npu"),
        chip=itertools.repeat(chip),
        duration_us=numbers.optional(duration_us),
        block_dim=numbers.counts(table.numbers("blocks")),
        launches=numbers.counts(table.numbers("count")),
        longest_launch_us=numbers.optional(durations(table, "max_time")[0]),
        kind=kinds.tolist(),
        operator_type=map(dict.fromkeys(numbers.ABSENT).get, types, types),
        start_us=starts,
        tensors=map(functools.cache(tensors_of), *map(table.text, _TENSOR_KEYS)),
        rejected=map(tuple, map(rejected.get, range(table.rows), itertools.repeat(()))),
        **columns,
    )
    if duration_key == "task_time":
        profiles = list(itertools.compress(profiles, map(is_kernel, table.text("task_type"))))
    elif duration_key == "device_time":
        profiles = [profile for profile in profiles if profile.duration_us]
    elif _COLLECTIVES_KERNEL in table.text("name"):
        listed = {p.operator_type for p in profiles if p.kernel.startswith("hcom_")} - {None}
        profiles = [
            p for p in profiles if p.kernel != _COLLECTIVES_KERNEL or p.operator_type not in listed
        ]
    return Launches(Trace(tuple(profiles), notes=tuple(table.notes)), epoch)


def durations(table: Table, key: str) -> tuple[Numbers, dict[int, list[Evidence]]]:
    """The durations that can be true, and by row those that cannot."""
    values = table.numbers(key)
    impossible = (values < 0) | np.isinf(values)
    rows = np.flatnonzero(impossible).tolist()
    rejected = {row: [table.evidence("duration_us", key, row)] for row in rows}
    return np.where(impossible, np.nan, values), rejected


def _starts(table: Table, kernels_only: bool) -> tuple[Decimal | None, list[float | None]]:
    """The earliest start, and each row's distance from it."""
    cells = table.text("start")
    if kernels_only:
        tasks = zip(cells, table.text("task_type"), strict=True)
        cells = [cell if is_kernel(task_type) else "" for cell, task_type in tasks]
    instants = list(map(_instant, cells)) if "start" in table else []
    known = [instant for instant in instants if instant is not None]
    if known and _were_rounded(known):
        table.notes.append(
            _(
                "A spreadsheet has rounded the start times in {file}, so they are left out. "
                "Use the profiler's own file to see the gaps between launches.",
                file=table.file,
            )
        )
        known = []
    if not known:
        return None, [None] * table.rows
    epoch, scale = min(known), table.columns["start"].scale
    starts = [None if at is None else float(at - epoch) * scale for at in instants]
    return epoch * Decimal(str(scale)), starts


def _instant(cell: str) -> Decimal | None:
    """A spreadsheet leaves a start that ends in a tab as text, so each has a mark of its own."""
    try:
        instant = Decimal(cell)
    except InvalidOperation:
        try:
            instant = Decimal(numbers.plain_number(cell, numbers.decimal_mark([cell])))
        except InvalidOperation:
            return None
    return instant if instant.is_finite() and instant.adjusted() < 20 else None


def _were_rounded(instants: list[Decimal]) -> bool:
    """Excel keeps 15 digits, and by default writes only six of them back."""
    if any(int(at.as_tuple().exponent) > 0 for at in instants[:100]):
        return True
    return len(instants) > 2 and all(at >= 10**_EXCEL_DIGITS and not at % 10 for at in instants)


def _kinds(counters: Counters) -> Any:
    """What the task type says, unless the counters show that one kind of core did all the work."""
    table = counters.table
    kinds = np.array(list(map(functools.cache(kind_of), table.text("task_type"))), dtype=object)
    if "aiv.time" in table:
        cube, vector = counters.used[CUBE_CORE], counters.used[VECTOR_CORE]
        open_to_counters = (kinds != "mix") | (table.numbers("mix_blocks") == 0)
        kinds[open_to_counters & cube] = "cube"
        kinds[open_to_counters & vector] = "vector"
        kinds[cube & vector] = "mix"
    return kinds


def _other_counters(counters: Counters, origins: dict[str, Origin]) -> dict[str, Any]:
    """A run collects one metric group, so at most one of these is there."""
    table = counters.table
    columns: dict[str, Any] = {}
    if "cube_flops" in table:
        columns["cube_flops"] = numbers.counts(counters.total("cube_flops", ["cube_flops"]))
        origins["cube_flops"] = table.origin("cube_flops")
    if keys := table.family("bank_conflicts"):
        conflicts = counters.total("bank_conflict_ratio", keys, is_ratio=True)
        columns["bank_conflict_ratio"] = numbers.optional(conflicts)
        origins["bank_conflict_ratio"] = table.origin(*keys)
    if keys := table.family("l2_hits"):
        hits = counters.total("l2_hit_ratio", keys)
        accesses = hits + counters.total("l2_hit_ratio", table.family("l2_misses"))
        columns["l2_hit_ratio"] = numbers.optional(hits / np.where(accesses, accesses, np.nan))
        origins["l2_hit_ratio"] = Origin(table.file, "*_cache_hit")
    return columns


def _pipes(counters: Counters, mix: Mask, common: dict[str, Origin]) -> dict[str, Any]:
    """Pipes, core time and origins of each row. Rows that fill the same columns go together."""
    table, pipes = counters.table, counters.pipes()
    cube_time = counters.core_time(CUBE_CORE)
    core_time = np.fmax(cube_time, counters.core_time(VECTOR_CORE))
    timed, cube_is_longer = np.isfinite(core_time), core_time == cube_time
    present = [columns.present for columns in pipes]
    flags = (mix, timed, cube_is_longer, *present)
    layouts = np.sum([flag.astype(np.int64) << bit for bit, flag in enumerate(flags)], axis=0)

    row_pipes, row_origins = np.empty(table.rows, object), np.empty(table.rows, object)
    for layout in set(layouts.tolist()):
        rows = np.flatnonzero(layouts == layout)
        first, origins, by_name = rows[0], dict(common), {}
        if timed[first]:
            side = CUBE_CORE if cube_is_longer[first] else VECTOR_CORE
            origins["core_time_us"] = table.origin(f"{side}.time")
        for columns, filled in zip(pipes, present, strict=True):
            name = columns.name(mix[first] and "aiv.time" in table)
            if name and filled[first]:
                times, ratios = (
                    numbers.optional(v[rows]) for v in (columns.time_us, columns.ratio)
                )
                by_name[name] = bulk.build(Pipe, len(rows), time_us=times, ratio=ratios)
                origins |= {f"pipes.{name}.{key}": at for key, at in columns.origins.items()}
        values = zip(*by_name.values(), strict=True) if by_name else [()] * len(rows)
        dicts = map(dict, map(zip, itertools.repeat(tuple(by_name)), values))
        row_pipes[rows] = np.fromiter(dicts, object, len(rows))
        row_origins[rows] = origins
    return {
        "pipes": row_pipes.tolist(),
        "origins": row_origins.tolist(),
        "core_time_us": numbers.optional(core_time),
    }
