"""Rules about a run as a whole, which need a real trace."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import median

from npulab.diagnose.case import Case
from npulab.diagnose.operators import COMMUNICATION_PREFIXES, LaunchGroup, is_library
from npulab.figures.wording import sentences, share
from npulab.language import _
from npulab.results import Finding, Profile

IDLE_SHARE, IDLE_US = 0.2, 10.0
# A longer wait is the host at other work (compiling, loading data), not the cost of launching.
PAUSE_US = 10_000.0
COMPILE_US = 100_000.0
SLOW_FIRST, SLOW_FIRST_US = 3.0, 50.0
SLOW_ONE, SLOW_ONE_US = 10.0, 1000.0
CAST_NAMES = ("transdata", "formatcast", "format_cast")
CAST_HINT, CAST_WARNING = 0.02, 0.1


@dataclass(frozen=True)
class Run:
    kinds: list[LaunchGroup]
    # Each time that the cores stood idle: the launch that ended the wait, and for how long.
    waits: list[tuple[Profile, float]]
    busy_us: float


def _communicates(profile: Profile) -> bool:
    """Such a task runs beside the operators, on no core, and mostly waits for other devices."""
    return profile.kernel.startswith(COMMUNICATION_PREFIXES)


def activity(profiles: Sequence[Profile]) -> tuple[list[tuple[Profile, float]], float]:
    """The waits, and the time in which anything ran. Streams overlap, so durations do not add."""
    # A folder may hold several runs, each with its own clock.
    runs: dict[str | None, list[Profile]] = defaultdict(list)
    for profile in profiles:
        if profile.start_us is None or profile.provenance != "measured":
            continue
        if not _communicates(profile):
            origin = profile.origins.get("start_us")
            runs[origin.file if origin else None].append(profile)
    waits, busy_us = [], 0.0
    for started in runs.values():
        started.sort(key=attrgetter("start_us"))
        busy_until = started[0].start_us or 0.0
        for profile in started:
            start = profile.start_us or 0.0
            if start > busy_until:
                waits.append((profile, start - busy_until))
                busy_until = start
            if (end := start + (profile.duration_us or 0.0)) > busy_until:
                busy_us += end - busy_until
                busy_until = end
    return waits, busy_us


def gaps(run: Run) -> Iterator[Finding]:
    # One kernel launched over and over is a benchmark, whose script makes the gaps on purpose.
    if len({kind.launches[0].kernel for kind in run.kinds}) < 2:
        return
    waits = [pair for pair in run.waits if pair[1] < PAUSE_US]
    idle_us, busy_us = sum(wait for _profile, wait in waits), run.busy_us
    if not busy_us or idle_us < max(IDLE_US, IDLE_SHARE * (idle_us + busy_us)):
        return
    shared = any(_communicates(kind.launches[0]) for kind in run.kinds)
    profile, longest_us = max(waits, key=lambda pair: pair[1])
    case = Case(profile)
    yield Finding(
        "gaps",
        "warning",
        _(
            "The cores stand idle between operators for {idle}, against {busy} of work. The "
            "longest gap, {longest}, comes before {kernel}.",
            idle=case.time(idle_us),
            busy=case.time(busy_us),
            longest=case.time(longest_us),
            kernel=profile.kernel,
        ),
        sentences(
            _(
                "The host is not keeping up. Fuse small operators into one kernel, and take "
                "`.item()`, `.cpu()`, printing and other synchronisation out of the loop. "
                "Profiling slows the host too, so confirm with a plain run."
            ),
            _("Some of the gaps may be waits for communication.") if shared else "",
        ),
        evidence=(
            case.cite("start_us", _("Sum of gaps (µs)"), idle_us),
            case.cite("duration_us", _("Time at work (µs)"), busy_us),
        ),
        expected_gain=round(1 + idle_us / busy_us, 2),
        chapter=8,
    )


def _is_format_cast(profile: Profile) -> bool:
    name = (profile.operator_type or profile.kernel).lower()
    return any(cast in name for cast in CAST_NAMES)


def format_casts(run: Run) -> Iterator[Finding]:
    casts = [kind for kind in run.kinds if _is_format_cast(kind.launches[0])]
    cast_us = sum(kind.total_us for kind in casts)
    busy_us = sum(kind.total_us for kind in run.kinds if not _communicates(kind.launches[0]))
    if not CAST_HINT * busy_us < cast_us < busy_us:
        return
    profile = max(casts, key=lambda kind: kind.total_us).launches[0]
    case = Case(profile)
    yield Finding(
        "format-casts",
        "warning" if cast_us >= CAST_WARNING * busy_us else "hint",
        _(
            "Format casts between operators take {time}, {share} of all operators' time, in "
            "{count} of the launches.",
            time=case.time(cast_us),
            share=share(cast_us / busy_us),
            count=sum(kind.count for kind in casts),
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
        and (
            suspect := _long_first(kind) or _long_one(kind.launches[0]) or _late_first(kind, pauses)
        )
    ]
    if found:
        yield max(found, key=lambda pair: (pair[1].severity == "warning", pair[0]))[1]


def _warm_up() -> str:
    return _(
        "Call the kernel at least five times with each shape and dtype before you measure, and "
        "compare medians, not means or totals."
    )


def _long_first(kind: LaunchGroup) -> tuple[float, Finding] | None:
    if len(kind.durations) < 2 or kind.durations[0] < SLOW_FIRST_US or kind.launches[0].launches:
        return None
    # Without shapes, one of CANN's names covers launches of any size.
    if is_library(kind.launches[0]) and not kind.launches[0].tensors:
        return None
    first_us, later_us = kind.durations[0], median(kind.durations[1:])
    if first_us < max(SLOW_FIRST * later_us, later_us + SLOW_FIRST_US):
        return None
    if sum(duration * 2 > first_us for duration in kind.durations[1:]) > 0.1 * kind.count:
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


def _long_one(totals: Profile) -> tuple[float, Finding] | None:
    """A table of totals does not say which launch was the long one."""
    longest_us, count = totals.longest_launch_us or 0.0, totals.launches or 0
    if count < 2 or longest_us < SLOW_ONE_US or not totals.duration_us or is_library(totals):
        return None
    rest_us = max(totals.duration_us - longest_us, 0.0) / (count - 1)
    if longest_us < SLOW_FIRST * rest_us:
        return None
    case = Case(totals)
    return longest_us - rest_us, Finding(
        "first-launch-slow",
        "warning" if longest_us > SLOW_ONE * rest_us else "hint",
        _(
            "One launch of {kernel} takes {longest}, and the others {rest} on average. If it was "
            "the first, it probably includes compilation, and this table's total and mean mislead.",
            kernel=totals.kernel,
            longest=case.time(longest_us),
            rest=case.time(rest_us),
        ),
        _warm_up(),
        evidence=(
            case.cite("longest_launch_us", _("Longest launch (µs)"), longest_us),
            case.cite("duration_us", _("Sum of durations (µs)"), totals.duration_us),
        ),
        chapter=3,
    )


def _late_first(kind: LaunchGroup, pauses: dict[int, float]) -> tuple[float, Finding] | None:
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
