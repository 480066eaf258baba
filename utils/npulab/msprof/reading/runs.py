"""Sort files into the runs that wrote them, and read each run from its best source."""

import dataclasses
import hashlib
import re
from collections import defaultdict
from pathlib import PurePosixPath

from npulab import storage
from npulab.msprof.reading import hardware, opprof, simulator, summary, timeline
from npulab.msprof.reading.credit import Credit
from npulab.msprof.reading.events import load_json
from npulab.msprof.reading.kinds import CORE_NAME, FileKind
from npulab.msprof.reading.launches import Launches, join, on_one_clock
from npulab.msprof.reading.sources import Source
from npulab.results import Trace

_PROGRAM = (
    FileKind.LAUNCHES,
    FileKind.DATABASE,
    FileKind.TASKS,
    FileKind.TIMELINE,
    FileKind.STATISTICS,
    FileKind.HOST_OPERATORS,
)
_READERS = {FileKind.TIMELINE: timeline.read_launches, FileKind.DATABASE: summary.read_database}
_SIMULATOR = (FileKind.SIMULATOR_TRACE, FileKind.INSTRUCTIONS, FileKind.CODE_LINES)
# Folders that lie inside one run of a whole program.
_INNER = re.compile(
    r"ASCEND_PROFILER_OUTPUT|mindstudio_profiler_output|summary|timeline|device_\d+"
)


def read_runs(
    files: list[tuple[Source, FileKind]],
    hardware_files: list[Source],
    credits: dict[PurePosixPath, Credit],
    chip: str | None,
) -> Trace:
    # A saved profile beside the profiler's own files was most likely made from them.
    files = [file for file in files if file[1] is not FileKind.SAVED] or files
    torch_runs = {
        source.path.parent.parent
        for source, _kind in files
        if source.path.parent.name == "ASCEND_PROFILER_OUTPUT"
    }
    runs: dict[PurePosixPath, dict[FileKind, list[Source]]] = defaultdict(lambda: defaultdict(list))
    for source, kind in files:
        runs[_run_folder(source, kind, torch_runs)][kind].append(source)
    recorded: dict[PurePosixPath, str] = {}
    for source in (*hardware_files, *(s for s, kind in files if kind is FileKind.DATABASE)):
        folder = _run_folder(source, FileKind.DATABASE, torch_runs)
        if folder not in recorded and (name := hardware.chip_in(source)):
            recorded[folder] = name
    parts: list[Launches] = []
    notes = []
    for folder, run in runs.items():
        nearest = next(filter(None, map(recorded.get, (folder, *folder.parents))), None)
        beside = (credits.get(source.path.parent) for kind in run.values() for source in kind)
        credit = next(filter(None, beside), None)
        settled, disagreements = hardware.settle(chip, credit.chip if credit else nearest)
        found = _read_run(folder, run, settled)
        parts += map(credit.given_to, found) if credit else found
        notes += disagreements
    trace = join(parts)
    return dataclasses.replace(trace, notes=(*dict.fromkeys(notes), *trace.notes))


def _run_folder(source: Source, kind: FileKind, torch_runs: set[PurePosixPath]) -> PurePosixPath:
    folder = source.path.parent
    if kind in _SIMULATOR and CORE_NAME.fullmatch(folder.name):
        return folder.parent
    if kind in _PROGRAM:
        while _INNER.fullmatch(folder.name):
            folder = folder.parent
        if folder.name.startswith("PROF_") and folder.parent in torch_runs:
            return folder.parent
    return folder


def _read_run(
    folder: PurePosixPath, files: dict[FileKind, list[Source]], chip: str | None
) -> list[Launches]:
    traces = [_saved(source, chip) for source in files.get(FileKind.SAVED, [])]
    if tables := [*files.get(FileKind.OP_BASIC, []), *files.get(FileKind.OP_CORES, [])]:
        traces.append(opprof.read_launches(tables, chip))
        # A trace beside these tables was taken on the board, of the same launch.
        files.pop(FileKind.SIMULATOR_TRACE, None)
    if any(kind in files for kind in _SIMULATOR):
        traces.append(simulator.read_launch(folder, files, chip))
    return [*map(Launches, traces), *_read_program(files, chip)]


def _read_program(files: dict[FileKind, list[Source]], chip: str | None) -> list[Launches]:
    """These kinds all describe the same launches, so the first that holds any is enough."""
    parts: list[Launches] = []
    for kind in filter(files.__contains__, _PROGRAM):
        read = _READERS.get(kind, summary.read_launches)
        sources = files[kind] if kind is FileKind.DATABASE else _distinct(files[kind])
        found = [read(source, chip) for source in sources]
        if all("_slice_" in source.path.name for source in sources):
            found = on_one_clock(found)
        if any(part.trace.profiles for part in found):
            return found
        parts += found
    return parts


def _distinct(sources: list[Source]) -> list[Source]:
    """Exporting a run again writes the same file under a new time stamp."""
    if len({source.size for source in sources}) == len(sources):
        return sources
    first: dict[bytes, Source] = {}
    for source in sources:
        first.setdefault(hashlib.sha256(source.content()).digest(), source)
    return list(first.values())


def _saved(source: Source, chip: str | None) -> Trace:
    trace = storage.from_document(load_json(source), str(source))
    if chip is None:
        return trace
    profiles = (dataclasses.replace(p, chip=hardware.settle(chip, p.chip)[0]) for p in trace)
    return dataclasses.replace(trace, profiles=tuple(profiles))
