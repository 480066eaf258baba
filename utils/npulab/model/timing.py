"""Times a whole launch on one chip."""

import math
from collections import Counter
from dataclasses import dataclass, replace

from npulab.chips import Chip
from npulab.model.costs import Costs
from npulab.model.library.transfers import CACHE_LINE_BYTES
from npulab.model.parameters import Parameters
from npulab.model.pipes import Timing, time_block
from npulab.model.prices import Prices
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
    overheads: Overheads
    planned: Schedule
    # How much slower transfers are than on an idle chip.
    contention: float = 1

    @property
    def duration_us(self) -> float:
        return self.us(self.duration) + self.costs.parameters.launch_ns / 1000

    @property
    def stretch(self) -> float:
        """What is left to spread evenly for the schedule to last `duration`."""
        return self.duration / self.planned.duration if self.planned.duration else 1

    def us(self, cycles: float) -> float:
        return cycles / self.costs.cycles_per_ns / 1000


def time_launch(
    workload: Workload,
    chip: Chip,
    parameters: Parameters,
    *,
    cold: bool = False,
    exhaustive: bool = False,
) -> LaunchTiming:
    """The duration is final, but the blocks are timed as on an idle chip: see `with_contention`."""
    costs = Costs(workload, chip, parameters, cold)
    cores = chip.cube_cores if workload.on_cube[0] else chip.vector_cores
    dealt = deal(workload.grid, cores, exhaustive)
    prices = Prices(costs)
    alone = {block: time_block(block, prices, skip=not exhaustive) for block in workload.blocks}

    lines = math.ceil(workload.argument_bytes / CACHE_LINE_BYTES) * len(workload.on_cube)
    reading = lines * parameters.argument_line_ns * costs.cycles_per_ns
    # Blocks pass through a lock one at a time, as they do through the reading of arguments.
    total = max(1, workload.blocks.total())
    locked = sum(alone[block].locked * times for block, times in workload.blocks.items()) / total
    overheads = Overheads(
        max(reading, locked * (total - 1) / total),
        parameters.block_start_cycles,
        parameters.code_fetch_cycles * workload.sites,
    )
    durations = {block: timing.duration for block, timing in alone.items()}
    planned = schedule(dealt, durations, overheads)

    shared = {block: costs.shared(steps) for block, steps in workload.steps_by_block.items()}
    duration = under_ceiling(dealt, planned, shared, cores, chip.cube_cores)
    if planned.slots:
        # However they are spread, the reads take this long, and some block then has to finish.
        reads = max(costs.shared(workload.steps, "read"))
        finish = min(timing.after_reads for timing in alone.values()) if reads else 0
        least = max(reads + finish, *costs.shared(workload.steps), *durations.values())
        duration = max(duration, planned.slots[0].start + least)
    return LaunchTiming(costs, duration, alone, dealt, overheads, planned)


def with_contention(workload: Workload, timing: LaunchTiming) -> LaunchTiming:
    """Gives the time lost to shared bandwidth to the transfers, slowing them until it is spent."""
    alone, dealt = timing.blocks, timing.dealt
    if timing.stretch <= 1.001 or not any(timing.costs.shared(workload.steps)):
        return timing
    most = max(1.0, timing.duration * dealt.cores / _streaming(workload, timing.costs))
    prices = Prices(timing.costs, most)
    crowded = {block: time_block(block, prices) for block in alone}
    low, high, planned = 0.0, 1.0, timing.planned
    for _ in range(_HALVINGS):
        share = (low + high) / 2
        durations = {b: _between(alone[b].duration, crowded[b].duration, share) for b in alone}
        attempt = schedule(dealt, durations, timing.overheads)
        if attempt.duration <= timing.duration:
            low, planned = share, attempt
        else:
            high = share
    blocks = {block: _blend(alone[block], crowded[block], low) for block in alone}
    return replace(timing, blocks=blocks, planned=planned, contention=_between(1, most, low))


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
