"""Rules about a run as a whole, which need a real trace."""

from collections.abc import Iterator
from operator import itemgetter
from statistics import median

from npulab.diagnose.activity import PAUSE_US, Run
from npulab.diagnose.case import Case
from npulab.diagnose.operators import LaunchGroup, communicates, is_library, waits_for_others
from npulab.figures.wording import share
from npulab.language import _, sentences
from npulab.results import Finding, Profile

IDLE_HINT, IDLE_WARNING, IDLE_US = 0.15, 0.2, 10.0
COMPILE_US = 100_000.0
SLOW_FIRST, SLOW_FIRST_US = 3.0, 50.0
SLOW_ONE, SLOW_ONE_US = 10.0, 1000.0
CAST_NAMES = ("transdata", "formatcast", "format_cast")
CAST_HINT, CAST_WARNING = 0.02, 0.1


def gaps(run: Run) -> Iterator[Finding]:
    # One kernel launched over and over is a benchmark, whose script makes the gaps on purpose.
    if len({kind.launches[0].kernel for kind in run.kinds}) < 2:
        return
    idle_us = run.idle_us - run.paused_us
    if not run.computing_us or idle_us < max(IDLE_US, IDLE_HINT * (run.span_us - run.paused_us)):
        return
    profile, longest_us = max((w for w in run.waits if w[1] < PAUSE_US), key=itemgetter(1))
    case = Case(profile)
    message = _(
        "The device stands idle between operators for {idle}, in a run of {span}. The longest "
        "gap, {longest}, comes before {kernel}.",
        idle=case.time(idle_us),
        span=case.time(run.span_us),
        longest=case.time(longest_us),
        kernel=profile.kernel,
    )
    pauses = _(
        "Pauses of 10 ms or more, {time} in all, are not counted as gaps.",
        time=case.time(run.paused_us),
    )
    yield Finding(
        "gaps",
        "warning" if idle_us >= IDLE_WARNING * run.span_us else "hint",
        sentences(message, pauses if run.paused_us else ""),
        _(
            "The host is not keeping up. Fuse small operators into one kernel, and take "
            "`.item()`, `.cpu()`, printing and other synchronisation out of the loop. "
            "Profiling slows the host too, so confirm with a plain run."
        ),
        evidence=(
            case.cite("start_us", _("Sum of gaps (µs)"), idle_us),
            case.cite("duration_us", _("Time at work (µs)"), run.computing_us),
            case.cite("start_us", _("Span of the run (µs)"), run.span_us),
        ),
        expected_gain=run.gain(idle_us),
        chapter=8,
    )


def _is_format_cast(profile: Profile) -> bool:
    name = (profile.operator_type or profile.kernel).lower()
    return any(cast in name for cast in CAST_NAMES)


def format_casts(run: Run) -> Iterator[Finding]:
    casts = [kind for kind in run.kinds if _is_format_cast(kind.launches[0])]
    cast_us = sum(kind.total_us for kind in casts)
    busy_us = sum(kind.total_us for kind in run.kinds if not communicates(kind.launches[0]))
    if not CAST_HINT * busy_us < cast_us < busy_us:
        return
    profile = max(casts, key=lambda kind: kind.total_us).launches[0]
    case = Case(profile)
    yield Finding(
        "format-casts",
        "warning" if cast_us >= CAST_WARNING * (run.span_us or busy_us) else "hint",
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
        expected_gain=run.gain(cast_us),
        chapter=8,
    )


def first_launch_slow(run: Run) -> Iterator[Finding]:
    """One finding, for the kernel whose first launch lost the most."""
    pauses = {id(profile): wait for profile, wait in run.waits if wait >= COMPILE_US}
    found = [
        suspect
        for kind in run.kinds
        if kind.launches[0].provenance in ("measured", "published")
        and not waits_for_others(kind.launches[0])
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
