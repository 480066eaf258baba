"""`msprof op simulator`: a trace, and for each core a table of instructions and one of lines."""

from __future__ import annotations

import dataclasses
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

import numpy as np

from npulab.language import _
from npulab.msprof.reading.counters import pipe_name
from npulab.msprof.reading.events import Bar, read_bars
from npulab.msprof.reading.kinds import CORE_NAME, Kind
from npulab.msprof.reading.sources import Source
from npulab.msprof.reading.table import Table, read_table
from npulab.results import PIPES, Core, Event, KernelKind, LineCost, Origin, Pipe, Profile, Trace

TIMELINE_EVENTS = 5000
_PIPES = {
    **dict.fromkeys(("SCALAR", "SCALARLDST", "FLOWCTRL"), "scalar"),
    **dict.fromkeys(("VECTOR", "VEC", "RVECEX", "RVECLD", "RVECST", "RVECLP", "RVECSU"), "vector"),
    **dict.fromkeys(("FIXP", "FIXPIPE"), "fixpipe"),
    **{name: name.lower() for name in ("MTE1", "MTE2", "MTE3", "CUBE")},
}
# The simulator books these to a pipe, though the pipe only waits.
_WAIT = re.compile(r"BAR$|(SET|WAIT)_(FLAG|EVENT|INTRA|CROSS)|(cache|ccu)_time", re.IGNORECASE)
_LIBRARY = re.compile(r"/(tikcpp|tikcfw|ascendc/include|asc/(impl|include)|triton/language)/")


def read_launch(folder: PurePosixPath, files: dict[Kind, list[Source]], chip: str | None) -> Trace:
    profile = Profile(_kernel_name(folder), "simulated", chip, target="npu-sim")
    traces = files.get(Kind.SIMULATOR_TRACE, [])
    code = [read_table(source) for source in files.get(Kind.CODE_LINES, [])]
    notes = [note for table in code for note in table.notes]
    if traces and (work := _bars_by_core(traces)):
        profile = _with_trace(profile, work, str(_merged(traces)[0]))
    elif Kind.INSTRUCTIONS in files:
        tables = [read_table(source) for source in files[Kind.INSTRUCTIONS]]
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


def _core_of(file: object) -> str:
    names = CORE_NAME.findall(str(file))
    return names[-1] if names else str(file)


def _kind(pipes_by_core: dict[str, set[str]]) -> tuple[KernelKind, set[str]]:
    """The kind of kernel, and which of the cores are cube cores."""
    cube_cores = {
        core
        for core, pipes in pipes_by_core.items()
        if "cubecore" in core or ("veccore" not in core and "cube" in pipes)
    }
    kind: KernelKind = "cube" if len(cube_cores) == len(pipes_by_core) else "mix"
    return kind if cube_cores else "vector", cube_cores


def _with_cores(profile: Profile, cores: list[Core], time: Origin, ratio: Origin | None) -> Profile:
    pipes, origins = {}, {"cores": time}
    for name in PIPES:
        if found := [core.pipes[name] for core in cores if name in core.pipes]:
            pipes[name] = Pipe(_mean(p.time_us for p in found), _mean(p.ratio for p in found))
            origins[f"pipes.{name}.time_us"] = time
            if ratio:
                origins[f"pipes.{name}.ratio"] = ratio
    return dataclasses.replace(
        profile, pipes=pipes, cores=tuple(cores), origins=profile.origins | origins
    )


