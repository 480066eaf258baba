"""Describes a long sequence (a loop's iterations, a grid's blocks) from a few of its members."""

import contextlib
import itertools
import math
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from npulab.model.ir import Place
from npulab.model.steps import Passage, Repeat, Trace

SAMPLES = 48
_FEWEST_SAMPLES, _MOST_SAMPLES = 4, 1024
# A grid that loaded data steers is traced whole for this much work, even if its samples are alike.
_LITTLE_WORK = 100_000
# Control that depends on data is followed member by member, for this many in a whole launch.
MOST_VISITS = 30_000
# The first visits of a survey go to its first member and its last two.
_AT_THE_ENDS = 3
_GOLDEN_RATIO = 0.6180339887


class Effort(NamedTuple):
    """How closely a launch is traced. Work is counted in operations, so that results repeat."""

    # A sequence with more kinds of member than this is irregular, and is sampled.
    kinds: int
    samples: int
    most_work: int


# Each is tried when the one before has run out of work. A million is about two seconds.
EFFORTS = (Effort(6, SAMPLES, 1_300_000), Effort(3, 8, 700_000), Effort(0, 1, 500_000))


class TooMuchWork(Exception):
    pass


class Visit(NamedTuple):
    trace: Trace
    # Every choice made on the way that could have changed the trace.
    decisions: tuple[Any, ...]


