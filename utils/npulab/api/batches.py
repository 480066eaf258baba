"""One run of msprof takes as long to start as many launches take to measure. So inside a batch,
such as a notebook's cell, a result is measured when it is first looked at, with all that wait."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from npulab.errors import NpulabError, our_work
from npulab.launching.launch import Launch
from npulab.results import Trace
from npulab.targets import Outcome, Target

Launches = dict[Target, list[Launch]]
# Makes the result, from the outcome of each launch by its `id`.
Finisher = Callable[[dict[int, Outcome]], Trace]


@dataclass
class _Order:
    launches: Launches
    finish: Finisher
    outcome: Trace | NpulabError | None = None
    was_raised: bool = False


@dataclass
class _Batch:
    orders: list[_Order] = field(default_factory=list)


_open: list[_Batch] = []


class _Awaited(Trace):
    """Becomes a plain Trace at the first look at anything but its output."""

    def __getattribute__(self, name: str) -> Any:
        fields = object.__getattribute__(self, "__dict__")
        if name == "output":
            return fields[name]
        order: _Order = fields["order"]
        if order.outcome is None:
            _settle([order])
        if isinstance(order.outcome, NpulabError):
            order.was_raised = True
            raise order.outcome
        del fields["order"]
        fields.update(vars(order.outcome))
        object.__setattr__(self, "__class__", Trace)
        return getattr(self, name)


def result(launches: Launches, finish: Finisher, output: Any) -> Trace:
    pairs = [(target, launch) for target, each in launches.items() for launch in each]
    if not (_open and pairs and all(target.can_wait(launch) for target, launch in pairs)):
        return finish(_settle([], launches) if launches else {})
    _open[-1].orders.append(order := _Order(launches, finish))
    awaited = object.__new__(_Awaited)
    object.__getattribute__(awaited, "__dict__").update(order=order, output=output)
    return awaited


def measure(target: Target, calls: list[list[Launch]]) -> dict[int, Outcome]:
    """Now, by the `id` of each launch. Those that wait go along."""
    launches = [launch for call in calls for launch in call]
    if target.estimates:
        return dict(zip(map(id, launches), target.profile_calls(calls), strict=True))
    return _settle([], {target: launches})


def _settle(orders: list[_Order], launches: Launches | None = None) -> dict[int, Outcome]:
    every = (*orders, *(order for batch in _open for order in batch.orders))
    waiting = list({id(order): order for order in every if order.outcome is None}.values())
    measured = _profile([launches or {}, *(order.launches for order in waiting)])
    for order in waiting:
        try:
            with our_work():
                order.outcome = order.finish(measured)
        except NpulabError as error:
            order.outcome = error
    return measured


@our_work()
def _profile(groups: list[Launches]) -> dict[int, Outcome]:
    measured: dict[int, Outcome] = {}
    for target in dict.fromkeys(target for group in groups for target in group):
        launches = [launch for group in groups for launch in group.get(target, ())]
        measured |= zip(map(id, launches), target.profile(launches), strict=True)
    return measured


@contextlib.contextmanager
def batch() -> Iterator[None]:
    """Whatever nobody has looked at by its end is measured then, unless the block raised."""
    _open.append(mine := _Batch())
    try:
        yield
    finally:
        _open.pop()
    if any(order.outcome is None for order in mine.orders):
        _settle(mine.orders)
    for order in mine.orders:
        if isinstance(order.outcome, NpulabError) and not order.was_raised:
            raise order.outcome


class CellBatches:
    """Makes each cell of an IPython shell a batch."""

    def __init__(self, shell: Any) -> None:
        self._cell = contextlib.ExitStack()
        shell.events.register("pre_run_cell", self._begin)
        shell.events.register("post_run_cell", self._end)
        self._begin()

    def _begin(self, *_details: object) -> None:
        self._cell.enter_context(batch())

    def _end(self, ran: Any) -> None:
        failure = ran and (ran.error_in_exec or ran.error_before_exec)
        try:
            self._cell.__exit__(type(failure) if failure else None, failure or None, None)
        except NpulabError as error:
            print(f"{type(error).__name__}: {error}", file=sys.stderr)
