"""How the span of a measured run divides into computing, communication and idle time."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import attrgetter

from npulab.diagnose.operators import LaunchGroup, communicates, kinds_of
from npulab.results import Profile

# A longer wait is the host at other work (compiling, loading data), not the cost of launching.
PAUSE_US = 10_000.0


@dataclass
class Run:
    """Its times are zero where launches have no start. Streams overlap, so durations do not add."""

    kinds: list[LaunchGroup]
    # Each file, and so each run or device, has a clock of its own.
    clocks: int = 0
    # From the first start to the last end.
    span_us: float = 0.0
    computing_us: float = 0.0
    idle_us: float = 0.0
    # The part of that in the host's pauses.
    paused_us: float = 0.0
    # Each time that nothing at all ran: the launch that ended the wait, and for how long.
    waits: list[tuple[Profile, float]] = field(default_factory=list)

    @property
    def communication_us(self) -> float:
        """Only that which no computing hides."""
        return max(round(self.span_us - self.computing_us - self.idle_us, 3), 0.0)

    def gain(self, saved_us: float) -> float | None:
        """The speed-up of the whole span."""
        left_us = self.span_us - saved_us
        return round(self.span_us / left_us, 2) if left_us > 0 else None


def run_of(profiles: Sequence[Profile]) -> Run:
    run = Run(kinds_of(profiles))
    clocks: dict[str | None, list[Profile]] = defaultdict(list)
    for profile in profiles:
        if profile.start_us is not None and profile.provenance in ("measured", "published"):
            origin = profile.origins.get("start_us")
            clocks[origin.file if origin else None].append(profile)
    run.clocks = len(clocks)
    talks = any(communicates(kind.launches[0]) for kind in run.kinds)
    for launches in clocks.values():
        busy_us, waits = _covered(launches)
        pauses = [wait for _profile, wait in waits if wait >= PAUSE_US]
        idle_us = sum(wait for _profile, wait in waits)
        run.waits += waits
        run.span_us += busy_us + idle_us
        run.idle_us += idle_us
        run.paused_us += sum(pauses)
        if talks:
            busy_us, _waits = _covered([p for p in launches if not communicates(p)])
        run.computing_us += busy_us
    return run


def _covered(launches: Sequence[Profile]) -> tuple[float, list[tuple[Profile, float]]]:
    """The time in which any of them ran, and the waits between."""
    started = sorted(launches, key=attrgetter("start_us"))
    waits, busy_us = [], 0.0
    busy_until = started[0].start_us or 0.0 if started else 0.0
    for profile in started:
        start = profile.start_us or 0.0
        if start > busy_until:
            waits.append((profile, start - busy_until))
            busy_until = start
        if (end := start + (profile.duration_us or 0.0)) > busy_until:
            busy_us += end - busy_until
            busy_until = end
    return busy_us, waits
