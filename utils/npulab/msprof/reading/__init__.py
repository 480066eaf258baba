"""Read what msprof and torch_npu's profiler write. docs/reading-profiles.md has the rules."""

import dataclasses
import os
from pathlib import Path, PurePosixPath

from npulab.language import _
from npulab.msprof.reading import credit, hardware, unreadable
from npulab.msprof.reading.bulk import without_garbage_collection
from npulab.msprof.reading.kinds import FileKind, is_named_like_a_table, recognise
from npulab.msprof.reading.runs import read_runs
from npulab.msprof.reading.sources import SUFFIXES, Source, file_source, sources_at
from npulab.results import Trace

MAX_NOTES = 12


def read(path: str | os.PathLike[str], chip: str | None = None) -> Trace:
    """One Profile for each launch in a folder, a file or a zip, in order.

    Few of the profiler's files name the chip: `chip` is recorded where they name none, or a family.
    """
    location = Path(path).expanduser()
    with sources_at(location) as sources, without_garbage_collection():
        files = _recognised(location, sources)
        if not files:
            raise unreadable.nothing_to_read(location, sources)
        about_chips = [s for s in sources if hardware.FILE_NAME.fullmatch(s.path.name)]
        trace = read_runs(files, about_chips, _credits(location, sources), chip)
    notes = (*unreadable.unparsed_runs(sources, [source for source, _kind in files]), *trace.notes)
    if len(notes) > MAX_NOTES:
        notes = (*notes[:MAX_NOTES], _("{count} more notes.", count=len(notes) - MAX_NOTES))
    if not trace.profiles:
        name = location.name or location
        notes = (_("{path} holds no device kernel, so there is no device time.", path=name), *notes)
    return dataclasses.replace(trace, notes=notes)


def _credits(path: Path, sources: list[Source]) -> dict[PurePosixPath, credit.Credit]:
    """By the folder whose tables they are about."""
    notes = [source for source in sources if source.path.name == credit.FILE_NAME]
    if _is_alone(path, sources) and (beside := path.with_name(credit.FILE_NAME)).is_file():
        notes.append(file_source(beside, beside.name))
    return {note.path.parent: found for note in notes if (found := credit.read(note))}


def _is_alone(path: Path, sources: list[Source]) -> bool:
    return path.is_file() and [str(source) for source in sources] == [path.name]


def _recognised(path: Path, sources: list[Source]) -> list[tuple[Source, FileKind]]:
    alone = _is_alone(path, sources)
    files = []
    for source in sources:
        if alone or source.path.suffix.lower() in SUFFIXES:
            if kind := recognise(source):
                files.append((source, kind))
            elif is_named_like_a_table(source):
                raise unreadable.damaged_header(source)
    if alone and files and files[0][1] is FileKind.OP_CORES and is_named_like_a_table(sources[0]):
        # A per-core table does not say whose it is.
        beside = list(path.parent.glob("OpBasicInfo*.csv"))
        if len(beside) == 1 and beside[0].is_file():
            files += _recognised(beside[0], [file_source(beside[0], beside[0].name)])
    return files
