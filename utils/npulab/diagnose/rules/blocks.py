"""Rules about the grid: how blocks are dealt over cores."""

import math
from collections.abc import Iterator
from statistics import fmean

from npulab.diagnose.case import HINT_GAIN, Case
from npulab.figures.pipes import COMPUTE_PIPES, TRANSFER_PIPES
from npulab.figures.wording import timed
from npulab.language import _, sentences
from npulab.results import SHORT_ARGUMENT_BYTES, Core, Finding

DISPATCH_SHARE = 0.1
FEW_BLOCKS = 0.75
FEW_BLOCKS_WORK_US = 5.0
UNEVEN = 1.25


def _cores(case: Case) -> str:
    fewest, most = case.core_range
    if fewest == most:
        return _("The chip has {count} cores for it.", count=most)
    return _("Chips of the 910B family have {fewest} to {most} cores.", fewest=fewest, most=most)


def _long_arguments(case: Case) -> str:
    if not case.has_long_arguments or case.profile.kind == "mix":
        return ""
    return _(
        "Its arguments take {size} bytes with the launcher's own, and past {limit} the model "
        "doubles that cost. The step is inferred from published timings; Huawei does not "
        "document it.",
        size=case.profile.argument_bytes,
        limit=SHORT_ARGUMENT_BYTES,
    )


def too_many_blocks(case: Case) -> Iterator[Finding]:
    cost_us = case.dispatch_us
    if cost_us < max(DISPATCH_SHARE * case.duration_us, 1.0):
        return
    # With no floor to say how much shorter the transfers could be, they are left as they are.
    remaining = COMPUTE_PIPES if case.floor_us else (*COMPUTE_PIPES, *TRANSFER_PIPES)
    saved_us = case.duration_us - case.scalar_loops_us if case.profile.pipes else cost_us
    gain = case.gain(saved_us, *remaining)
    if severity := case.severity(gain):
        most, beyond = case.retiling_gain(gain), ""
        if most > HINT_GAIN * case.gain(cost_us):
            beyond = _(
                "The expected gain is larger, because it also counts the work and the loads that "
                "each small block repeats."
            )
        message = _(
            "The kernel launches {blocks} blocks. {cores} The rest queue, and starting them "
            "may cost {cost} of {duration}.",
            blocks=case.profile.block_dim,
            cores=_cores(case),
            # Other blocks work meanwhile, so only what the fix could save is lost.
            cost=timed(min(cost_us, case.duration_us * (1 - 1 / most)), _("estimated")),
            duration=case.time(case.duration_us),
        )
        yield Finding(
            "too-many-blocks",
            severity,
            sentences(message, _long_arguments(case), beyond),
            _(
                "Launch one block for each core, and let each block loop over its share of the "
                "data in sub-blocks that fit UB."
            ),
            evidence=(case.cite_blocks(), case.cite_duration()),
            expected_gain=most,
            chapter=4,
        )


def too_few_blocks(case: Case) -> Iterator[Finding]:
    blocks, cores = case.profile.block_dim, case.core_range[0]
    # Scalar loops are to be cured, not spread over more cores.
    work_us = min(case.core_us, case.duration_us - case.launch_us) - case.scalar_loops_us
    if not blocks or blocks > FEW_BLOCKS * cores or work_us < FEW_BLOCKS_WORK_US:
        return
    # A stranger's core count is unknown, and AI CPU or communication tasks use no such cores.
    if case.stranger or not (case.chip or case.profile.kind or case.profile.pipes):
        return
    gain = case.gain(work_us * (1 - blocks / cores))
    if severity := case.severity(gain):
        yield Finding(
            "too-few-blocks",
            severity if case.in_family else "hint",
            _(
                "The kernel takes {duration} with a block count of {blocks}. {cores} Those without "
                "a block stay idle.",
                duration=case.time(case.duration_us),
                blocks=blocks,
                cores=_cores(case),
            ),
            _(
                "Split the work into at least one block for each core: use a smaller block, or put "
                "another axis (rows, heads, or parts of a long row) on the grid."
            ),
            evidence=(case.cite_blocks(), case.cite_duration()),
            expected_gain=gain,
            chapter=4,
        )


def uneven_cores(case: Case) -> Iterator[Finding]:
    if finding := _ragged_last_wave(case) or _slow_core(case):
        yield finding


def _ragged_last_wave(case: Case) -> Finding | None:
    blocks, (cores, most) = case.profile.block_dim or 0, case.core_range
    if cores != most or blocks <= cores:
        return None
    waves = math.ceil(blocks / cores)
    used = blocks / (waves * cores)
    gain = case.gain((case.duration_us - case.launch_us) * (1 - used))
    if used * UNEVEN > 1 or not (severity := case.severity(gain)):
        return None
    return Finding(
        "uneven-cores",
        severity,
        _(
            "{blocks} blocks on {cores} cores run in {waves} waves, and the last wave leaves "
            "{idle} cores idle.",
            blocks=blocks,
            cores=cores,
            waves=waves,
            idle=waves * cores - blocks,
        ),
        _("Size the blocks so that there are {cores} of them, or a multiple.", cores=cores),
        evidence=(case.cite_blocks(), case.cite_duration()),
        expected_gain=gain,
        chapter=4,
    )


def _is_cube(core: Core) -> bool:
    return "cube" in core.name or "cube" in core.pipes


def _slow_core(case: Case) -> Finding | None:
    working = [core for core in case.profile.cores if core.time_us and core.blocks != 0]
    if len(working) < 2:
        return None
    slowest = max(working, key=lambda core: core.time_us or 0.0)
    # A mix kernel's cube and vector cores do different work, so only like is held against like.
    peers = [core for core in working if _is_cube(core) == _is_cube(slowest)]
    longest_us, mean_us = slowest.time_us or 0.0, fmean(core.time_us or 0.0 for core in peers)
    gain = case.gain(longest_us - mean_us)
    if longest_us < UNEVEN * mean_us or not (severity := case.severity(gain)):
        return None
    return Finding(
        "uneven-cores",
        severity,
        _(
            "The slowest core, {core}, works for {longest}; the mean is {mean}. The kernel ends "
            "only when that core does.",
            core=slowest.name,
            longest=case.time(longest_us),
            mean=case.time(mean_us),
        ),
        _(
            "Give each block the same amount of work. Where rows differ in cost, as under a causal "
            "mask, deal them out in turn instead of in runs."
        ),
        evidence=(
            case.cite("cores", _("Slowest core (µs)"), longest_us),
            case.cite("cores", _("Mean over cores (µs)"), mean_us),
        ),
        expected_gain=gain,
        chapter=4,
    )
