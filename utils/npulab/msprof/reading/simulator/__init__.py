"""`msprof op simulator`: a trace, and for each core a table of instructions and one of lines."""

import dataclasses
from collections import defaultdict
from pathlib import PurePosixPath

import numpy as np

from npulab.language import _
from npulab.msprof.reading.kinds import FileKind
from npulab.msprof.reading.simulator.cores import (
    core_of,
    kind_of_kernel,
    own_line,
    with_cores,
    working_pipe,
)
from npulab.msprof.reading.simulator.trace import bars_by_core, traces_to_read, with_trace
from npulab.msprof.reading.sources import Source
from npulab.msprof.reading.table import Table, read_table
from npulab.results import Core, LineCost, Pipe, Profile, Trace


def read_launch(
    folder: PurePosixPath, files: dict[FileKind, list[Source]], chip: str | None
) -> Trace:
    profile = Profile(_kernel_name(folder), "simulated", chip, target="npu-sim")
    code = [read_table(source) for source in files.get(FileKind.CODE_LINES, [])]
    notes = [note for table in code for note in table.notes]
    traces = traces_to_read(files.get(FileKind.SIMULATOR_TRACE, []), notes)
    if traces and (work := bars_by_core(traces)):
        profile = with_trace(profile, work, str(traces[0]))
    elif FileKind.INSTRUCTIONS in files:
        tables = [read_table(source) for source in files[FileKind.INSTRUCTIONS]]
        profile = _with_instructions(profile, tables)
        notes += [*(note for table in tables for note in table.notes), _longest(tables[0])]
    if code:
        profile = _with_code_lines(profile, code)
        notes.append(_("A line's time includes what it calls, so the lines do not add up."))
    if profile.duration_us is None:
        notes.append(
            _(
                "The simulator's tables hold no duration and no pipe ratios. "
                "Those come from its trace.json, which is not here or holds no instruction."
            )
        )
    return Trace((profile,), notes=tuple(notes))


def _kernel_name(folder: PurePosixPath) -> str:
    """Only a run of several kernels records it, as <kernel>/<launch>/simulator."""
    parts = folder.parts
    if len(parts) >= 3 and parts[-1] == "simulator" and parts[-2].isdecimal():
        return parts[-3]
    return _("unnamed kernel")


def _with_instructions(profile: Profile, tables: list[Table]) -> Profile:
    kind, cube_cores = kind_of_kernel(
        {core_of(t.file): set(map(str.lower, t.text("pipe"))) for t in tables}
    )
    cores = []
    for table in tables:
        core = core_of(table.file)
        busy: dict[str, float] = defaultdict(float)
        rows = table.text("instruction"), table.text("pipe"), table.numbers("running_time").tolist()
        for instruction, lane, time in zip(*rows, strict=True):
            pipe = working_pipe(instruction, lane, core in cube_cores, kind)
            if pipe and 0 <= time < np.inf:
                busy[pipe] += time
        cores.append(Core(core, pipes={pipe: Pipe(round(t, 6)) for pipe, t in busy.items()}))
    profile = dataclasses.replace(profile, kind=kind)
    return with_cores(profile, cores, tables[0].origin("running_time"), None)


def _longest(table: Table) -> str:
    cycles = np.nan_to_num(table.numbers("cycles"))
    names, lanes = table.text("instruction"), table.text("pipe")
    top = np.argsort(-cycles, kind="stable")[:5].tolist()
    return _(
        "{file} lists {count} instructions. The longest, in simulated cycles: {longest}. "
        "Pipe times add up the instructions that are not waits, so they are upper bounds.",
        file=table.file,
        count=table.rows,
        longest=", ".join(f"{names[row]} ({lanes[row]}) {cycles[row]:.0f}" for row in top),
    )


def _with_code_lines(profile: Profile, tables: list[Table]) -> Profile:
    """Each line gets its time on the core where it took longest."""
    times: dict[tuple[str, int], float] = {}
    for table in tables:
        rows = table.text("code"), table.numbers("running_time").tolist()
        for code, time in zip(*rows, strict=True):
            if (place := own_line(code)) and 0 <= time < np.inf:
                times[place] = max(time, times.get(place, 0.0))
    if not times:
        return profile
    return dataclasses.replace(
        profile,
        lines=tuple(LineCost(file, line, time) for (file, line), time in sorted(times.items())),
        origins=profile.origins | {"lines": tables[0].origin("running_time")},
    )
