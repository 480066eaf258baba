"""Rules about pipes that wait, and kernels far from their floor."""

from collections.abc import Iterator

from npulab.chips import known_chips
from npulab.diagnose.case import Case
from npulab.diagnose.rules.padding import loads_wait_for_fills
from npulab.diagnose.verdict import LOW_USE, busiest_worker, scalar_in_the_way
from npulab.figures.pipes import COMPUTE_PIPES, TRANSFER_PIPES
from npulab.figures.wording import factor, share, size, timed
from npulab.language import _, sentences
from npulab.results import Finding

# Pipes that take turns have ratios that add up to 1 at most; a little more is start-up overlap.
TAKING_TURNS = 1.1
HIDEABLE = 0.15
FAR_FROM_FLOOR = 2.0
TOO_LITTLE_DATA_US = 0.2
COMPUTE_BUSY = 0.6
CUBE_WORK_US = 5.0
CUBE_ASLEEP = 0.1
BANK_CONFLICTS = 0.1


def no_overlap(case: Case) -> Iterator[Finding]:
    if cause := loads_wait_for_fills(case):
        yield cause
        return
    lanes = [case.ratio("mte2") + case.ratio("mte3"), case.ratio("cube_mte2")]
    lanes += map(case.ratio, COMPUTE_PIPES)
    hideable = sum(lanes) - max(lanes)
    if not 0.5 <= sum(lanes) <= TAKING_TURNS or hideable < HIDEABLE or case.waits_for_signals:
        return
    gain = case.gain(hideable * case.core_us)
    if not (severity := case.severity(gain)):
        return
    in_place = any(tensor.access == "both" for tensor in case.profile.tensors)
    if case.profile.double_buffering == "on" and in_place:
        fix = _(
            "Double buffering is on, but a tensor is both loaded and stored, so each load may have "
            "to wait for the last store. If memory allows, write to a second tensor."
        )
    elif case.profile.double_buffering == "on":
        fix = _(
            "Double buffering is on, but has too little to work with. Give each block's loop "
            "several turns, and issue loads before the arithmetic that does not need them. A "
            "masked load fills its buffer on the vector unit first, which makes it wait."
        )
    else:
        fix = _(
            "Loop over sub-blocks inside each block, small enough to fit UB twice. The compiler "
            "then loads the next one while it computes on this one."
        )
    yield Finding(
        "no-overlap",
        severity,
        _(
            "Transfers and arithmetic take turns: their ratios add up to only {total}, and the "
            "busiest is at work for {busiest} of a core's time ({source}).",
            total=share(sum(lanes)),
            busiest=share(max(lanes)),
            source=case.source,
        ),
        fix,
        evidence=case.cite_pipes("mte2", "cube_mte2", *COMPUTE_PIPES, "mte3"),
        expected_gain=gain,
        chapter=4,
    )


def far_from_floor(case: Case) -> Iterator[Finding]:
    floor_us, caveat = case.transfer_floor_us, ""
    if floor_us is None and case.bytes_moved and case.in_family:
        slowest = min(chip.hbm_gb_per_s for chip in known_chips().values())
        floor_us = case.bytes_moved / slowest / 1e3
        caveat = _("The chip is not named, so that is for the slowest of the 910B family.")
    if not floor_us or case.duration_us < FAR_FROM_FLOOR * (floor_us + case.launch_us):
        return
    if case.compute_us >= COMPUTE_BUSY * case.duration_us:
        return
    gain = case.gain(case.duration_us - floor_us - case.launch_us, *COMPUTE_PIPES)
    if severity := case.severity(gain):
        message = _(
            "The kernel takes {duration}, {times} the {floor} that moving its {size} needs.",
            duration=case.time(case.duration_us),
            times=factor(case.duration_us / floor_us),
            floor=timed(floor_us, _("estimated")),
            size=size(case.bytes_moved) if case.bytes_moved else _("data"),
        )
        fix = _(
            "Move data in fewer, larger, contiguous pieces, on all cores, and look on the "
            "timeline for what the transfer pipes wait for."
        )
        if floor_us < TOO_LITTLE_DATA_US:
            caveat = ""
            message = _(
                "The kernel takes {duration}, and moves too little data for that to explain it.",
                duration=case.time(case.duration_us),
            )
            fix = _("Look on the timeline for a chain of small steps, each waiting for the last.")
        yield Finding(
            "far-from-floor",
            # With no pipe times, arithmetic may be the honest reason. With the transfers known,
            # the other rules have looked at them and found little to cure.
            severity
            if case.profile.pipes and not (case.on_cube or case.profile.transfers)
            else "hint",
            sentences(message, caveat),
            fix,
            evidence=(case.cite_duration(), *case.cite_bytes(), *case.cite_pipes("mte2", "mte3")),
            expected_gain=gain if floor_us >= TOO_LITTLE_DATA_US else None,
            chapter=3,
        )


