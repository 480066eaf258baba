"""Rules about whether the kernel, or the figures themselves, can be trusted."""

import math
from collections.abc import Iterator

from npulab.diagnose.case import Case
from npulab.figures.wording import listed
from npulab.language import _
from npulab.results import Evidence, Finding, Overrun

COUNTERS_NAMED = 3
# As `round_size` in torch_npu's NPUCachingAllocator.cpp (Ascend/pytorch at 0045d0d).
SPARE_BYTES, ALLOCATION_BYTES = 32, 512


def _reach(overrun: Overrun) -> str:
    if overrun.first < 0:
        return _(
            "starts {count} elements before `{name}`", count=-overrun.first, name=overrun.argument
        )
    return _(
        "ends {count} elements past the end of `{name}`",
        count=overrun.last - overrun.elements + 1,
        name=overrun.argument,
    )


def _stays_in_its_allocation(case: Case, overrun: Overrun) -> bool:
    use = next((use for use in case.profile.tensors if use.name == overrun.argument), None)
    if overrun.direction != "read" or overrun.first < 0 or not (use and use.size_bytes):
        return False
    allocated = math.ceil((use.size_bytes + SPARE_BYTES) / ALLOCATION_BYTES) * ALLOCATION_BYTES
    return (overrun.last + 1) * use.size_bytes / overrun.elements <= allocated


def _latent(overrun: Overrun) -> Finding:
    """An error all the same: a test's small shapes are where a gate has to catch it."""
    return Finding(
        "compiled-overrun",
        "error",
        _(
            "In block {block}, the compiled load {reach}, whatever its mask says. At this shape "
            "that is still within what torch_npu allocates for the tensor, so it cannot fault.",
            block=overrun.block,
            reach=_reach(overrun),
        ),
        _(
            "At another shape it may. To be safe, clamp the index with `tl.minimum`, or for a "
            "single element use `if` in place of a mask."
        ),
        overrun.line,
        overrun.file,
        chapter=11,
    )


def compiled_overrun(case: Case) -> Iterator[Finding]:
    seen = set()
    for overrun in case.profile.overruns:
        place = (overrun.file, overrun.line, overrun.argument, overrun.direction)
        if place in seen:
            continue
        seen.add(place)
        if _stays_in_its_allocation(case, overrun):
            yield _latent(overrun)
            continue
        yield Finding(
            "compiled-overrun",
            "error",
            _(
                "In block {block}, the compiled {access} {reach}. A mask that the compiler cannot "
                "turn into a length does not shorten the transfer, and on a board this can end in "
                "a vector core exception.",
                block=overrun.block,
                access=_("load") if overrun.direction == "read" else _("store"),
                reach=_reach(overrun),
            ),
            _(
                "Keep the addresses themselves inside the tensor. Start the range at a valid "
                "element and mask only its end, as in `offsets < n`, with any other condition in "
                "`tl.where`; or pad the tensor. For a single element, use `if` in place of a mask."
            ),
            overrun.line,
            overrun.file,
            (
                Evidence(_("First element"), overrun.first),
                Evidence(_("Last element"), overrun.last),
                Evidence(_("Elements in the tensor"), overrun.elements),
            ),
            chapter=11,
        )


def impossible_counter(case: Case) -> Iterator[Finding]:
    rejected = case.profile.rejected
    if not rejected:
        return
    names = [f"{e.column or e.name} = {e.value}" for e in rejected[:COUNTERS_NAMED]]
    yield Finding(
        "impossible-counter",
        "warning",
        _(
            "Counters of this launch cannot be true, and were left out: {counters}.",
            counters=listed(names + ["…"] * (len(rejected) > COUNTERS_NAMED)),
        ),
        _("The fault is in the profile, not the kernel. Use another launch, or profile again."),
        evidence=(*rejected, case.cite_duration()) if case.duration_us else rejected,
        chapter=3,
    )


def unknown_operations(case: Case) -> Iterator[Finding]:
    if operations := case.profile.unknown_operations:
        yield Finding(
            "unknown-operations",
            "warning",
            _(
                "The pipe model has no cost for {operations}, so a board's time may lie outside "
                "the band.",
                operations=listed(list(operations)),
            ),
            _("Measure this kernel on a board before you rely on its time."),
            evidence=tuple(Evidence(_("Operation"), name) for name in operations),
            chapter=3,
        )


def unknown_trip_count(case: Case) -> Iterator[Finding]:
    for loop in dict.fromkeys(case.profile.unknown_trip_counts):
        yield Finding(
            "unknown-trip-count",
            "warning",
            _(
                "How often this code runs depends on values that the pipe model could not work "
                "out, so the estimate may be far off."
            ),
            _("Pass the bound as an argument or load it from an input, or measure on a board."),
            loop.line or None,
            loop.file or None,
            (Evidence(_("Source line"), loop.text.strip() or str(loop)),) if loop.line else (),
            chapter=3,
        )


def unknown_values(case: Case) -> Iterator[Finding]:
    for at in dict.fromkeys(case.profile.unknown_values):
        yield Finding(
            "unknown-values",
            "hint",
            _(
                "What this line does depends on data that the pipe model could not follow in full, "
                "so the estimate is rougher. An unknown mask or condition is taken the costlier "
                "way."
            ),
            _("Try a smaller input, which is easier to follow, or measure on a board."),
            at.line or None,
            at.file or None,
            (case.cite_duration(),),
            chapter=3,
        )
