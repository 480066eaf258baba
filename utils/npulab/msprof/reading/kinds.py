"""Which kind of file this is, by what it holds: people rename them."""

import enum
import re

from npulab.errors import InputError
from npulab.msprof.reading import database
from npulab.msprof.reading.sources import Source
from npulab.msprof.reading.table import find_header


class FileKind(enum.Enum):
    """Where one run has several of the first six, the earliest in this list is read."""

    LAUNCHES = enum.auto()
    DATABASE = enum.auto()
    TASKS = enum.auto()
    TIMELINE = enum.auto()
    STATISTICS = enum.auto()
    HOST_OPERATORS = enum.auto()
    OP_BASIC = enum.auto()
    OP_CORES = enum.auto()
    SIMULATOR_TRACE = enum.auto()
    INSTRUCTIONS = enum.auto()
    CODE_LINES = enum.auto()
    SAVED = enum.auto()


CORE_NAME = re.compile(r"core\d+\.(?:vec|cube)core\d+")
OP_TABLE_NAME = re.compile(
    "OpBasicInfo|PipeUtilization|ArithmeticUtilization|L2Cache|Memory(?:L0|UB)?"
    "|ResourceConflictRatio",
    re.IGNORECASE,
)
# The columns that give a table away. The first match wins.
_TABLES = (
    (FileKind.INSTRUCTIONS, {"instruction", "pipe", "running_time"}),
    (FileKind.CODE_LINES, {"code", "running_time"}),
    (FileKind.LAUNCHES, {"name", "duration", "task_type"}),
    (FileKind.LAUNCHES, {"name", "duration", "start", "blocks"}),
    (FileKind.OP_BASIC, {"name", "duration", "blocks"}),
    (FileKind.TASKS, {"name", "task_time", "task_type"}),
    (FileKind.STATISTICS, {"type", "total_time", "count"}),
    (FileKind.HOST_OPERATORS, {"name", "device_time"}),
    (FileKind.OP_CORES, {"block_id", "sub_block_id"}),
)
_TABLE_NAME = re.compile(
    rf"(op_summary|kernel_details|.*_(instr|code)_exe|{OP_TABLE_NAME.pattern})(_slice)?[_\d]*\.csv"
)
_TIMELINE_NAME = re.compile(r"(trace|trace_view|msprof_\d+)\.json")
_EXPORT_NAME = re.compile(r"(ascend_pytorch_profiler|msprof)[_\d]*\.db")


def recognise(source: Source) -> FileKind | None:
    if source.is_database or _EXPORT_NAME.fullmatch(source.path.name):
        return FileKind.DATABASE if _is_export(source) else None
    if source.is_binary:
        return None
    if source.head.lstrip()[:1] in ("{", "[") or source.path.suffix == ".json":
        return _json_kind(source)
    header = find_header(source.head)
    keys = set(header.columns if header else ())
    if {"name", "duration"} <= keys and source.path.name.startswith(
        ("op_summary", "kernel_details")
    ):
        return FileKind.LAUNCHES
    kind = next((kind for kind, needed in _TABLES if needed <= keys), None)
    # The tables of a 310P have no block columns.
    counters = {"aic.time", "aiv.time"} & keys or any(key.startswith("l2_rate") for key in keys)
    return kind or (FileKind.OP_CORES if counters and "name" not in keys else None)


def _is_export(source: Source) -> bool:
    """A damaged one passes, to be refused only if its run has no table to be read in its place."""
    # Parsing leaves dozens of databases of its own there.
    if source.path.parent.name == "sqlite":
        return False
    try:
        return database.lists_launches(source)
    except InputError:
        return bool(_EXPORT_NAME.fullmatch(source.path.name))


def is_named_like_a_table(source: Source) -> bool:
    """Such a file, if its header is not recognised, is damaged and must not be passed over."""
    return bool(_TABLE_NAME.fullmatch(source.path.name))


def _json_kind(source: Source) -> FileKind | None:
    head = source.head
    if re.search(r'"profiles"\s*:\s*\[', head) and re.search(r'"format"\s*:', head):
        return FileKind.SAVED
    if re.search(r'"(traceEvents|ph)"\s*:', head) or _TIMELINE_NAME.fullmatch(source.path.name):
        simulated = re.search(r'"profilingType"\s*:\s*"op"|"pc_addr"|"core\d+\.\w+core\d', head)
        in_place = "simulator" in source.path.parts[-3:]
        return FileKind.SIMULATOR_TRACE if simulated or in_place else FileKind.TIMELINE
    return None
