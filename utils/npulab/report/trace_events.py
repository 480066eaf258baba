"""A Trace in the Trace Event format, which Perfetto and chrome://tracing open."""

from typing import Any

from npulab.figures.pipes import pipe_label
from npulab.figures.wording import marked, source_of
from npulab.language import _
from npulab.results import Location, Profile, Trace


class Tracks:
    """Slices on one track may not overlap, so one that would goes on a twin of the track."""

    def __init__(self) -> None:
        self.events: list[dict[str, Any]] = []
        self._processes: dict[str, int] = {}
        self._twins: dict[tuple[int, str], list[int]] = {}
        self._free_at: list[float] = []

    def add(
        self, process: str, track: str, name: str, start: float, duration: float, **args: object
    ) -> None:
        if process not in self._processes:
            self._processes[process] = len(self._processes) + 1
            self._name("process_name", self._processes[process], 0, process)
        pid = self._processes[process]
        twins = self._twins.setdefault((pid, track), [])
        # Whole nanoseconds, as the viewer keeps them, or rounding would make neighbours overlap.
        start, end = round(start, 3), round(start + duration, 3)
        tid = next((tid for tid in twins if self._free_at[tid - 1] <= start), None)
        if tid is None:
            self._free_at.append(end)
            twins.append(tid := len(self._free_at))
            self._name("thread_name", pid, tid, track)
        self._free_at[tid - 1] = end
        slice_ = {"name": name, "ph": "X", "ts": start, "dur": round(end - start, 3)}
        known = {key: value for key, value in args.items() if value is not None}
        self.events.append({**slice_, "pid": pid, "tid": tid, "args": known})

    def _name(self, kind: str, pid: int, tid: int, name: str) -> None:
        self.events.append(
            {"name": kind, "ph": "M", "pid": pid, "tid": tid, "args": {"name": name}}
        )


def trace_events(trace: Trace) -> dict[str, Any]:
    tracks, clock = Tracks(), 0.0
    origin = min((p.start_us for p in trace.profiles if p.start_us is not None), default=0.0)
    for profile in trace.profiles:
        # Launches with no start time are laid end to end.
        start = clock if profile.start_us is None else profile.start_us - origin
        clock = start + _add_launch(tracks, profile, start)
    return {"traceEvents": tracks.events, "displayTimeUnit": "ns"}


def _add_launch(tracks: Tracks, profile: Profile, start: float) -> float:
    source = source_of(profile)
    if profile.duration_us is not None:
        tracks.add(
            marked(_("Operators on the device"), source),
            _("Launches"),
            profile.kernel,
            start,
            profile.duration_us,
            provenance=profile.provenance,
            block_dim=profile.block_dim,
        )
    for event in sorted(profile.timeline, key=lambda event: event.start_us):
        tracks.add(
            marked(event.core or _("Core"), source),
            pipe_label(event.pipe),
            event.name,
            start + event.start_us,
            event.duration_us,
            kernel=profile.kernel,
            block=event.block,
            line=str(Location(event.file or "", event.line)) if event.line else None,
        )
    ends = (event.start_us + event.duration_us for event in profile.timeline)
    return max(profile.duration_us or 0.0, 0.0, *ends)