def _mean(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return statistics.fmean(known) if known else None


def _merged(traces: list[Source]) -> list[Source]:
    """Each core's own trace repeats a part of the merged one."""
    return [source for source in traces if not CORE_NAME.search(str(source))][:1] or traces


def _bars_by_core(traces: list[Source]) -> dict[str, list[Bar]]:
    """Each bar's `thread` is its pipe. A core's own trace keeps the pipe in `process`."""
    work = defaultdict(list)
    for source in _merged(traces):
        for bar in read_bars(source):
            if CORE_NAME.fullmatch(bar.process) or bar.thread in _PIPES:
                work[bar.process].append(bar)
            elif bar.process in (*_PIPES, "ALL", "CACHEMISS"):
                work[_core_of(source)].append(bar._replace(thread=bar.process))
    return {core: bars for core, bars in work.items() if any(bar.duration_us for bar in bars)}


def _with_trace(profile: Profile, work: dict[str, list[Bar]], file: str) -> Profile:
    kind, cube_cores = _kind({c: {b.thread.lower() for b in bars} for c, bars in work.items()})
    epoch = min(bars[0].start for bars in work.values())
    cores, events, duration = [], {}, 0.0
    for core, bars in work.items():
        end = max(float(bar.start - epoch) + bar.duration_us for bar in bars)
        duration, time = max(duration, end), end - float(bars[0].start - epoch)
        events[core] = [
            Event(
                pipe, bar.name, float(bar.start - epoch), bar.duration_us, core, None, *_line(bar)
            )
            for bar in bars
            if (pipe := _working_pipe(bar.name, bar.thread, core in cube_cores, kind))
        ]
        pipes = {name: Pipe(busy, min(busy / time, 1.0)) for name, busy in _by_pipe(events[core])}
        cores.append(Core(core, time, pipes=pipes))

    # The busiest core of each kind stands for the rest.
    shown = {c.name in cube_cores: c.name for c in sorted(cores, key=lambda c: c.time_us or 0)}
    timeline = sorted(
        (e for core in shown.values() for e in events[core]), key=lambda e: e.start_us
    )
    origin = Origin(file, "ts, dur")
    profile = dataclasses.replace(
        profile,
        kind=kind,
        duration_us=duration,
        core_time_us=_mean(core.time_us for core in cores),
        timeline=tuple(timeline[:TIMELINE_EVENTS]),
        lines=_lines_of(timeline),
        origins=dict.fromkeys(("duration_us", "core_time_us", "lines"), origin),
    )
    return _with_cores(profile, cores, origin, origin)


def _working_pipe(instruction: str, lane: str, on_cube_core: bool, kind: KernelKind) -> str | None:
    pipe = None if _WAIT.match(instruction) else _PIPES.get(lane.upper())
    return pipe and pipe_name(pipe, on_cube_core, kind == "mix")


def _busy(events: list[Event]) -> float:
    """Instructions overlap inside a pipe, so this is the time that at least one was running."""
    busy = reached = 0.0
    for event in events:
        end = event.start_us + event.duration_us
        busy += max(0.0, end - max(reached, event.start_us))
        reached = max(reached, end)
    return busy


def _by_pipe(events: list[Event]) -> list[tuple[str, float]]:
    pipes = dict.fromkeys(event.pipe for event in events)
    return [(pipe, _busy([event for event in events if event.pipe == pipe])) for pipe in pipes]


def _own_line(code: str) -> tuple[str, int] | None:
    """ "path:line", unless it lies in the vendor's library or is line 0, which is no line."""
    match = re.fullmatch(r"(.+?):(\d{1,9})(?::\d+)?", code.strip())
    if match and int(match[2]) and not _LIBRARY.search(match[1]):
        return match[1], int(match[2])
    return None


def _line(bar: Bar) -> tuple[str | None, int | None]:
    """The call stack comes innermost first."""
    frames = map(_own_line, str(bar.args.get("code", "")).splitlines())
    return next(filter(None, frames), (None, None))


def _lines_of(events: list[Event]) -> tuple[LineCost, ...]:
    by_line = defaultdict(list)
    for event in events:
        if event.file and event.line:
            by_line[event.file, event.line].append(event)
    return tuple(
        LineCost(file, line, _busy(own), dict(_by_pipe(own)))
        for (file, line), own in sorted(by_line.items())
    )


def _with_instructions(profile: Profile, tables: list[Table]) -> Profile:
    kind, cube_cores = _kind(
        {_core_of(t.file): set(map(str.lower, t.text("pipe"))) for t in tables}
    )
    cores = []
    for table in tables:
        core = _core_of(table.file)
        busy: dict[str, float] = defaultdict(float)
        rows = table.text("instruction"), table.text("pipe"), table.numbers("running_time").tolist()
        for instruction, lane, time in zip(*rows, strict=True):
            pipe = _working_pipe(instruction, lane, core in cube_cores, kind)
            if pipe and 0 <= time < np.inf:
                busy[pipe] += time
        cores.append(Core(core, pipes={pipe: Pipe(round(t, 6)) for pipe, t in busy.items()}))
    profile = dataclasses.replace(profile, kind=kind)
    return _with_cores(profile, cores, tables[0].origin("running_time"), None)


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
            if (place := _own_line(code)) and 0 <= time < np.inf:
                times[place] = max(time, times.get(place, 0.0))
    if not times:
        return profile
    return dataclasses.replace(
        profile,
        lines=tuple(LineCost(file, line, time) for (file, line), time in sorted(times.items())),
        origins=profile.origins | {"lines": tables[0].origin("running_time")},
    )
