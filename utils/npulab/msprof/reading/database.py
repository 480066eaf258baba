"""The profiler's SQLite export, msprof_*.db or ascend_pytorch_profiler*.db, as a table of launches.

The schema is that of Ascend/msprof, docs/en/user_guide/profile_data_file_references_db.md.
"""

import contextlib
import itertools
import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from npulab.errors import InputError
from npulab.language import _
from npulab.msprof.reading.columns import Column, meaning
from npulab.msprof.reading.sources import Source
from npulab.msprof.reading.table import MAX_LINES, Table, table_of

SCHEMA_MAJOR = 1
# SQLite's own instructions, in millions: room for as many launches as a table may hold.
MAX_STEPS = 2000
_KERNELS, _COLLECTIVES, _COUNTERS = "COMPUTE_TASK_INFO", "COMMUNICATION_OP", "TASK_PMU_INFO"
# Columns that hold the number of a string.
_STRINGS = {
    "name": "name",
    "type": "opType",
    "task_type": "taskType",
    "input_shapes": "inputShapes",
    "input_dtypes": "inputDataTypes",
    "output_shapes": "outputShapes",
    "output_dtypes": "outputDataTypes",
}
# A vector core has no such pipes, and the export fills their counters with zeros.
_NO_PIPE = ("aiv_mac_", "aiv_mte1_")


@contextlib.contextmanager
def _opened(source: Source) -> Iterator[tuple[sqlite3.Connection, set[str]]]:
    """The connection and its tables' names. An immutable file gets no lock or journal beside it."""
    with source.on_disk() as path:
        try:
            uri = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
            with contextlib.closing(sqlite3.connect(uri, uri=True)) as db:
                steps = itertools.count(1)
                db.set_progress_handler(lambda: next(steps) > MAX_STEPS, 1_000_000)
                # Not views, which can be endless.
                names = db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
                yield db, {name for (name,) in names}
        except (sqlite3.Error, TypeError, ValueError, ArithmeticError) as error:
            raise InputError(
                _("{file} is a database that cannot be read: {why}.", file=source, why=error),
                _(
                    "Copy it again, or export as text: msprof's --type=text, or "
                    "export_type=ExportType.Text in torch_npu."
                ),
            ) from None


def lists_launches(source: Source) -> bool:
    with _opened(source) as (_db, tables):
        return "STRING_IDS" in tables and not tables.isdisjoint((_KERNELS, _COLLECTIVES))


def chip_name(source: Source) -> str | None:
    with _opened(source) as (db, tables):
        rows = db.execute("SELECT DISTINCT name FROM NPU_INFO") if "NPU_INFO" in tables else ()
        names = list(itertools.islice(rows, 2))
        return str(names[0][0]) if len(names) == 1 else None


def read_table(source: Source) -> Table:
    with _opened(source) as (db, tables):
        if "META_DATA" in tables:
            query = "SELECT value FROM META_DATA WHERE name = 'SCHEMA_VERSION_MAJOR'"
            for (major,) in db.execute(query):
                _refuse_other_schema(source, int(major))
        fields = _kernel_fields(db)
        query = " UNION ALL ".join(_queries(fields, tables))
        # In two steps, so that a table past the limit is refused before it is sorted.
        rows = db.execute(f"{query} LIMIT {MAX_LINES + 1}").fetchall() if query else []
        if len(rows) > MAX_LINES:
            raise InputError(
                _("{file} has more than {limit:,} launches.", file=source, limit=MAX_LINES),
                _("Profile fewer steps, or name a smaller file of the same run."),
            )
        rows.sort(key=lambda row: row[1])
        tasks, starts, durations, *others = zip(*rows, strict=True) if rows else [()] * 12
        columns: dict[Column, Any] = {
            Column("start", "startNs"): [Decimal(start).scaleb(-3) for start in starts],
            Column("duration", "endNs - startNs", 1e-3): durations,
            **dict(zip(itertools.starmap(Column, fields.items()), others, strict=True)),
        }
        if _COUNTERS in tables:
            columns |= _counters(db, tasks)
        return table_of(str(source), columns)


def _refuse_other_schema(source: Source, major: int) -> None:
    if major > SCHEMA_MAJOR:
        raise InputError(
            _("{file} has schema {major}, which npulab does not know.", file=source, major=major),
            _("Export as text: msprof's --type=text, or export_type=ExportType.Text in torch_npu."),
        )


def _kernel_fields(db: sqlite3.Connection) -> dict[str, str]:
    """Where there is a blockNum, blockDim has come to mean the threads of a SIMT block."""
    present = {row[1] for row in db.execute(f"PRAGMA table_info({_KERNELS})")}
    count = "Num" if "blockNum" in present else "Dim"
    return _STRINGS | {"blocks": f"block{count}", "mix_blocks": f"mixBlock{count}"}


def _string(column: str) -> str:
    return f"(SELECT value FROM STRING_IDS WHERE id = {column})"


def _queries(fields: dict[str, str], tables: set[str]) -> Iterator[str]:
    """Each gives the task's number, its start, its duration and then the fields."""
    if {_KERNELS, "TASK"} <= tables:
        cells = (
            _string(f"k.{name}") if key in _STRINGS else f"k.{name}" for key, name in fields.items()
        )
        yield (
            f"SELECT globalTaskId, t.startNs, t.endNs - t.startNs, {', '.join(cells)} "
            f"FROM TASK t JOIN {_KERNELS} k USING (globalTaskId)"
        )
    if _COLLECTIVES in tables:
        known = {
            "name": _string("c.opName"),
            "type": _string("c.opType"),
            "task_type": "'COMMUNICATION'",
        }
        cells = (known.get(key, "NULL") for key in fields)
        yield f"SELECT NULL, startNs, endNs - startNs, {', '.join(cells)} FROM {_COLLECTIVES} c"


def _counters(db: sqlite3.Connection, tasks: tuple[int | None, ...]) -> dict[Column, list[Any]]:
    names = db.execute(
        f"SELECT id, value FROM STRING_IDS WHERE id IN (SELECT name FROM {_COUNTERS})"
    )
    known = {number: column for number, name in names if (column := _counter(str(name)))}
    values: dict[int, dict[int | None, Any]] = defaultdict(dict)
    # A replayed graph's launches share a task, and nothing says which of its counters are whose.
    for number, task, value in db.execute(
        f"SELECT name, globalTaskId, AVG(value) FROM {_COUNTERS} GROUP BY globalTaskId, name"
    ):
        if number in known:
            values[number][task] = value
    return {known[number]: list(map(by_task.get, tasks)) for number, by_task in values.items()}


def _counter(name: str) -> Column | None:
    """Named as in op_summary, but times are in ns and a core's own is its `total_time`."""
    spelt = name.replace("total_time", "time") if name != "total_time" else "aicore_time"
    column = meaning(f"{spelt}(ns)" if spelt.endswith("time") else spelt)
    if column is None or column.is_text or name.startswith(_NO_PIPE):
        return None
    return Column(column.key, name, column.scale)
