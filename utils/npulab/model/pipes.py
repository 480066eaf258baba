"""Times one block: each step waits its turn on its pipe, and for the flags that it depends on."""

from __future__ import annotations

from collections import Counter, defaultdict, deque
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from npulab.model.costs import Costs
from npulab.model.steps import Action, Block, Repeat, Site, Step, Trace, Unit, tally

# A core's state is one list of times, so that a steady loop can be skipped by adding to all.
# It starts with when each pipe is next free; the scalar unit's is the core's own clock.
_DONE = len(Unit)
_LOCKED = 2 * len(Unit)
_FIRST_FREE_SLOT = _LOCKED + 1
# Rounds after which a loop is taken to be steady, though its pipes still creep.
_PATIENCE = 6


class Bar(NamedTuple):
    core: int
    unit: Unit
    name: str
    site: Site
    start: float
    end: float


@dataclass
class Timing:
    """In cycles from the block's start."""

    duration: float
    # Busy time by the core of the block, its pipe, and the operation.
    busy: dict[tuple[int, Unit, Site], float]
    # Time under the lock that blocks take in turn, and time after the last read.
    locked: float
    after_reads: float
    bars: list[Bar] = field(default_factory=list)
    is_cut_short: bool = False


@dataclass(eq=False)
class _Loop:
    body: list[Any]
    times: int
    crosses_cores: bool


@dataclass(eq=False)
class _Progress:
    """One execution of a loop."""

    left: int
    # By the other cores' loops at the time: the rounds left, the state, and its last change.
    seen: dict[Any, tuple[list[int], list[float], list[float] | None, int]] = field(
        default_factory=dict
    )


class _Core:
    def __init__(self, group: _Group, number: int, trace: Trace) -> None:
        self.group, self.number = group, number
        self.slots: dict[Any, int] = {}
        self._priced: dict[Step, tuple[Any, ...]] = {}
        program = self._price(trace)
        self.state = [0.0] * (_FIRST_FREE_SLOT + len(self.slots))
        self.bars: list[Bar] = []
        self.runner = self._run(program)

    def _slot(self, key: Any) -> int:
        return self.slots.setdefault(key, _FIRST_FREE_SLOT + len(self.slots))

    def _price(self, trace: Trace) -> list[Any]:
        program: list[Any] = []
        for item in trace:
            if type(item) is not Repeat:
                program.append(self._priced.get(item) or self._price_step(item, 1))
                continue
            steps = tally([item])
            if all(step.action == Action.RUN and step.unit == Unit.S for step in steps):
                program += [self._price_step(step, times) for step, times in steps.items()]
            else:
                crosses = any(step.action in (Action.SIGNAL, Action.AWAIT) for step in steps)
                program.append(_Loop(self._price(item.body), item.times, crosses))
        return program

    def _price_step(self, step: Step, times: int) -> tuple[Any, ...]:
        costs = self.group.costs
        occupied, latency = costs.pipe(step)
        if step.move:
            occupied *= self.group.contention
        slot = self._slot(step.flag or (step.unit, step.site))
        scalar = times * costs.scalar(step), self._slot((Unit.S, step.site))
        priced = (int(step.action), int(step.unit), *scalar, occupied, latency, slot, step)
        if times == 1:
            self._priced[step] = priced
        return priced

    def _run(self, program: list[Any]) -> Generator[_Progress | None, None, None]:
        """Pauses with None while it waits for another core, and between a shared loop's rounds."""
        state, group = self.state, self.group
        flag_cycles = group.costs.parameters.flag_cycles
        for item in program:
            if type(item) is _Loop:
                yield from self._repeat(item)
                continue
            action, unit, scalar, scalar_slot, occupied, latency, slot, step = item
            state[0] = now = state[0] + scalar
            state[scalar_slot] += scalar
            if group.room:
                self._draw(Unit.S, step, now - scalar, now)
            if action == 0:  # The commonest actions are tested as plain numbers, for speed.
                if unit:
                    start = now if now > state[unit] else state[unit]
                    state[unit] = start + occupied
                    # Latencies overlap: only the time not yet counted as busy is added.
                    start, end = max(start, state[_DONE + unit]), state[unit] + latency
                    if end > start:
                        state[slot] += end - start
                        state[_DONE + unit] = end
                        if group.room:
                            self._draw(step.unit, step, start, end)
            elif action == 1:
                state[slot] = max(now, state[unit], state[_DONE + unit]) + flag_cycles
            elif action == 2:
                state[unit] = max(state[unit], state[slot])
            elif action == Action.BARRIER and unit != Unit.ALL:
                state[unit] = max(state[unit], state[_DONE + unit])
            elif action == Action.BARRIER:
                state[0] = max(state[:_LOCKED])
            elif action == Action.SIGNAL:
                group.signal(self.number, step.flag, max(now, state[unit], state[_DONE + unit]))
            elif action == Action.AWAIT:
                while (arrival := group.arrival(self.number, step.flag)) is None:
                    yield None
                state[0] = max(now, arrival)
            else:
                state[_LOCKED] += now if action == Action.UNLOCK else -now

    def _repeat(self, loop: _Loop) -> Generator[_Progress | None, None, None]:
        progress = _Progress(loop.times)
        while progress.left:
            yield from self._run(loop.body)
            progress.left -= 1
            if loop.crosses_cores:
                yield progress
            elif progress.left > 1:
                self.group.skip_if_steady({self: progress}, shared=False)

    def _draw(self, unit: Unit, step: Step, start: float, end: float) -> None:
        name = step.site.name if unit else "scalar"
        if step.fallback and not unit:
            name = f"{step.fallback.operation} {step.fallback.dtype}"
        self.group.draw(Bar(self.number, unit, name, step.site, start, end))


