"""Times a whole launch on one chip."""

from collections import Counter
from dataclasses import dataclass, replace

from npulab.chips import Chip
from npulab.model.costs import Costs
from npulab.model.l2 import L2, Misses
from npulab.model.parameters import Parameters
from npulab.model.pipes import Timing, time_block
from npulab.model.prices import ALONE, Crowding, Prices
from npulab.model.schedule import Deal, Overheads, Schedule, deal, schedule, under_ceiling
from npulab.model.steps import Block, Unit
from npulab.model.workload import Workload
from npulab.results import SHORT_ARGUMENT_BYTES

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
    # All that the launch asks of the chip's queue.
    queued: float
    crowding: Crowding = ALONE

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
    misses: Misses | None = None,
    *,
    exhaustive: bool = False,
) -> LaunchTiming:
    """The duration is final, but the blocks are timed as on an idle chip: see `with_contention`.

    With no `misses` given, the launch is the only one of its call.
    """
    if misses is None:
        misses = L2(chip).serve(workload.reaches, workload.tensors.arguments)
    costs, cores = Costs(workload, chip, parameters, misses), workload.cores(chip)
    dealt = deal(workload.grid, cores, exhaustive)
    prices = Prices(costs)
    alone = {block: time_block(block, prices, skip=not exhaustive) for block in workload.blocks}

    # Padding is not counted: no fitted timing has any, and a band allows for it.
    is_long = workload.argument_bytes > SHORT_ARGUMENT_BYTES or workload.kind == "mix"
    turn_ns = parameters.long_dispatch_ns if is_long else parameters.dispatch_ns
    dispatch = turn_ns * costs.cycles_per_ns
    # Blocks pass through a lock one at a time, as they do through the queue.
    total = max(1, workload.blocks.total())
    locked = sum(alone[block].locked * times for block, times in workload.blocks.items()) / total
    overheads = Overheads(
        max(dispatch, locked * (total - 1) / total),
        parameters.block_start_cycles,
        parameters.code_fetch_cycles * workload.sites,
    )
    durations = {block: timing.duration for block, timing in alone.items()}
    planned = schedule(dealt, durations, overheads)

    # Without signals, the schedule has already put the blocks through the queue.
    turns = {
        block: dispatch + count * parameters.handover_cycles if count else 0
        for block, count in workload.handovers_by_block.items()
    }
    shared = {
        block: costs.shared(steps)._replace(queue=turns[block])
        for block, steps in workload.steps_by_block.items()
    }
    queued = workload.blocks.total() * dispatch + workload.handovers * parameters.handover_cycles
    duration = under_ceiling(dealt, planned, shared, cores, chip.cube_cores)
    if planned.slots:
        # However they are spread, the reads take this long, and some block then has to finish.
        reads = max(costs.shared(workload.steps, "read"))
        finish = min(timing.after_reads for timing in alone.values()) if reads else 0
        least = max(reads + finish, *costs.shared(workload.steps), *durations.values())
        duration = max(duration, planned.slots[0].start + least, queued)
    return LaunchTiming(costs, duration, alone, dealt, overheads, planned, queued)


def with_contention(workload: Workload, timing: LaunchTiming) -> LaunchTiming:
    """Gives the time lost to other cores to the transfers, or to the signals if the queue is the
    busier, slowing them until it is spent.
    """
    alone, dealt = timing.blocks, timing.dealt
    memory = max(timing.costs.shared(workload.steps))
    if timing.stretch <= 1.001 or not (memory or workload.handovers):
        return timing
    spent = timing.duration * dealt.cores
    if workload.handovers and timing.queued > memory:
        most = Crowding(turn=spent / workload.handovers)
    else:
        most = Crowding(transfers=max(1.0, spent / _streaming(workload, timing.costs)))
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
    crowding = Crowding(_between(1, most.transfers, low), most.turn * low)
    return replace(timing, blocks=blocks, planned=planned, crowding=crowding)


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
