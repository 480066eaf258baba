"""Remembers what a long loop did to the clocks of its cores, to do the same again at once.

A block's times are sums and maxima of the times at which it began. So a loop that is entered with
the pipes as they were before, give or take a little, ends as it did before, give or take no more.
"""

from collections import deque
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from npulab.model.prices import LOCKED

# Of the loop's own duration.
_TOLERANCE = 0.004

States = list[list[float]]
Signals = Mapping[Any, deque[float]]


@dataclass(frozen=True)
class Entry:
    """The cores as a loop begins."""

    states: States
    time: float
    # When each pipe is free and each signal arrives, counted from `time`.
    leads: list[float]

    @classmethod
    def of(cls, states: States, signals: Signals) -> "Entry":
        time = max(max(state[:LOCKED]) for state in states)
        earliest = min(state[0] for state in states)
        leads = [max(clock, state[0]) - time for state in states for clock in state[:LOCKED]]
        leads += [max(at, earliest) - time for key in sorted(signals) for at in signals[key]]
        return cls([state.copy() for state in states], time, leads)


class Replay:
    def __init__(self, entry: Entry, states: States, signals: Signals, sums: Collection[int]):
        """`sums` are the slots that add time up; the others are clocks."""
        self._leads = entry.leads
        self._slack = _TOLERANCE * (max(max(state[:LOCKED]) for state in states) - entry.time)
        self._signals = {key: [at - entry.time for at in queue] for key, queue in signals.items()}
        self._added: list[list[tuple[int, float]]] = []
        self._set: list[list[tuple[int, float]]] = []
        for before, after in zip(entry.states, states, strict=True):
            changed = [slot for slot, time in enumerate(after) if time != before[slot]]
            self._added.append([(n, after[n] - before[n]) for n in changed if n in sums])
            self._set.append([(n, after[n] - entry.time) for n in changed if n not in sums])

    def suits(self, entry: Entry) -> bool:
        pairs = zip(self._leads, entry.leads, strict=True)
        return all(abs(then - now) <= self._slack for then, now in pairs)

    def apply(self, entry: Entry, states: States, signals: dict[Any, deque[float]]) -> None:
        for state, added, clocks in zip(states, self._added, self._set, strict=True):
            for slot, time in added:
                state[slot] += time
            for slot, time in clocks:
                state[slot] = entry.time + time
        signals.clear()
        for key, times in self._signals.items():
            signals[key] = deque(entry.time + time for time in times)