class _Group:
    """The cores that one block occupies."""

    def __init__(self, block: Block, costs: Costs, contention: float, room: int, skip: bool):
        self.costs, self.contention, self.room, self._may_skip = costs, contention, room, skip
        self.bars: list[Bar] = []
        self._last_scalar_bar: dict[int, int] = {}
        # Two vector cores that do the same are timed once.
        self.traces = list(block.traces)
        if len(self.traces) == 3 and self.traces[1] == self.traces[2]:
            self.traces.pop()
        self.cores = [_Core(self, number, trace) for number, trace in enumerate(self.traces)]
        # When each signal not yet awaited arrives, by sender, receiver and flag.
        self._signals: defaultdict[Any, deque[float]] = defaultdict(deque)
        self._is_stuck = False

    def _partners(self, core: int) -> range:
        return range(1) if core else range(1, len(self.cores))

    def signal(self, core: int, flag: tuple[int, ...], time: float) -> None:
        arrival = time + self.costs.parameters.cross_core_cycles
        for partner in self._partners(core):
            self._signals[core, partner, flag].append(arrival)

    def arrival(self, core: int, flag: tuple[int, ...]) -> float | None:
        """The cube core waits for both vector cores' signals."""
        queues = [self._signals[partner, core, flag] for partner in self._partners(core)]
        if not all(queues) and not self._is_stuck:
            return None
        self._is_stuck = False
        return max((queue.popleft() for queue in queues if queue), default=0)

    def run(self) -> None:
        running = dict.fromkeys(self.cores)
        paused: dict[_Core, _Progress] = {}
        while running:
            before = [core.state[0] for core in self.cores], len(running), len(paused)
            for core in [core for core in running if core not in paused]:
                try:
                    if progress := next(core.runner):
                        paused[core] = progress
                except StopIteration:
                    del running[core]
            if paused and len(paused) == len(running):
                self.skip_if_steady(paused, shared=True)
                paused = {}
            elif before == ([core.state[0] for core in self.cores], len(running), len(paused)):
                # No partner will signal: the wait is for other blocks, or lost to sampling.
                self._is_stuck = not paused
                paused = {}

    def skip_if_steady(self, loops: dict[_Core, _Progress], shared: bool) -> None:
        """Once two rounds have moved every clock alike, the rest but one will too."""
        if self.room or not self._may_skip:
            return
        cores = sorted(loops, key=lambda core: core.number)
        queues = {key: queue for key, queue in self._signals.items() if queue} if shared else {}
        holders = [*(core.state for core in cores), *queues.values()]
        now = [time for holder in holders for time in holder]
        left = [loops[core].left for core in cores]
        situation = (*(loops[core] for core in cores), *((k, len(q)) for k, q in queues.items()))
        seen = loops[cores[0]].seen
        if situation not in seen:
            seen[situation] = left, now, None, 0
            return
        left_before, before, last_change, rounds = seen[situation]
        change = [a - b for a, b in zip(now, before, strict=True)]
        seen[situation] = left, now, change, rounds + 1
        if last_change is None:
            return
        drift = max(abs(a - b) for a, b in zip(change, last_change, strict=True))
        if drift > 1e-6 * max(change) and rounds < _PATIENCE:
            return
        strides = [a - b for a, b in zip(left_before, left, strict=True)]
        skipped = min(rest // stride for rest, stride in zip(left, strides, strict=True)) - 1
        if skipped > 0:
            changes = iter(change)
            for holder in holders:
                for index in range(len(holder)):
                    holder[index] += skipped * next(changes)
            for core, stride in zip(cores, strides, strict=True):
                loops[core].left -= skipped * stride
            seen.clear()

    def draw(self, bar: Bar) -> None:
        """The scalar unit's many short steps are drawn as one bar while nothing parts them."""
        if bar.unit == Unit.S:
            index = self._last_scalar_bar.get(bar.core)
            last = None if index is None else self.bars[index]
            joins = last and last.name == bar.name and bar.start - last.end < 1e-6
            if last and index is not None and joins:
                self.bars[index] = last._replace(end=bar.end)
                return
            if bar.end <= bar.start:
                return
            self._last_scalar_bar[bar.core] = len(self.bars)
        self.bars.append(bar)
        self.room = max(0, self.room - 1)


def time_block(
    block: Block, costs: Costs, contention: float = 1, bars: int = 0, skip: bool = True
) -> Timing:
    """`contention` slows transfers. At most `bars` bars of the timeline are kept."""
    group = _Group(block, costs, contention, bars, skip)
    group.run()
    cores = [group.cores[min(n, len(group.cores) - 1)] for n in range(len(block.traces))]
    busy: Counter[tuple[int, Unit, Site]] = Counter()
    for number, core in enumerate(cores):
        for key, slot in core.slots.items():
            if isinstance(key[-1], Site) and core.state[slot]:
                busy[number, key[0], key[1]] = core.state[slot]  # type: ignore[assignment]
    duration = max(max(core.state[:_LOCKED]) for core in cores)
    last_read = max(core.state[_DONE + Unit.MTE2] for core in cores)
    locked = max(core.state[_LOCKED] for core in cores)
    cut_short = bars > 0 and not group.room
    return Timing(duration, dict(busy), locked, duration - last_read, group.bars, cut_short)
