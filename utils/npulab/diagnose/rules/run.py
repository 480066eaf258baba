"""Rules about a run as a whole, which need a real trace."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import median

from npulab.diagnose.case import Case
from npulab.diagnose.operators import Kind, is_library
from npulab.diagnose.wording import percent
from npulab.language import _
from npulab.results import Finding, Profile

IDLE_SHARE, IDLE_US = 0.2, 10.0
# A longer wait is the host at other work (compiling, loading data), not the cost of launching.
PAUSE_US = 10_000.0
COMPILE_US = 100_000.0
SLOW_FIRST, SLOW_FIRST_US = 3.0, 50.0
CAST_NAMES = ("transdata", "formatcast", "format_cast")
CAST_HINT, CAST_WARNING = 0.02, 0.1


@dataclass(frozen=True)
class Run:
    profiles: Sequence[Profile]
    kinds: list[Kind]
    # Each time that the device stood idle: the launch that ended the wait, and for how long.
    waits: list[tuple[Profile, float]]

    @property
    def device_us(self) -> float:
        return sum(kind.total_us for kind in self.kinds)


def waits_in(profiles: Sequence[Profile]) -> list[tuple[Profile, float]]:
    """Streams overlap, so the device is idle only once all that has started has ended."""
    started = [p for p in profiles if p.start_us is not None and p.provenance == "measured"]
    started.sort(key=lambda p: p.start_us or 0.0)
    waits, busy_until = [], float("inf")
    for n, profile in enumerate(started):
        start = profile.start_us or 0.0
        if start > busy_until:
            waits.append((profile, start - busy_until))
        end = start + (profile.duration_us or 0.0)
        if n == 0 or end > busy_until:
            busy_until = end
    return waits


def gaps(run: Run) -> Iterator[Finding]:
    # One kernel launched over and over is a benchmark, whose script makes the gaps on purpose.
    if len({kind.launches[0].kernel for kind in run.kinds}) < 2:
        return
    waits = [pair for pair in run.waits if pair[1] < PAUSE_US]
    idle_us, busy_us = sum(wait for _profile, wait in waits), run.device_us
    if not busy_us or idle_us < max(IDLE_US, IDLE_SHARE * (idle_us + busy_us)):
        return
    profile, longest_us = max(waits, key=lambda pair: pair[1])
    case = Case(profile)
    yield Finding(
        "gaps",
        "warning",
        _(
            "The device stands idle between operators for {idle}, against {busy} of work. The "
            "longest gap, {longest}, comes before {kernel}.",
            idle=case.time(idle_us),
            busy=case.time(busy_us),
            longest=case.time(longest_us),
            kernel=profile.kernel,
        ),
        _(
            "The host is not keeping up. Fuse small operators into one kernel, and take `.item()`, "
            "`.cpu()`, printing and other synchronisation out of the loop. Profiling slows the "
            "host too, so confirm with a plain run."
        ),
        evidence=(
            case.cite("start_us", _("Sum of gaps (µs)"), idle_us),
            case.cite("duration_us", _("Sum of durations (µs)"), busy_us),
        ),
        expected_gain=round(1 + idle_us / busy_us, 2),
        chapter=8,
    )


def _is_format_cast(profile: Profile) -> bool:
    # An operator's name starts with the API call that it serves, and ends with what it does.
    name = (profile.operator_type or profile.kernel).lower()
    return any(cast in name for cast in CAST_NAMES)


def format_casts(run: Run) -> Iterator[Finding]:
    casts = [kind for kind in run.kinds if _is_format_cast(kind.launches[0])]
    cast_us, busy_us = sum(kind.total_us for kind in casts), run.device_us
    if not CAST_HINT * busy_us < cast_us < busy_us:
        return
    profile = max(casts, key=lambda kind: kind.total_us).launches[0]
    case = Case(profile)
    yield Finding(
        "format-casts",
        "warning" if cast_us >= CAST_WARNING * busy_us else "hint",
        _(
            "Format casts between operators take {time}, {share} of the device's time. "
            "Launches: {count}.",
            time=case.time(cast_us),
            share=percent(cast_us / busy_us),
            count=sum(len(kind.launches) for kind in casts),
        ),
        _(
            "Neighbouring operators want different layouts. Fuse them, so that the tensor between "
            "them never reaches GM, and convert weights once, ahead of time."
        ),
        evidence=(
            case.cite("operator_type", _("Operator"), profile.operator_type or profile.kernel),
            case.cite("duration_us", _("Sum of durations (µs)"), cast_us),
        ),
        expected_gain=round(busy_us / (busy_us - cast_us), 2),
        chapter=8,
    )


def first_launch_slow(run: Run) -> Iterator[Finding]:
    """One finding, for the kernel whose first launch lost the most."""
    pauses = {id(profile): wait for profile, wait in run.waits if wait >= COMPILE_US}
    found = [
        suspect
        for kind in run.kinds
        if kind.launches[0].provenance == "measured"
        and (suspect := _long_first(kind) or _late_first(kind, pauses))
    ]
    if found:
        yield max(found, key=lambda pair: (pair[1].severity == "warning", pair[0]))[1]


def _warm_up() -> str:
    return _(
        "Call the kernel at least five times with each shape and dtype before you measure, and "
        "compare medians, not means or totals."
    )


def _long_first(kind: Kind) -> tuple[float, Finding] | None:
    if len(kind.durations) < 2:
        return None
    first_us = kind.durations[0]
    if first_us < SLOW_FIRST_US:
        return None
    later_us = median(kind.durations[1:])
    if first_us < max(SLOW_FIRST * later_us, later_us + SLOW_FIRST_US):
        return None
    case = Case(kind.launches[0])
    return first_us - later_us, Finding(
        "first-launch-slow",
        "warning",
        _(
            "The first launch of {kernel} takes {first}, and later ones {later}. It probably "
            "includes compilation or a cold start, and it distorts the mean.",
            kernel=case.profile.kernel,
            first=case.time(first_us),
            later=case.time(later_us),
        ),
        _warm_up(),
        evidence=(
            case.cite("duration_us", _("First launch (µs)"), first_us),
            case.cite("duration_us", _("Median of later launches (µs)"), later_us),
        ),
        chapter=3,
    )


def _late_first(kind: Kind, pauses: dict[int, float]) -> tuple[float, Finding] | None:
    first = kind.launches[0]
    wait_us = pauses.get(id(first))
    if wait_us is None or is_library(first) or any(id(p) in pauses for p in kind.launches[1:]):
        return None
    case = Case(first)
    return wait_us, Finding(
        "first-launch-slow",
        "hint",
        _(
            "The device waits {wait} before the first launch of {kernel}, probably while the host "
            "compiles or loads it. A host timer would count that; the durations here do not.",
            wait=case.time(wait_us),
            kernel=first.kernel,
        ),
        _warm_up(),
        evidence=(case.cite("start_us", _("Gap before the first launch (µs)"), wait_us),),
        chapter=3,
    )