@dataclass
class Tape:
    """What has been traced so far."""

    # Visit everything, and in order.
    exhaustive: bool = False
    effort: Effort = EFFORTS[0]
    work: int = 0
    trace: list[Any] = field(default_factory=list)
    decisions: list[Any] = field(default_factory=list)
    # The remainder and the divisor of each division that has had a say in the trace.
    remainders: list[tuple[int, int]] = field(default_factory=list)
    samples: int = SAMPLES
    # In the middle of a sequence, whose ends have shown what memory it touches.
    is_sampling: bool = False
    # Set when members that may differ widely were left out, to save work.
    is_rough: bool = False
    visits: int = 0
    # Counts the loads from tensors that have steered control, and holds the last one's line.
    steered: int = 0
    steered_at: Place | None = None
    # Loops whose trip count had to be guessed; and lines where a branch, a size or a value was.
    guessed: set[Place | None] = field(default_factory=set)
    unfollowed: set[Place | None] = field(default_factory=set)
    # The accesses outside a tensor, which `Tensors` keeps and a wrong prediction must not add to.
    strays: dict[Any, Any] = field(default_factory=dict)
    _passages: dict[Trace, Passage] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.samples, self.is_rough = self.effort.samples, self.effort != EFFORTS[0]

    @property
    def is_spent(self) -> bool:
        return self.work > self.effort.most_work and not self.exhaustive

    def repeat(self, trace: Trace, times: int) -> Repeat:
        if (passage := self._passages.get(trace)) is None:
            passage = self._passages[trace] = Passage(trace)
        return Repeat(passage, times)

    def record(self, action: Callable[[], object]) -> Visit:
        """What `action` traces, taken off the tape again."""
        steps, decisions = len(self.trace), len(self.decisions)
        self.visits += 1
        if self.is_spent and self.effort != EFFORTS[-1]:
            raise TooMuchWork
        try:
            action()
            return Visit(tuple(self.trace[steps:]), tuple(self.decisions[decisions:]))
        finally:
            del self.trace[steps:], self.decisions[decisions:]

    def write(self, runs: list[tuple[Visit, int]]) -> None:
        merged: list[tuple[Trace, int]] = []
        for visit, times in runs:
            if merged and merged[-1][0] == visit.trace:
                times += merged.pop()[1]
            merged.append((visit.trace, times))
        for trace, times in merged:
            self.trace += [self.repeat(trace, times)] if times > 1 and trace else trace
        self.decisions.append(tuple([(visit.decisions, times) for visit, times in runs]))

    @contextlib.contextmanager
    def predicting(self) -> Iterator[None]:
        """Where this raises, the addresses that were tried are none of the kernel's."""
        before = dict(self.strays)
        try:
            yield
        except Exception:
            self.strays.clear()
            self.strays.update(before)
            raise

    @contextlib.contextmanager
    def sampling(self, members: int) -> Iterator[None]:
        """The more members an outer sequence visits, the fewer each inner one does."""
        before = self.samples, self.is_sampling
        fewest = min(_FEWEST_SAMPLES, self.samples)
        self.samples = max(fewest, self.samples * 8 // max(members, 8))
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
            was_sampling = tape.is_sampling
            tape.is_sampling |= len(seen) >= _AT_THE_ENDS and not tape.exhaustive
            try:
                seen[index] = tape.record(lambda: run(index))
            finally:
                phases[index], tape.remainders = tape.remainders, outer
                tape.is_sampling = was_sampling
            if index == 0:
                outer += phases[0]
        return seen[index]

    def sample(members: int) -> list[tuple[Visit, int]]:
        return [(visit(index), times) for index, times in _strata(count, members)]

    steered = tape.steered
    if tape.exhaustive or count <= min(2, tape.effort.samples):
        runs = [(visit(index), 1) for index in range(count)]
    elif not tape.effort.kinds:
        runs = [(visit(count // 2), count)]
    elif _find_edges(count, visit, tape.effort.kinds):
        marks = [*sorted(seen), count]
        runs = [(seen[start], end - start) for start, end in itertools.pairwise(marks)]
    elif tape.steered == steered and (period := _find_period(tape, count, visit, phases)):
        cycle = tape.record(lambda: tape.write([(visit(index), 1) for index in range(period)]))
        cycles, rest = divmod(count - 1, period)
        runs = [(cycle, cycles), *((visit(index), 1) for index in (*range(rest), count - 1))]
    else:
        # With no division in play there is only a trend, which fewer samples catch.
        members = count if count <= tape.samples else tape.samples // (1 if phases[0] else 2)
        by_data = tape.steered > steered
        may_follow = by_data and tape.effort == EFFORTS[0] and count <= MOST_VISITS - tape.visits
        with tape.sampling(count if may_follow else members):
            work, visited = tape.work, len(seen)
            runs = sample(count if may_follow and not may_refine else members)
            kinds = len({member.trace for member, _ in runs})
            if by_data and len(runs) < count:
                whole = (tape.work - work) * count / max(1, len(seen) - visited)
                # Samples that are all alike are believed sooner than samples that are not.
                worth = _LITTLE_WORK if kinds == 1 else (tape.effort.most_work - tape.work) / 2
                if may_follow and whole <= worth:
                    runs = sample(count)
                elif kinds == 1:
                    tape.is_rough = True
                else:
                    tape.unfollowed.add(tape.steered_at)
            elif may_refine and phases[0] and members == SAMPLES and kinds <= members * 2 // 3:
                # Few kinds in a shuffled order: cheap to trace again, but hard to sample.
                each = (tape.work - work) / max(1, len(seen) - visited)
                affordable = int(2 * _LITTLE_WORK / max(each, 1))
                if affordable > members:
                    runs = sample(min(count, _MOST_SAMPLES, affordable))
    tape.write(runs)


def _find_edges(count: int, visit: Callable[[int], Visit], most_kinds: int) -> bool:
    """Bisects until every stretch between two visits has equal ends. False if it is irregular."""
    kinds = {visit(0), visit(count - 1)}
    stretches = deque([(0, count - 1)])
    while stretches:
        low, high = stretches.popleft()
        if high - low > 1 and visit(low) != visit(high):
            # The odd one out is usually the last or the first.
            cut = high - 1 if high == count - 1 else 1 if low == 0 else (low + high) // 2
            kinds.add(visit(cut))
            if len(kinds) > most_kinds:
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
    if not phases[0] or period > min(2 * tape.effort.samples, count // 2):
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
