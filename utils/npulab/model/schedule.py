"""Deals a grid's blocks over the cores: each goes, in order, to the core that is free first."""

import heapq
import math
import statistics
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from npulab.model.costs import Demand
from npulab.model.steps import Block, Repeat, Trace, tally

# Of a longer grid, this many waves are dealt out at each end, and the middle flows evenly.
_WAVES_AT_EACH_END = 6


class Overheads(NamedTuple):
    """In cycles. Only one block on the chip can be dispatched at a time."""

    dispatch: float
    block_start: float
    first_block: float


class Slot(NamedTuple):
    """A block's stay on a core. From `taken` to `start` the scalar unit sets it up."""

    number: int
    block: Block
    core: int
    taken: float
    start: float
    end: float


@dataclass(frozen=True)
class Deal:
    """The blocks that are dealt out one by one, by their numbers, and those that are not."""

    ends: list[tuple[int, Block]]
    middle: Counter[Block]
    cores: int


@dataclass(frozen=True)
class Schedule:
    slots: list[Slot]
    # The time that the middle of the grid adds.
    middle: float

    @property
    def duration(self) -> float:
        return max((slot.end for slot in self.slots), default=0) + self.middle


def _in_order(grid: Trace, backwards: bool) -> Iterator[Block]:
    for item in reversed(grid) if backwards else grid:
        if type(item) is Repeat:
            for _ in range(item.times):
                yield from _in_order(item.body.items, backwards)
        else:
            yield item


def deal(grid: Trace, cores: int, exhaustive: bool = False) -> Deal:
    counts = tally(grid)
    total = counts.total()
    # Unequal blocks need longer to show how they pack.
    is_even = max(counts.values(), default=0) >= 0.9 * total
    head = cores * _WAVES_AT_EACH_END * (1 if is_even else 4)
    skipped = 0 if exhaustive else max(0, total - 2 * head) // cores * cores
    head = head if skipped else total
    first = list(zip(range(head), _in_order(grid, False), strict=False))
    last = zip(range(total - 1, head + skipped - 1, -1), _in_order(grid, True), strict=False)
    ends = first + list(last)[::-1]
    return Deal(ends, counts - Counter(block for _, block in ends), min(cores, total))


def schedule(dealt: Deal, durations: Mapping[Block, float], overheads: Overheads) -> Schedule:
    free = [(0.0, core) for core in range(dealt.cores)]
    slots: list[Slot] = []
    served = 0.0
    for number, block in dealt.ends:
        taken, core = free[0]
        served = max(served, taken + overheads.block_start) + overheads.dispatch
        start = served if taken else max(served, overheads.block_start + overheads.first_block)
        slots.append(Slot(number, block, core, taken, start, start + durations[block]))
        heapq.heapreplace(free, (slots[-1].end, core))
    middle = max(_flowing(dealt, durations, overheads), dealt.middle.total() * overheads.dispatch)
    return Schedule(slots, middle)


def _flowing(dealt: Deal, durations: Mapping[Block, float], overheads: Overheads) -> float:
    each = overheads.block_start + overheads.dispatch
    return sum((durations[b] + each) * times / dealt.cores for b, times in dealt.middle.items())


def under_ceiling(
    dealt: Deal, planned: Schedule, shared: Mapping[Block, Demand], cores: int, ports: int
) -> float:
    """The duration when the chip slows down for as long as its blocks ask too much of it.

    `shared` is how long each block would need memory and the queue if it had them to itself. The
    `cores` reach L2 through `ports`, and those of one port are taken to be given blocks together.
    """
    working = [slot for slot in planned.slots if slot.end > slot.start]
    changes = []
    for slot in working:
        l2, hbm, queue = (time / (slot.end - slot.start) for time in shared[slot.block])
        changes += [(slot.start, 1, l2, hbm, queue), (slot.end, -1, -l2, -hbm, -queue)]
    # The time lost up to each moment at which a block starts or ends.
    lost: dict[float, float] = {}
    now = l2_load = hbm_load = queue_load = total = 0.0
    active = 0
    for time, blocks, l2, hbm, queue in sorted(changes):
        if active:
            load = max(hbm_load, queue_load, l2_load * ports / math.ceil(active * ports / cores))
            total += (time - now) * max(0, load - 1)
        now, lost[time] = time, total
        active, l2_load, hbm_load = active + blocks, l2_load + l2, hbm_load + hbm
        queue_load += queue

    def demand(slot: Slot) -> float:
        return max(shared[slot.block]) / (slot.end - slot.start)

    # A core's last block suffers less if it asks for less than the others.
    last = {slot.core: slot for slot in working}.values() if total else ()
    usual = statistics.median(map(demand, last)) if last else 0
    end = planned.duration - planned.middle
    for slot in last:
        share = min(1, demand(slot) / usual) if usual else 1
        end = max(end, slot.end + lost[slot.start] + (lost[slot.end] - lost[slot.start]) * share)
    needed = sum(max(shared[block]) * times for block, times in dealt.middle.items())
    return end + max(needed, planned.middle)
