"""Traces loops. Iterations go in pairs, since double buffering alternates between two."""

from collections.abc import Callable
from typing import Any

from npulab.model.ir import Place
from npulab.model.memrefs import View
from npulab.model.survey import EFFORTS, MOST_VISITS, Tape, Visit, survey

# The values that one iteration hands to the next.
Carried = tuple[Any, ...]

# A `while` loop whose carried values follow no line is executed, up to this many iterations.
MOST_EXECUTED = 20_000
_FEW = 200
# More iterations than a 32-bit counter can count.
ENDLESS = 2**31


class EndlessLoop(Exception):
    def __init__(self, place: Place | None) -> None:
        self.place = place


class _OffTheLine(Exception):
    """The carried values did not go on as they had begun."""


def _along(first: Any, second: Any, steps: int) -> Any:
    """Where a value that went from `first` to `second` in one step is after `steps`."""
    if first == second or first is None or second is None:
        return second
    if isinstance(first, View):
        return second._replace(offset=_along(first.offset, second.offset, steps))
    return first + (second - first) * steps


def line(first: Carried, second: Carried) -> Callable[[int], Carried]:
    return lambda steps: tuple([_along(a, b, steps) for a, b in zip(first, second, strict=True)])


def trace_for(
    tape: Tape,
    trips: int,
    iterate: Callable[[int, Carried], Carried],
    carried: Carried,
    place: Place | None,
) -> Carried:
    def pair(number: int, carried: Carried) -> Carried:
        return iterate(2 * number + 1, iterate(2 * number, carried))

    pairs = trips // 2
    if not carried:
        survey(tape, pairs, lambda number: pair(number, ()))
    elif pairs <= 3 or tape.exhaustive:
        carried = _execute(tape, range(pairs), pair, carried, place)
    else:
        # The first iteration may read a different buffer from the one that the loop hands on.
        start = pair(0, carried)
        ends: list[Carried] = []
        tape.record(lambda: ends.append(pair(1, start)))
        along = line(start, ends[0])

        def predicted(number: int) -> None:
            if pair(number + 1, along(number)) != along(number + 1):
                raise _OffTheLine

        try:
            with tape.predicting():
                survey(tape, pairs - 1, predicted)
            carried = along(pairs - 1)
        except _OffTheLine:
            carried = _execute(tape, range(1, pairs), pair, start, place)
    return iterate(trips - 1, carried) if trips % 2 else carried


def _execute(
    tape: Tape,
    numbers: range,
    pair: Callable[[int, Carried], Carried],
    carried: Carried,
    place: Place | None,
) -> Carried:
    state, runs = [carried], []
    for number in numbers:
        runs.append((tape.record(lambda n=number: state.append(pair(n, state.pop()))), 1))  # type: ignore[misc]
        is_spent = tape.is_spent or (tape.visits > MOST_VISITS and not tape.exhaustive)
        if is_spent and numbers[-1] - number > 2:
            tape.guessed.add(place)
            runs.append((runs[-1][0], numbers[-1] - number))
            break
    tape.write(runs)
    return state[0]


def trace_while(
    tape: Tape,
    iterate: Callable[[Carried], Carried | None],
    carried: Carried,
    place: Place | None,
) -> None:
    """`iterate` tests and then runs the body; it gives None where the test fails."""

    def pair(carried: Carried) -> tuple[Visit, Carried | None]:
        state: list[Carried | None] = [carried]

        def twice() -> None:
            for _ in range(2):
                state[0] = None if state[0] is None else iterate(state[0])

        return tape.record(twice), state[0]

    runs: list[tuple[Visit, int]] = []
    trips, visits = 0, tape.visits
    while True:
        visit, after = pair(carried)
        times = 1
        if after is not None and not tape.exhaustive and runs and runs[-1][0] == visit:
            along = line(carried, after)
            times = stretch(lambda n: pair(along(n)) == (visit, along(n + 1)))  # noqa: B023
            after = along(times)
        runs.append((visit, times))
        if after is None:
            return tape.write(runs)
        trips += 2 * times
        is_spent = 2 * (tape.visits - visits) > MOST_EXECUTED and 2 * len(runs) > _FEW
        if trips >= ENDLESS or (is_spent and not tape.exhaustive):
            raise EndlessLoop(place)
        if tape.is_spent and tape.effort == EFFORTS[-1]:
            tape.guessed.add(place)
            return tape.write(runs)
        carried = after


def stretch(holds: Callable[[int], bool]) -> int:
    """The first number of which `holds` is false, given that it is true up to there."""
    good, bad = 0, 1
    while bad < ENDLESS and holds(bad):
        good, bad = bad, 2 * bad
    while bad - good > 1 and bad < ENDLESS:
        middle = (good + bad) // 2
        good, bad = (middle, bad) if holds(middle) else (good, middle)
    return bad
