"""What a core is asked to do, in quantities that no fitted parameter has touched."""

import enum
import functools
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from npulab.model.ir import Place

Direction = Literal["read", "write"]


class Unit(enum.IntEnum):
    """A core's pipes, under the compiler's names."""

    S = 0
    MTE2 = 1
    V = 2
    MTE3 = 3
    MTE1 = 4
    M = 5
    FIX = 6
    ALL = 7


class Action(enum.IntEnum):
    RUN = 0
    # Between the pipes of one core.
    SET = 1
    WAIT = 2
    BARRIER = 3
    # Between a cube core and its vector cores.
    SIGNAL = 4
    AWAIT = 5
    # Around work that blocks do one after another.
    LOCK = 6
    UNLOCK = 7


class Fallback(NamedTuple):
    """Tensor work done an element at a time."""

    operation: str
    dtype: str


@dataclass(frozen=True, eq=False, slots=True)
class Site:
    """The operation of the program that a step comes from."""

    name: str
    place: Place | None


class Move(NamedTuple):
    """Bytes between GM and the core, as `rows` unbroken stretches."""

    direction: Direction
    argument: int | None
    rows: int
    row_bytes: int
    element_bytes: int
    aligned: bool = True
    atomic: bool = False
    elementwise: bool = False
    # By an engine of the cube core, to or from its fractal layout.
    fractal: bool = False

    @property
    def bytes(self) -> int:
        return self.rows * self.row_bytes


@dataclass(frozen=True, eq=False, slots=True)
class Step:
    """Compared by identity: the tracer makes each distinct step once."""

    site: Site
    action: Action = Action.RUN
    unit: Unit = Unit.S
    flag: tuple[int, ...] = ()

    # The scalar unit's share, which it does before the step joins its own pipe's queue.
    calls: int = 0
    scalar_operations: float = 0
    ub_accesses: float = 0
    gm_accesses: float = 0

    # Cycles at the pipe's nominal rate, in this many instructions that each wait for the last.
    cycles: float = 0
    chain: int = 1
    move: Move | None = None
    flops: int = 0

    fallback: Fallback | None = None
    elements: int = 0


@dataclass(frozen=True, eq=False)
class Passage:
    """A stretch of a trace. Compared by identity: the tape makes each distinct one once."""

    items: tuple[Any, ...]

    @functools.cached_property
    def counts(self) -> Counter[Any]:
        return tally(self.items)


class Repeat(NamedTuple):
    body: Passage
    times: int


# Steps, and repeats of traces. A grid is held the same way, with blocks in place of steps.
Trace = tuple[Any, ...]


@dataclass(frozen=True, eq=False, slots=True)
class Block:
    """What one program does on each core that it occupies. The cube core comes first."""

    traces: tuple[Trace, ...]


def tally(trace: Iterable[Any]) -> Counter[Any]:
    """How often each item of a trace occurs."""
    counts = Counter(trace)
    passages: Counter[Passage] = Counter()
    for repeat in [item for item in counts if type(item) is Repeat]:
        passages[repeat.body] += repeat.times * counts.pop(repeat)
    for passage, times in passages.items():
        for item, count in passage.counts.items():
            counts[item] = counts.get(item, 0) + count * times
    return counts


def set_flag(site: Site, source: Unit, target: Unit, event: int) -> Step:
    return Step(site, Action.SET, source, (source, target, event))


def wait_flag(site: Site, source: Unit, target: Unit, event: int) -> Step:
    return Step(site, Action.WAIT, target, (source, target, event))


def handover(site: Site, source: Unit, target: Unit) -> list[Step]:
    """`target` waits for all that `source` has been given, with the library's own flag."""
    return [set_flag(site, source, target, -1), wait_flag(site, source, target, -1)]
