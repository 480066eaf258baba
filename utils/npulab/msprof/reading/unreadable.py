"""Why a path gave nothing to read, and what to do about it."""

import re
import shlex
from pathlib import Path, PurePosixPath

from npulab.errors import InputError
from npulab.language import _
from npulab.msprof.reading.sources import Source

_RAW_PROF = re.compile(r"(.*?)(?:^|/)(?:device_\d+|host)/(?:data/|info\.json|sample\.json)")
_RAW_TORCH = re.compile(r"(.*?)(?:^|/)(?:FRAMEWORK/|profiler_info(?:_\d+)?\.json)")
_ARCHIVES = (".gz", ".tgz", ".tar", ".7z", ".rar", ".xz", ".bz2", ".zip")
_WORKBOOKS = (".xlsx", ".xls", ".xlsm", ".ods", ".et")


def damaged_header(source: Source) -> InputError:
    if source.is_binary:
        return InputError(
            _("{file} is a binary file or a container, not a table.", file=source),
            _("Name the CSV or JSON files that were made with it, or unpack those that it holds."),
        )
    if not source.head.strip():
        message = _("{file} is empty.", file=source)
    else:
        message = _("{file} has lost its header or key columns, or is truncated.", file=source)
    return InputError(message, _("Use the file as the profiler wrote it."))


def nothing_to_read(path: Path, sources: list[Source]) -> InputError:
    names = [str(source) for source in sources]
    suffixes = {path.suffix.lower(), *(source.path.suffix.lower() for source in sources)}
    if path.suffix.lower() in _WORKBOOKS or "xl/workbook.xml" in names:
        return InputError(
            _("{path} is a spreadsheet's workbook.", path=path),
            _("Save the sheet as CSV, or use the file that the profiler wrote."),
        )
    # Parsing also leaves databases of its own, under sqlite/.
    exported = any(name.endswith(".db") and "sqlite/" not in name for name in names)
    if not exported and (error := _unparsed(path, names)):
        return error
    if ".db" in suffixes or (len(sources) == 1 and sources[0].is_database):
        return InputError(
            _("{path} holds a database, but no list of kernels can be read from it.", path=path),
            _("Name the run's ascend_pytorch_profiler*.db or msprof_*.db, or the folder it is in."),
        )
    if path.name.startswith("OPPROF_") or any("OPPROF_" in name for name in names):
        return InputError(
            _(
                "msprof op left no table in {path}: no kernel matched, or the run failed.",
                path=path,
            ),
            _("Check the profiler's log and its --kernel-name, then profile again."),
        )
    if suffixes.intersection(_ARCHIVES) and len(sources) == 1:
        return InputError(
            _("{file} is an archive that npulab does not open here.", file=sources[0]),
            _("If you trust it, unpack it and name the folder."),
        )
    if len(sources) == 1 and sources[0].is_binary:
        return damaged_header(sources[0])
    if path.is_file() and not path.stat().st_size:
        return damaged_header(sources[0])
    return InputError(
        _("{path} holds no table or timeline of kernels that npulab knows.", path=path),
        _(
            "Name an OPPROF_*, PROF_* or *_ascend_pt folder, or a file from one, such as "
            "OpBasicInfo.csv, op_summary_*.csv or kernel_details.csv, with its header row."
        ),
    )


def unparsed_runs(sources: list[Source], read: list[Source]) -> list[str]:
    """A note for each run that is still raw, among others that could be read."""
    raw = {match[1] for source in sources if (match := _RAW_PROF.match(str(source)))}
    parsed = {folder for source in read for folder in source.path.parents}
    # torch_npu writes its tables beside the PROF folder.
    beside = {s.path.parent.parent for s in read if s.path.parent.name == "ASCEND_PROFILER_OUTPUT"}
    return [
        _("{path} holds raw profiler data that has not been parsed into tables.", path=folder)
        for folder in map(PurePosixPath, sorted(raw))
        if folder not in parsed and folder.parent not in beside
    ]


def _unparsed(path: Path, names: list[str]) -> InputError | None:
    # A torch_npu folder has a PROF folder inside it, so it is looked for first.
    for pattern in (_RAW_TORCH, _RAW_PROF):
        match = next(filter(None, map(pattern.match, names)), None)
        if match is None:
            continue
        folder = str(path / match[1]) if path.is_dir() else match[1] or path.stem
        if pattern is _RAW_TORCH:
            program = f"from torch_npu.profiler.profiler import analyse; analyse({folder!r})"
            quoted = f'"{program}"' if re.fullmatch(r"[\w ./-]*", folder) else shlex.quote(program)
            command = f"python3 -c {quoted}"
        else:
            command = f"msprof --export=on --output={shlex.quote(folder)}"
        return InputError(
            _("{path} holds raw profiler data that has not been parsed into tables.", path=folder),
            _("On a machine with CANN, run: {command}", command=command),
            fault="prof-unparsed",
        )
    return None
