"""Where a timed launch spends its time: by pipe, core and line, and as a timeline."""

from collections import Counter, defaultdict

from npulab.model.ir import Place
from npulab.model.pipes import Timing, time_block
from npulab.model.prices import Prices
from npulab.model.steps import Block, Unit
from npulab.model.timing import LaunchTiming
from npulab.model.workload import VECTOR_CORES_PER_CUBE, Workload
from npulab.results import PIPES, Core, Event, LineCost, Pipe

MOST_EVENTS = 600
_NAMES = {
    Unit.S: "scalar",
    Unit.MTE2: "mte2",
    Unit.V: "vector",
    Unit.MTE3: "mte3",
    Unit.MTE1: "mte1",
    Unit.M: "cube",
    Unit.FIX: "fixpipe",
}
_VECTOR_UNITS = (Unit.S, Unit.MTE2, Unit.V, Unit.MTE3)
_CUBE_UNITS = (Unit.S, Unit.MTE2, Unit.MTE1, Unit.M, Unit.FIX)


class Activity:
    """A block occupies one core, or a cube core and its vector cores: its members."""

    def __init__(self, workload: Workload, timing: LaunchTiming) -> None:
        self._workload, self._timing = workload, timing
        self._members = range(len(workload.on_cube))
        self._us = timing.us(timing.stretch)
        dealt = timing.dealt
        self._by_pipe = {block: _by_pipe(timed) for block, timed in timing.blocks.items()}

        # Each core's share of the middle of the grid, then the blocks dealt to it.
        middle = {block: times / dealt.cores for block, times in dealt.middle.items()}
        working = sum(timing.blocks[block].duration * times for block, times in middle.items())
        self._blocks = [defaultdict(float, middle) for _ in range(dealt.cores)]
        self._setting_up = [timing.planned.middle - working] * dealt.cores
        self._ends = [0.0] * dealt.cores
        for slot in timing.planned.slots:
            self._blocks[slot.core][slot.block] += 1
            self._setting_up[slot.core] += slot.start - slot.taken
            self._ends[slot.core] = slot.end + timing.planned.middle

    @property
    def core_time_us(self) -> float:
        return sum(self._ends) / max(1, len(self._ends)) * self._us

    def _pipe(self, member: int, unit: Unit) -> str:
        apart = len(self._members) > 1 and member == 0 and unit in (Unit.S, Unit.MTE2)
        return f"cube_{_NAMES[unit]}" if apart else _NAMES[unit]

    def _weight(self, member: int) -> float:
        """A mix kernel's vector pipes are the mean over its vector cores."""
        return 1 / VECTOR_CORES_PER_CUBE if member else 1

    def _core_name(self, core: int, member: int) -> str:
        if self._workload.on_cube[member]:
            return f"cube{core}"
        return f"vector{core * VECTOR_CORES_PER_CUBE + member - 1 if member else core}"

    def _busy(self, blocks: dict[Block, float], setting_up: float, member: int) -> dict[str, float]:
        units = _CUBE_UNITS if self._workload.on_cube[member] else _VECTOR_UNITS
        cycles = {
            unit: sum(self._by_pipe[block][member, unit] * n for block, n in blocks.items())
            for unit in units
        }
        cycles[Unit.S] += setting_up
        return {self._pipe(member, unit): time * self._us for unit, time in cycles.items()}

    def pipes(self) -> dict[str, Pipe]:
        cores = max(1, len(self._ends))
        blocks = {block: times / cores for block, times in self._workload.blocks.items()}
        times: defaultdict[str, float] = defaultdict(float)
        for member in self._members:
            for name, time in self._busy(blocks, sum(self._setting_up) / cores, member).items():
                times[name] += time * self._weight(member)
        return _as_pipes(times, self.core_time_us)

    def cores(self) -> tuple[Core, ...]:
        return tuple(
            Core(
                self._core_name(core, member),
                end * self._us,
                round(sum(self._blocks[core].values())),
                _as_pipes(
                    self._busy(self._blocks[core], self._setting_up[core], member), end * self._us
                ),
            )
            for member_range in (self._members[:1], self._members[1:])
            for core, end in enumerate(self._ends)
            for member in member_range
        )

    def lines(self) -> tuple[LineCost, ...]:
        costs: defaultdict[Place, defaultdict[str, float]] = defaultdict(lambda: defaultdict(float))
        for block, times in self._workload.blocks.items():
            each = times / len(self._ends) * self._us
            for (member, unit, place), cycles in self._timing.blocks[block].busy.items():
                if place:
                    costs[place][self._pipe(member, unit)] += cycles * each * self._weight(member)
        return tuple(
            LineCost(*place, sum(pipes.values()), dict(pipes))
            for place, pipes in sorted(costs.items())
        )

    def timeline(self) -> tuple[Event, ...]:
        """The first blocks of the busiest core. Of two vector cores, the first is shown."""
        if not self._ends:
            return ()
        timing, events = self._timing, list[Event]()
        core = max(range(len(self._ends)), key=self._ends.__getitem__)
        drawn: dict[Block, Timing] = {}
        prices = Prices(timing.costs, timing.crowding)
        for index, slot in enumerate(timing.planned.slots):
            if slot.number != index:
                break
            if slot.core != core:
                continue
            if slot.block not in drawn:
                room = MOST_EVENTS - len(self._members)
                drawn[slot.block] = time_block(slot.block, prices, room)
            detail = drawn[slot.block]
            if len(events) + len(detail.bars) + len(self._members) > MOST_EVENTS:
                break
            start = slot.start * self._us
            scale = (slot.end - slot.start) / (detail.duration or 1) * self._us
            for member in self._members[:2]:
                pipe, name = self._pipe(member, Unit.S), self._core_name(core, member)
                taken = slot.taken * self._us
                events.append(Event(pipe, "block start", taken, start - taken, name, slot.number))
            events += [
                Event(
                    self._pipe(bar.core, bar.unit),
                    bar.name,
                    start + bar.start * scale,
                    (bar.end - bar.start) * scale,
                    self._core_name(core, bar.core),
                    slot.number,
                    *(bar.site.place or (None, None)),
                )
                for bar in detail.bars
                if bar.core < 2
            ]
            if detail.is_cut_short:
                break
        return tuple(sorted(events, key=lambda event: event.start_us))


def _by_pipe(timing: Timing) -> Counter[tuple[int, Unit]]:
    cycles: Counter[tuple[int, Unit]] = Counter()
    for (member, unit, _place), time in timing.busy.items():
        cycles[member, unit] += time  # type: ignore[assignment]
    return cycles


def _as_pipes(times: dict[str, float], whole: float) -> dict[str, Pipe]:
    return {
        name: Pipe(times[name], min(1, times[name] / whole) if whole else 0)
        for name in PIPES
        if name in times
    }
