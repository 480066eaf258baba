"""Traces with their costs worked out, in the form that `pipes` runs quickly."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from npulab.model.costs import Costs
from npulab.model.ir import Place
from npulab.model.steps import Action, Passage, Repeat, Step, Trace, Unit

# A core's state is one list of times, so that a steady loop can be skipped by adding to all. It
# holds when each pipe is next free (the scalar unit's is the core's own clock), when each has
# finished all that it was given, the time under the lock, when its last signal left the chip's
# queue, and then flags and busy times.
DONE = len(Unit)
LOCKED = 2 * len(Unit)
RELAYED = LOCKED + 1


class Crowding(NamedTuple):
    """What the other cores do to one block."""

    # How much slower its transfers are.
    transfers: float = 1
    # The cycles between its turns at the chip's queue.
    turn: float = 0


ALONE = Crowding()


class Priced(NamedTuple):
    action: int
    unit: int
    scalar: float
    scalar_slot: int
    occupied: float
    latency: float
    # Of the flag, or of the busy time that the step adds to.
    slot: int
    step: Step


@dataclass(eq=False)
class Loop:
    body: list[Any]
    times: int
    crosses_cores: bool
    # The steps in one round, those of inner loops included.
    length: int


class Prices:
    """Shared by blocks, which have most steps in common."""

    def __init__(self, costs: Costs, crowding: Crowding = ALONE) -> None:
        self.costs, self.crowding = costs, crowding
        # What long loops did to the cores that ran them: see `replays`.
        self.replays: dict[Any, list[Any]] = {}
        self.busy_slots: dict[tuple[Unit, Place | None], int] = {}
        self._flag_slots: dict[tuple[int, ...], int] = {}
        self._steps: dict[Step, Priced] = {}
        self._loops: dict[Passage, Loop | None] = {}

    @property
    def slots(self) -> int:
        return RELAYED + 1 + len(self.busy_slots) + len(self._flag_slots)

    def of(self, trace: Trace) -> list[Any]:
        program: list[Any] = []
        for item in trace:
            if type(item) is not Repeat:
                program.append(self._steps.get(item) or self._step(item))
            elif loop := self._loop(item.body):
                program.append(Loop(loop.body, item.times, loop.crosses_cores, loop.length))
            else:
                for step, times in item.body.counts.items():
                    once = self._steps.get(step) or self._step(step)
                    program.append(once._replace(scalar=once.scalar * times * item.times))
        return program

    def _loop(self, body: Passage) -> Loop | None:
        """None if the scalar unit does it all, when the order of its steps does not matter."""
        if body not in self._loops:
            steps = body.counts
            is_scalar = all(step.action == Action.RUN and step.unit == Unit.S for step in steps)
            crosses = any(step.action in (Action.SIGNAL, Action.AWAIT) for step in steps)
            loop = None if is_scalar else Loop(self.of(body.items), 1, crosses, steps.total())
            self._loops[body] = loop
        return self._loops[body]

    def _step(self, step: Step) -> Priced:
        occupied, latency = self.costs.pipe(step)
        scalar_slot = self.busy_slots.setdefault((Unit.S, step.site.place), self.slots)
        if step.flag:
            slot = self._flag_slots.setdefault(step.flag, self.slots)
        else:
            slot = self.busy_slots.setdefault((step.unit, step.site.place), self.slots)
        self._steps[step] = Priced(
            int(step.action),
            int(step.unit),
            self.costs.scalar(step),
            scalar_slot,
            occupied * (self.crowding.transfers if step.move else 1),
            latency,
            slot,
            step,
        )
        return self._steps[step]
