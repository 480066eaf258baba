"""Times one block: each step waits its turn on its pipe, and for the flags that it depends on."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Generator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from npulab.model.ir import Place
from npulab.model.prices import DONE, LOCKED, RELAYED, Loop, Prices
from npulab.model.replays import Entry, Replay
from npulab.model.steps import Action, Block, Site, Step, Unit

# Rounds after which a loop is taken to be steady, though its pipes still creep.
_PATIENCE = 6
# A loop of this many steps is worth remembering.
_LONG = 400
# The most that the scalar unit leads the pipes by, in cycles. Their queues hold far less than this.
_RUN_AHEAD = 20_000
# The ways of entering one loop that are remembered.
_REPLAYS = 12
# Plain numbers compare several times faster than an enum's members.
_RUN, _SET, _WAIT, _BARRIER = map(int, (Action.RUN, Action.SET, Action.WAIT, Action.BARRIER))
_ALL = int(Unit.ALL)


class Stretch(NamedTuple):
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
    # Busy time by the core of the block, its pipe, and the line.
    busy: dict[tuple[int, Unit, Place | None], float]
    # Time under the lock that blocks take in turn, and time after the last read.
    locked: float
    after_reads: float
    bars: list[Stretch] = field(default_factory=list)
    is_cut_short: bool = False


@dataclass(eq=False)
class _Progress:
    """One execution of a loop."""

    loop: Loop
    left: int
    is_entering: bool = False
    # Set while the loop is being remembered: under what, with which others, and from what state.
    recording: tuple[Any, list[_Progress], Entry] | None = None
    # By the other cores' loops at the time: the rounds left, the state, and its last change.
    seen: dict[Any, tuple[list[int], list[float], list[float] | None, int]] = field(
        default_factory=dict
    )


class _Core:
    def __init__(self, group: _Group, number: int, program: list[Any]) -> None:
        self.group, self.number = group, number
        self.state = [0.0] * group.prices.slots
        self.runner = self._run(program)

    def _run(self, program: list[Any]) -> Generator[_Progress | None, None, None]:
        """Pauses with None while it waits for another core, and between a shared loop's rounds."""
        state, group = self.state, self.group
        flag_cycles = group.prices.costs.parameters.flag_cycles
        for item in program:
            if type(item) is Loop:
                yield from self._repeat(item)
                continue
            action, unit, scalar, scalar_slot, occupied, latency, slot, step = item
            state[0] = now = state[0] + scalar
            state[scalar_slot] += scalar
            if group.room:
                self._draw(Unit.S, step, now - scalar, now)
            if action == _RUN:
                if unit:
                    start = now if now > state[unit] else state[unit]
                    state[unit] = start + occupied
                    # Latencies overlap: only the time not yet counted as busy is added.
                    start, end = max(start, state[DONE + unit]), state[unit] + latency
                    if end > start:
                        state[slot] += end - start
                        state[DONE + unit] = end
                        if group.room:
                            self._draw(step.unit, step, start, end)
            elif action == _SET:
                state[slot] = max(now, state[unit], state[DONE + unit]) + flag_cycles
            elif action == _WAIT:
                state[unit] = max(state[unit], state[slot])
            elif action == _BARRIER and unit != _ALL:
                if state[DONE + unit] > state[unit]:
                    state[unit] = state[DONE + unit]
            elif action == _BARRIER:
                state[0] = max(state[:LOCKED])
            elif action == Action.SIGNAL:
                sent = max(now, state[unit], state[DONE + unit])
                if not self.number:
                    sent = state[RELAYED] = max(sent, state[RELAYED]) + group.prices.crowding.turn
                group.signal(self.number, step.flag, sent)
            elif action == Action.AWAIT:
                while (arrival := group.arrival(self.number, step.flag)) is None:
                    yield None
                state[0] = max(now, arrival)
            else:
                state[LOCKED] += now if action == Action.UNLOCK else -now

    def _repeat(self, loop: Loop) -> Generator[_Progress | None, None, None]:
        progress = _Progress(loop, loop.times)
        self.state[0] = max(self.state[0], max(self.state[:LOCKED]) - _RUN_AHEAD)
        if self.group.may_skip and (loop.length * loop.times >= _LONG or loop.crosses_cores):
            progress.is_entering = True
            if loop.crosses_cores:
                yield progress
            else:
                self.group.between_rounds({self: progress}, shared=False)
            progress.is_entering = False
        while progress.left:
            yield from self._run(loop.body)
            progress.left -= 1
            if loop.crosses_cores:
                yield progress
            elif progress.left != 1:
                self.group.between_rounds({self: progress}, shared=False)

    def _draw(self, unit: Unit, step: Step, start: float, end: float) -> None:
        name = step.site.name if unit else "scalar"
        if step.fallback and not unit:
            name = f"{step.fallback.operation} {step.fallback.dtype}"
        self.group.draw(Stretch(self.number, unit, name, step.site, start, end))