def _what_the_cube_waits_for(case: Case, busiest: str) -> str:
    if case.busy_us("cube") == 0:
        return _(
            "The kernel holds cube cores and multiplies no matrices. Build it as a vector kernel."
        )
    if case.ratio(busiest) < LOW_USE:
        return _(
            "No other pipe is busy either, so the time goes in waits between them. Use larger "
            "`tl.dot` tiles, so that there are fewer steps."
        )
    if case.profile.kind == "mix" and busiest in ("vector", "scalar", "mte2", "mte3"):
        return _(
            "The cube waits for the vector cores. Shorten the work between the `tl.dot` calls, and "
            "use larger tiles so that there are fewer hand-overs."
        )
    if busiest == "fixpipe":
        return _(
            "The cube waits for FixPipe, which is busy for {share} of the time writing results "
            "out. Write fewer and larger ones: use larger `tl.dot` tiles and longer steps along K, "
            "and where the sum needs no other arithmetic, keep it in the cube with "
            "`acc = tl.dot(a, b, acc)`.",
            share=share(case.ratio(busiest)),
        )
    if busiest in ("scalar", "cube_scalar"):
        return _(
            "The cube waits for its core's scalar unit, which issues each step. Use larger "
            "`tl.dot` tiles, so that there are fewer steps."
        )
    return _(
        "The cube waits for its operands. Use larger `tl.dot` tiles, in multiples of 16 and in "
        "float16 or bfloat16, so that each byte loaded feeds more products."
    )


def cube_idle(case: Case) -> Iterator[Finding]:
    if not case.on_cube or "cube" not in case.profile.pipes or case.ratio("cube") >= LOW_USE:
        return
    if case.duration_us - case.launch_us < CUBE_WORK_US or case.waits_for_signals:
        return
    remaining = COMPUTE_PIPES if case.floor_us else (*COMPUTE_PIPES, *TRANSFER_PIPES)
    gain = case.gain(case.duration_us, *remaining)
    if not (severity := case.severity(gain)):
        return
    # The scalar unit has a rule of its own, and has to be dealt with first.
    held_up = scalar_in_the_way(case)
    busiest = held_up or busiest_worker(case)
    yield Finding(
        "cube-idle",
        severity if case.ratio("cube") < CUBE_ASLEEP and not held_up else "hint",
        _(
            "The cube multiplies for only {share} of a core's time ({source}).",
            share=share(case.ratio("cube")),
            source=case.source,
        ),
        _what_the_cube_waits_for(case, busiest),
        evidence=case.cite_pipes(*dict.fromkeys(("cube", busiest))),
        expected_gain=None if held_up else case.retiling_gain(gain),
        chapter=7,
    )


def bank_conflicts(case: Case) -> Iterator[Finding]:
    ratio = case.profile.bank_conflict_ratio
    if ratio is None or ratio < BANK_CONFLICTS:
        return
    gain = case.gain(ratio * case.core_us, *TRANSFER_PIPES)
    if ratio * case.core_us < 1.0:
        return
    evidence = case.cite("bank_conflict_ratio", _("Bank conflict ratio"), ratio)
    yield Finding(
        "bank-conflicts",
        case.severity(gain) or "hint",
        _(
            "Vector instructions stall on UB bank conflicts for {share} of a core's time "
            "({source}).",
            share=share(ratio),
            source=case.source,
        ),
        _(
            "Work along the tile's last axis, not down its columns. If rows are a large power of "
            "two apart, try a tile that is 32 bytes wider or narrower."
        ),
        evidence=(evidence, *case.cite_pipes("vector")),
        expected_gain=gain,
        chapter=10,
    )
