"""Describes a long sequence (a loop's iterations, a grid's blocks) from a few of its members."""

import contextlib
import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from npulab.model.ir import Place
from npulab.model.steps import Repeat, Trace

# A sequence with more kinds of member than this is irregular, and is sampled.
_MOST_KINDS = 6
SAMPLES = 48
_FEWEST_SAMPLES, _MOST_SAMPLES = 4, 1024
# Control that depends on data is followed member by member, for this many in a whole launch.
MOST_VISITS = 30_000
_GOLDEN_RATIO = 0.6180339887


class Visit(NamedTuple):
    trace: Trace
    # Every choice made on the way that could have changed the trace.
    decisions: tuple[Any, ...]


@dataclass
class Tape:
    """What has been traced so far."""

    # Visit everything, and in order.
    exhaustive: bool = False
    trace: list[Any] = field(default_factory=list)
    decisions: list[Any] = field(default_factory=list)
    # The remainder and the divisor of each division that has had a say in the trace.
    remainders: list[tuple[int, int]] = field(default_factory=list)
    samples: int = SAMPLES
    # In the middle of an irregular sequence, whose ends have shown what memory it touches.
    is_sampling: bool = False
    visits: int = 0
    # Counts the loads from tensors that have steered control, and holds the last one's line.
    steered: int = 0
    steered_at: Place | None = None
    # Lines whose trip count, branch or size had to be guessed.
    guessed: set[Place | None] = field(default_factory=set)

    def record(self, action: Callable[[], object]) -> Visit:
        """What `action` traces, taken off the tape again."""
        steps, decisions = len(self.trace), len(self.decisions)
        self.visits += 1
        try:
            action()
            return Visit(tuple(self.trace[steps:]), tuple(self.decisions[decisions:]))
        finally:
            del self.trace[steps:], self.decisions[decisions:]

    def write(self, runs: list[tuple[Visit, int]]) -> None:
        merged: list[Repeat] = []
        for visit, times in runs:
            if merged and merged[-1].body == visit.trace:
                times += merged.pop().times
            merged.append(Repeat(visit.trace, times))
        for repeat in merged:
            self.trace += [repeat] if repeat.times > 1 and repeat.body else repeat.body
        self.decisions.append(tuple([(visit.decisions, times) for visit, times in runs]))

    @contextlib.contextmanager
    def sampling(self, members: int) -> Iterator[None]:
        """The more members an outer sequence visits, the fewer each inner one does."""
        before = self.samples, self.is_sampling
        self.samples = max(_FEWEST_SAMPLES, self.samples * 8 // max(members, 8))
        self.is_sampling = True
        try:
            yield
        finally:
            self.samples, self.is_sampling = before


def survey(tape: Tape, count: int, run: Callable[[int], object], may_refine: bool = False) -> None:
    """Traces `run(0)` to `run(count - 1)`, calling it for as few as will do.

    Only a grid `may_refine` its sample: a loop's must be the same on cube and vector cores.
    """
    seen: dict[int, Visit] = {}
    phases: dict[int, list[tuple[int, int]]] = {}

    def visit(index: int) -> Visit:
        if index not in seen:
            outer, tape.remainders = tape.remainders, []
            try:
                seen[index] = tape.record(lambda: run(index))
            finally:
                phases[index], tape.remainders = tape.remainders, outer
            if index == 0:
                outer += phases[0]
        return seen[index]

    steered = tape.steered
    if tape.exhaustive or count <= 2:
        runs = [(visit(index), 1) for index in range(count)]
    elif _find_edges(count, visit):
        marks = [*sorted(seen), count]
        runs = [(seen[start], end - start) for start, end in itertools.pairwise(marks)]
    elif tape.steered == steered and (period := _find_period(tape, count, visit, phases)):
        cycle = tape.record(lambda: tape.write([(visit(index), 1) for index in range(period)]))
        cycles, rest = divmod(count - 1, period)
        runs = [(cycle, cycles), *((visit(index), 1) for index in (*range(rest), count - 1))]
    else:
        # With no division in play there is only a trend, which fewer samples catch.
        members = count if count <= tape.samples else tape.samples // (1 if phases[0] else 2)
        if tape.steered > steered and count <= MOST_VISITS - tape.visits:
            members = count
        elif tape.steered > steered and members < count:
            tape.guessed.add(tape.steered_at)
        with tape.sampling(members):
            runs = [(visit(index), times) for index, times in _strata(count, members)]
            # Few kinds in a shuffled order: they are cheap to trace again, but hard to sample.
            kinds = {member.trace for member, _ in runs}
            if may_refine and phases[0] and members == SAMPLES and len(kinds) <= members * 2 // 3:
                refined = _strata(count, min(count, _MOST_SAMPLES))
                runs = [(visit(index), times) for index, times in refined]
    tape.write(runs)


def _find_edges(count: int, visit: Callable[[int], Visit]) -> bool:
    """Bisects until every stretch between two visits has equal ends. False if it is irregular."""
    kinds = {visit(0), visit(count - 1)}
    stretches = deque([(0, count - 1)])
    while stretches:
        low, high = stretches.popleft()
        if high - low > 1 and visit(low) != visit(high):
            # The odd one out is usually the last or the first.
            cut = high - 1 if high == count - 1 else 1 if low == 0 else (low + high) // 2
            kinds.add(visit(cut))
            if len(kinds) > _MOST_KINDS:
                return False
            stretches += [(low, cut), (cut, high)]
    return True


def _find_period(
    tape: Tape, count: int, visit: Callable[[int], Visit], phases: dict[int, list[tuple[int, int]]]
) -> int | None:
    """Tiles numbered with // and % repeat when their remainders do. The last may differ."""
    visit(1)
    steps = zip(phases[0], phases[1], strict=False)
    period = math.lcm(*(divisor // math.gcd(b - a, divisor) for (a, divisor), (b, _) in steps))
    if not phases[0] or period > min(2 * SAMPLES, count // 2):
        return None
    with tape.sampling(period):
        for index in sorted(phases.keys() - {count - 1}):
            same = visit(index % period).trace == visit(index).trace
            if not same or phases[index % period] != phases[index]:
                return None
    return period


def _strata(count: int, members: int) -> Iterator[tuple[int, int]]:
    """One index from each of equal stretches, never at the same place twice running, so that
    no period in the sequence lines up with them. Neighbours lean opposite ways, to keep a trend.
    """
    for member in range(members):
        start, end = member * count // members, (member + 1) * count // members
        within = int(member // 2 * _GOLDEN_RATIO % 1 * (end - start))
        yield end - 1 - within if member % 2 else start + within, end - start