class _Group:
    """The cores that one block occupies."""

    def __init__(self, block: Block, prices: Prices, room: int, skip: bool) -> None:
        self.prices, self.room, self._skip = prices, room, skip
        self.bars: list[Stretch] = []
        self._last_scalar_bar: dict[int, int] = {}
        # Two vector cores that do the same are timed once.
        twins = len(block.traces) == 3 and block.traces[1] == block.traces[2]
        programs = [prices.of(trace) for trace in block.traces[: 2 if twins else None]]
        self.cores = [_Core(self, number, program) for number, program in enumerate(programs)]
        # When each signal not yet awaited arrives, by sender, receiver and flag.
        self._signals: defaultdict[Any, deque[float]] = defaultdict(deque)
        self._is_stuck = False

    @property
    def may_skip(self) -> bool:
        return self._skip and not self.room

    def _partners(self, core: int) -> range:
        return range(1) if core else range(1, len(self.cores))

    def signal(self, core: int, flag: tuple[int, ...], time: float) -> None:
        arrival = time + self.prices.costs.parameters.cross_core_cycles
        for partner in self._partners(core):
            self._signals[core, partner, flag].append(arrival)

    def arrival(self, core: int, flag: tuple[int, ...]) -> float | None:
        """The cube core waits for both vector cores' signals."""
        if core or len(self.cores) == 2:
            queue = self._signals[int(not core), core, flag]
            if queue:
                self._is_stuck = False
                return queue.popleft()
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
                entering = {core: at for core, at in paused.items() if at.is_entering}
                if len(entering) in (0, len(paused)):
                    self.between_rounds(paused, shared=True)
                    entering = {}
                # One that is entering a loop waits for the others to reach theirs.
                paused = entering
            elif before == ([core.state[0] for core in self.cores], len(running), len(paused)):
                # No partner will signal: the wait is for other blocks, or lost to sampling.
                self._is_stuck = not paused
                paused = {}

    def between_rounds(self, loops: dict[_Core, _Progress], shared: bool) -> None:
        """`shared`: the loops signal each other, and all the cores that still run are in one."""
        if not self.may_skip:
            return
        cores = sorted(loops, key=lambda core: core.number)
        progress = [loops[core] for core in cores]
        signals = self._signals if shared else {}
        if progress[0].is_entering:
            self._replay(cores, progress, signals)
        elif all(each.left for each in progress):
            self._skip_if_steady(cores, loops, shared)
        elif progress[0].recording and not any(each.left for each in progress):
            key, together, entry = progress[0].recording
            if together == progress:
                sums = {LOCKED, *self.prices.busy_slots.values()}
                replay = Replay(entry, [core.state for core in cores], signals, sums)
                self.prices.replays[key] = [replay, *self.prices.replays[key][: _REPLAYS - 1]]

    def _replay(self, cores: list[_Core], progress: list[_Progress], signals: Any) -> None:
        if sum(each.loop.length * each.left for each in progress) < _LONG:
            return
        states = [core.state for core in cores]
        waiting = sorted((key, len(queue)) for key, queue in signals.items() if queue)
        key = (*((id(each.loop.body), each.left) for each in progress), *waiting)
        entry = Entry.of(states, signals)
        for replay in self.prices.replays.setdefault(key, []):
            if replay.suits(entry):
                replay.apply(entry, states, signals)
                for each in progress:
                    each.left = 0
                return
        progress[0].recording = key, progress, entry

    def _skip_if_steady(
        self, cores: list[_Core], loops: dict[_Core, _Progress], shared: bool
    ) -> None:
        """Once two rounds have moved every clock alike, the rest but one will too."""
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

    def draw(self, bar: Stretch) -> None:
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


def time_block(block: Block, prices: Prices, bars: int = 0, skip: bool = True) -> Timing:
    """At most `bars` bars of the timeline are kept."""
    group = _Group(block, prices, bars, skip)
    group.run()
    cores = [group.cores[min(n, len(group.cores) - 1)] for n in range(len(block.traces))]
    busy = {
        (number, *key): core.state[slot]
        for number, core in enumerate(cores)
        for key, slot in prices.busy_slots.items()
        if core.state[slot]
    }
    duration = max(max(core.state[:LOCKED]) for core in cores)
    last_read = max(core.state[DONE + Unit.MTE2] for core in cores)
    locked = max(core.state[LOCKED] for core in cores)
    cut_short = bars > 0 and not group.room
    return Timing(duration, busy, locked, duration - last_read, group.bars, cut_short)
