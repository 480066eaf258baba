"""Finds the bytes that a launch uses again after L2 has lost them, from a few addresses.

Three patterns are recognised, in loops and along the axes of the grid: members that start at the
same address, members whose addresses climb through a tensor and start over, and one loop after
another on the same bytes. Any other second use is taken to hit.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from npulab.chips import Chip
from npulab.model import loops
from npulab.model.ir import Place
from npulab.model.l2 import Reach, Stream, missed
from npulab.model.memrefs import View
from npulab.model.steps import Direction
from npulab.model.survey import Tape, TooMuchWork
from npulab.model.tensors import span

_MOST_WORK = 300_000


class Patch(NamedTuple):
    """One stream's share in some stretch of the work, in bytes."""

    low: int
    high: int
    distinct: float
    moved: float
    # Used again too late for L2.
    late: float = 0


Footprint = dict[Stream, Patch]


class Probe:
    """Stands in for the surveys while the program is traced a second time."""

    def __init__(self, reaches: list[Reach], chip: Chip, cores: int, tape: Tape) -> None:
        self._reaches: Mapping[Stream, Reach] = {(r.argument, r.direction): r for r in reaches}
        self._chip, self._cores, self._tape = chip, cores, tape
        self._now: Footprint = {}

    def touch(self, view: View, direction: Direction, place: Place | None) -> None:
        stream = view.argument, direction
        if stream in self._reaches and view.elements and (reach := span(view)):
            size = view.elements * view.element_bytes
            self._then({stream: Patch(*reach, min(size, reach[1] - reach[0]), size)})

    def of(self, action: Callable[[], object]) -> Footprint:
        if self._tape.work > _MOST_WORK:
            raise TooMuchWork
        outer, self._now = self._now, {}
        try:
            action()
            return self._now
        finally:
            self._now = outer

    def loop(
        self, trips: int | None, iterate: Callable[[int, loops.Carried], Any], first: loops.Carried
    ) -> loops.Carried:
        """With no `trips`, it runs until `iterate` gives None. Carried values follow a line."""
        after: list[Any] = []
        once = self.of(lambda: after.append(iterate(0, first))) if trips != 0 else {}
        if not after or after[0] is None:
            return first
        line = loops.line(first, after[0])

        def goes_on(number: int) -> bool:
            self.of(lambda: after.append(iterate(number, line(number))))
            return after.pop() is not None

        count = loops.stretch(goes_on) if trips is None else trips
        members = {0: once}
        self._then(self._repeated(count, members, lambda n: iterate(n, line(n)), blocks=None))
        if trips is None:
            goes_on(count)
        return line(count)

    def axis(self, count: int, run: Callable[[int], object], blocks: int) -> None:
        """An axis of the grid, each member of which is so many `blocks`."""
        self._now = self._repeated(count, {}, run, blocks)

    def _lost(self, footprint: Footprint, times: float) -> float:
        """The share that leaves L2 while this is done so many `times` on other data."""
        used: dict[int | None, float] = {}
        for stream, patch in footprint.items():
            size = min(patch.distinct * times, self._reaches[stream].distinct)
            used[stream[0]] = max(used.get(stream[0], 0), size)
        return missed(sum(used.values()), self._chip)

    def _then(self, later: Footprint) -> None:
        for stream, patch in later.items():
            if before := self._now.get(stream):
                low, high = min(before.low, patch.low), max(before.high, patch.high)
                again = max(0, before.distinct + patch.distinct - (high - low))
                if before[:2] == patch[:2]:
                    again = min(before.distinct, patch.distinct)
                late = before.late + patch.late + again * self._lost(self._now, self._cores)
                distinct = before.distinct + patch.distinct - again
                patch = Patch(low, high, distinct, before.moved + patch.moved, late)
            self._now[stream] = patch

    def _repeated(
        self,
        count: int,
        members: dict[int, Footprint],
        run: Callable[[int], object],
        blocks: int | None,
    ) -> Footprint:
        def member(number: int) -> Footprint:
            if number not in members:
                members[number] = self.of(lambda: run(number))
            return members[number]

        first, second, last = (member(min(number, count - 1)) for number in (0, 1, count))
        # Members of the grid that run side by side fetch the same bytes once between them.
        abreast = max(1, self._cores // blocks) if blocks else 1
        crowd = abreast if blocks else self._cores
        whole = {}
        for stream in first | last:
            ends = [each[stream] for each in (first, last) if stream in each]
            low, high = min(p.low for p in ends), max(p.high for p in ends)
            distinct, moved, late = (count * sum(p[n] for p in ends) / 2 for n in (2, 3, 4))
            starts = [each[stream].low for each in (first, second, last) if stream in each]
            if len(starts) == 3 and len(set(starts)) == 1:
                rounds, widest = math.ceil(count / abreast), max(p.distinct for p in ends)
                again = max(0, distinct * rounds / count - widest)
                lost = (self._lost(first, crowd) + self._lost(last, crowd)) / 2
                late, distinct = late * rounds / count + again * lost, widest
            elif len(starts) == 3 and (period := self._period(stream, starts, count, member)):
                again = distinct * (1 - period / count)
                late += again * self._lost(first, period * (1 if blocks else crowd))
                high = self._reaches[stream].high
                distinct -= again
            whole[stream] = Patch(low, high, min(distinct, high - low), moved, late)
        return whole

    def _period(
        self, stream: Stream, starts: list[int], count: int, member: Callable[[int], Footprint]
    ) -> float | None:
        """The members after which climbing addresses have run through the tensor."""
        stride, reach = abs(starts[1] - starts[0]), self._reaches[stream]
        period = (reach.high - reach.low) / stride if stride else math.inf
        if not 2 <= period < count - 1:
            return None
        half = int(period / 2)
        there = member(half).get(stream)
        return period if there and abs(there.low - starts[0]) == stride * half else None
