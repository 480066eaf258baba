"""Times a whole launch on one chip."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass

from npulab.chips import Chip
from npulab.model.costs import Costs
from npulab.model.library.transfers import CACHE_LINE_BYTES
from npulab.model.parameters import Parameters
from npulab.model.pipes import Timing, time_block
from npulab.model.schedule import Deal, Overheads, Schedule, deal, schedule, under_ceiling
from npulab.model.steps import Block, Unit
from npulab.model.workload import Workload

_HALVINGS = 8


@dataclass(frozen=True)
class LaunchTiming:
    """In cycles. `duration` is the cores' part, without the launch itself."""

    costs: Costs
    duration: float
    blocks: dict[Block, Timing]
    dealt: Deal
    planned: Schedule
    # How much slower transfers are than on an idle chip.
    contention: float

    @property
    def duration_us(self) -> float:
        return self.us(self.duration) + self.costs.parameters.launch_ns / 1000

    @property
    def stretch(self) -> float:
        """What is left to spread evenly for the schedule to last `duration`. Close to 1."""
        return self.duration / self.planned.duration if self.planned.duration else 1

    def us(self, cycles: float) -> float:
        return cycles / self.costs.cycles_per_ns / 1000


def time_launch(
    workload: Workload, chip: Chip, parameters: Parameters, *, exhaustive: bool = False
) -> LaunchTiming:
    costs = Costs(workload, chip, parameters)
    dealt = deal(
        workload.grid, chip.cube_cores if workload.on_cube[0] else chip.vector_cores, exhaustive
    )
    lines = math.ceil(workload.argument_bytes / CACHE_LINE_BYTES) * len(workload.on_cube)
    overheads = Overheads(
        lines * parameters.argument_line_ns * costs.cycles_per_ns,
        parameters.block_start_cycles,
        parameters.code_fetch_cycles * workload.sites,
    )

    def timed(contention: float) -> dict[Block, Timing]:
        return {b: time_block(b, costs, contention, skip=not exhaustive) for b in workload.blocks}

    def planned(durations: dict[Block, float], shift: float = 0) -> Schedule:
        return schedule(dealt, durations, overheads._replace(arguments=overheads.arguments + shift))

    alone = timed(1)
    durations = {block: timing.duration for block, timing in alone.items()}
    # Blocks pass through the lock one at a time, as they do through the reading of arguments.
    total = max(1, workload.blocks.total())
    locked = sum(alone[block].locked * times for block, times in workload.blocks.items()) / total
    in_turn = max(0, locked - overheads.arguments) * (total - 1) / total
    plan = planned(durations, in_turn)
    shared = {block: costs.shared(steps) for block, steps in workload.steps_by_block.items()}
    duration = under_ceiling(dealt, plan, shared)
    if plan.slots:
        # However they are spread, the reads take this long, and some block then has to finish.
        reads = costs.shared(workload.steps, "read")
        finish = min(timing.after_reads for timing in alone.values()) if reads else 0
        start = plan.slots[0].start
        duration = max(duration, start + reads + finish, start + costs.shared(workload.steps))
        duration = max(duration, *durations.values())
    if duration <= plan.duration * 1.001 or not any(shared.values()):
        return LaunchTiming(costs, duration, alone, dealt, plan, 1)

    # The lost time belongs to the transfers: find how much slower they must be to account for it.
    most = max(1.0, duration * dealt.cores / _streaming(workload, costs))
    crowded = timed(most)
    low, high = 0.0, 1.0
    for _ in range(_HALVINGS):
        share = (low + high) / 2
        trial = {b: _between(d, crowded[b].duration, share) for b, d in durations.items()}
        if (attempt := planned(trial, in_turn)).duration <= duration:
            low, plan = share, attempt
        else:
            high = share
    blocks = {block: _blend(alone[block], crowded[block], low) for block in alone}
    return LaunchTiming(costs, duration, blocks, dealt, plan, _between(1, most, low))


def _streaming(workload: Workload, costs: Costs) -> float:
    """The cycles that the busiest kind of transfer pipe spends on bytes, over all blocks."""
    cycles: Counter[Unit] = Counter()
    for step, times in workload.steps.items():
        if step.move:
            cycles[step.unit] += times * costs.pipe(step)[0]  # type: ignore[assignment]
    return max(1, *cycles.values()) / len(workload.on_cube)


def _between(first: float, second: float, share: float) -> float:
    return first + (second - first) * share


def _blend(first: Timing, second: Timing, share: float) -> Timing:
    busy = {key: _between(t, second.busy.get(key, 0), share) for key, t in first.busy.items()}
    duration = _between(first.duration, second.duration, share)
    return Timing(duration, busy, first.locked, first.after_reads)
