"""The simulator's trace.json: duration, busy time, a timeline and the cost of each line."""

import dataclasses
import functools
import itertools
import statistics
from collections import defaultdict
from decimal import Decimal

from npulab.figures import derived
from npulab.language import _
from npulab.msprof.reading.events import Span, read_bars
from npulab.msprof.reading.kinds import CORE_NAME
from npulab.msprof.reading.simulator.cores import (
    LANES,
    core_of,
    kind_of_kernel,
    own_line,
    with_cores,
    working_pipe,
)
from npulab.msprof.reading.sources import MAX_FILE_BYTES, Source
from npulab.results import Core, Event, LineCost, Origin, Pipe, Profile

TIMELINE_EVENTS = 5000


def traces_to_read(traces: list[Source], notes: list[str]) -> list[Source]:
    """The merged trace. Failing that, the cores' own, as many of the largest as fit the limit."""
    own = [source for source in traces if CORE_NAME.search(str(source))]
    merged = [source for source in traces if source not in own][:1]
    if merged and (merged[0].size <= MAX_FILE_BYTES or not own):
        return merged
    largest = sorted(own, key=lambda source: -source.size)
    totals = itertools.accumulate(source.size for source in largest)
    chosen = largest[: max(1, sum(total <= MAX_FILE_BYTES for total in totals))]
    if len(chosen) < len(own):
        notes.append(
            _(
                "The simulator's traces pass the size limit, so only the {count} largest "
                "of {cores} cores are read.",
                count=len(chosen),
                cores=len(own),
            )
        )
    return [source for source in own if source in chosen]


def bars_by_core(traces: list[Source]) -> dict[str, list[Span]]:
    """Each bar's `thread` is its pipe. A core's own trace keeps the pipe in `process`."""
    work = defaultdict(list)
    for source in traces:
        for bar in read_bars(source):
            if CORE_NAME.fullmatch(bar.process) or bar.thread in LANES:
                work[bar.process].append(bar)
            elif bar.process in (*LANES, "ALL", "CACHEMISS"):
                work[core_of(source)].append(bar._replace(thread=bar.process))
    return {core: bars for core, bars in work.items() if _end(bars, bars[0].start)}


def with_trace(profile: Profile, work: dict[str, list[Span]], file: str) -> Profile:
    kind, cube_cores = kind_of_kernel(
        {c: {b.thread.lower() for b in bars} for c, bars in work.items()}
    )
    epoch = min(bars[0].start for bars in work.values())
    times = {core: _end(bars, bars[0].start) for core, bars in work.items()}
    # As on the board, all ratios of a mix kernel are over the kind of core that ran longer.
    groups = filter(None, (cube_cores, work.keys() - cube_cores))
    core_time, longer = max(
        ((statistics.fmean(times[core] for core in group), group) for group in groups),
        key=lambda pair: pair[0],
    )
    cores, events = [], {}
    for core, bars in work.items():
        events[core] = [
            _event(bar, pipe, core, epoch)
            for bar in bars
            if (pipe := working_pipe(bar.name, bar.thread, core in cube_cores, kind))
        ]
        whole = times[core] if core in longer else max(times[core], core_time)
        pipes = {name: Pipe(busy, min(busy / whole, 1.0)) for name, busy in _by_pipe(events[core])}
        cores.append(Core(core, times[core], pipes=pipes))

    # The busiest core of each kind stands for the rest.
    shown = {core in cube_cores: core for core in sorted(work, key=times.__getitem__)}
    timeline = [event for core in shown.values() for event in events[core]]
    timeline.sort(key=lambda event: event.start_us)
    origin = Origin(file, "ts, dur")
    profile = dataclasses.replace(
        profile,
        kind=kind,
        duration_us=max(_end(bars, epoch) for bars in work.values()),
        core_time_us=core_time,
        timeline=tuple(timeline[:TIMELINE_EVENTS]),
        lines=_lines_of(timeline),
        origins=dict.fromkeys(("duration_us", "core_time_us", "lines"), origin),
    )
    return with_cores(profile, cores, origin, origin)


def _end(bars: list[Span], epoch: Decimal) -> float:
    return _whole_ns(max(float(bar.start - epoch) + bar.duration_us for bar in bars))


def _whole_ns(time_us: float) -> float:
    """The trace holds whole nanoseconds in float32, as in 1.277999997138977."""
    return round(time_us, 3)


def _event(bar: Span, pipe: str, core: str, epoch: Decimal) -> Event:
    start, duration = _whole_ns(float(bar.start - epoch)), _whole_ns(bar.duration_us)
    file, line = _line(str(bar.args.get("code", "")))
    return Event(pipe, bar.name, start, duration, core, file=file, line=line)


def _busy(events: list[Event]) -> float:
    """Instructions overlap inside a pipe, so this is the time that at least one was running."""
    return _whole_ns(derived.busy_us(events))


def _by_pipe(events: list[Event]) -> list[tuple[str, float]]:
    pipes = dict.fromkeys(event.pipe for event in events)
    return [(pipe, _busy([event for event in events if event.pipe == pipe])) for pipe in pipes]


@functools.lru_cache(maxsize=4096)
def _line(stack: str) -> tuple[str | None, int | None]:
    """The call stack comes innermost first."""
    frames = map(own_line, stack.splitlines())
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
