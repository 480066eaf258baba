"""All that a launch does, before anything is timed."""

import contextlib
import functools
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from npulab.chips import Chip
from npulab.model import ir
from npulab.model.contents import Contents, TooMuchData
from npulab.model.l2 import Misses, Reach, Stream, missed
from npulab.model.loops import EndlessLoop
from npulab.model.memrefs import WORKSPACE, View
from npulab.model.reuse import Footprint, Probe
from npulab.model.scalars import bits_of, constant
from npulab.model.scope import Run
from npulab.model.slicing import Slice
from npulab.model.steps import Action, Block, Step, Trace, tally
from npulab.model.survey import EFFORTS, Tape, TooMuchWork, Visit, survey
from npulab.model.tensors import Tensors
from npulab.model.tracer import Tracer
from npulab.results import KernelKind

VECTOR_CORES_PER_CUBE = 2


@dataclass(frozen=True)
class Workload:
    # The blocks in launch order.
    grid: Trace
    # For each core that a block occupies, whether it is a cube core.
    on_cube: tuple[bool, ...]
    tensors: Tensors
    argument_bytes: int
    # With the gaps that the launcher leaves before 8-byte arguments.
    padded_argument_bytes: int
    # Operations that issue steps, on one core: a measure of the code's length.
    sites: float
    unknown_operations: frozenset[str]
    guessed: frozenset[ir.Place | None]
    unfollowed: frozenset[ir.Place | None]
    # Sampled more thinly than usual, to bound the time that tracing takes.
    is_rough: bool
    # Traces the program again, for its addresses alone.
    probe: Callable[[Probe, Tape], Footprint]
    _late: dict[Chip, Misses] = field(default_factory=dict)

    @functools.cached_property
    def blocks(self) -> Counter[Block]:
        return tally(self.grid)

    @functools.cached_property
    def steps_by_block(self) -> dict[Block, Counter[Step]]:
        return {block: tally(s for trace in block.traces for s in trace) for block in self.blocks}

    @functools.cached_property
    def steps(self) -> Counter[Step]:
        """How often each step is taken in the whole launch."""
        total: Counter[Step] = Counter()
        for block, times in self.blocks.items():
            for step, count in self.steps_by_block[block].items():
                total[step] += count * times
        return total

    @property
    def kind(self) -> KernelKind:
        return "mix" if len(self.on_cube) > 1 else "cube" if self.on_cube[0] else "vector"

    def cores(self, chip: Chip) -> int:
        """How many blocks the chip can run at once."""
        return chip.cube_cores if self.on_cube[0] else chip.vector_cores

    @functools.cached_property
    def handovers_by_block(self) -> dict[Block, int]:
        """The signals that a block's cube core sends to its vector cores."""
        sent = {
            block: tally(block.traces[0] if self.kind == "mix" else ()) for block in self.blocks
        }
        return {
            block: sum(times for step, times in steps.items() if step.action == Action.SIGNAL)
            for block, steps in sent.items()
        }

    @property
    def handovers(self) -> int:
        return sum(self.handovers_by_block[block] * times for block, times in self.blocks.items())

    @functools.cached_property
    def moved(self) -> Counter[Stream]:
        moved: Counter[Stream] = Counter()
        for step, times in self.steps.items():
            if step.move and step.move.bytes:
                moved[step.move.argument, step.move.direction] += times * step.move.bytes
        return moved

    @functools.cached_property
    def reaches(self) -> list[Reach]:
        """What is read from the workspace has just been written, so only its writes are listed."""
        reaches = []
        for (argument, direction), total in self.moved.items():
            low, high = self.tensors.extents.get((argument, direction), (0, total))  # type: ignore[arg-type]
            if high > low and (argument, direction) != (WORKSPACE, "read"):
                reaches.append(Reach(argument, direction, low, high, min(total, high - low)))
        return reaches

    def used_again_late(self, chip: Chip) -> Misses:
        """For each stream, the share of its bytes that is a second use which L2 cannot serve."""
        if chip not in self._late:
            own = [reach for reach in self.reaches if reach.argument != WORKSPACE]
            repeats = any(self.moved[reach[:2]] > reach.distinct for reach in own)
            found: Footprint = {}
            if repeats and missed(sum(reach.distinct for reach in own), chip):
                tape = Tape()
                with contextlib.suppress(TooMuchWork, EndlessLoop):
                    cores = min(self.cores(chip), self.blocks.total())
                    found = self.probe(Probe(own, chip, cores, tape), tape)
            self._late[chip] = {key: p.late / p.moved for key, p in found.items() if p.late}
        return self._late[chip]


def trace_launch(
    program: str,
    grid: Sequence[int],
    arguments: Sequence[Any],
    files: tuple[str, ...] = (),
    *,
    exhaustive: bool = False,
) -> Workload:
    """`exhaustive` executes every iteration of every block, to test the short cuts against."""
    module = ir.parse(program, files)
    slices = [Slice(function, module) for function in module.entries]
    if any(needs.reads_ub for needs in slices):
        tensors = Tensors(arguments)
        contents = Contents(tensors, math.prod(grid) * (2 * len(slices) - 1))
        try:
            return _trace(Run(module, tensors, Tape(exhaustive=True), contents), slices, grid)
        except (TooMuchData, TooMuchWork):
            pass
    for effort in EFFORTS[:-1]:
        with contextlib.suppress(TooMuchWork):
            return _trace(Run(module, Tensors(arguments), Tape(exhaustive, effort)), slices, grid)
    return _trace(Run(module, Tensors(arguments), Tape(exhaustive, EFFORTS[-1])), slices, grid)


def _tracers(run: Run, slices: list[Slice], grid: Sequence[int]) -> list[Tracer]:
    return [
        Tracer(function, needs, _bind(function, run.tensors.arguments, grid), run)
        for function, needs in zip(run.module.entries, slices, strict=True)
    ]


def _probe(
    run: Run, slices: list[Slice], grid: Sequence[int], probe: Probe, tape: Tape
) -> Footprint:
    tracers = _tracers(Run(run.module, run.tensors, tape, probe=probe), slices, grid)

    def trace_axis(axis: int, outer: int) -> None:
        if axis < len(grid):
            first, each = outer * grid[axis], math.prod(grid[axis + 1 :])
            probe.axis(grid[axis], lambda n: trace_axis(axis + 1, first + n), each)
        else:
            for tracer in tracers:
                tracer.trace(outer, 0)

    return probe.of(lambda: trace_axis(0, 0))


def _trace(run: Run, slices: list[Slice], grid: Sequence[int]) -> Workload:
    run.tape.strays = run.tensors.strays
    entries, tape, tracers = run.module.entries, run.tape, _tracers(run, slices, grid)
    is_mix = len(entries) > 1
    twins_differ = is_mix and (slices[1].tells_sub_blocks_apart or tape.exhaustive)
    steers = [
        tape.exhaustive or any(s.depends_on_axis(n) for s in slices) for n in range(len(grid))
    ]
    blocks: dict[tuple[Trace, ...], Block] = {}

    def visit(function: int, number: int, sub_block: int) -> Visit:
        return tape.record(lambda: tracers[function].trace(number, sub_block))

    def trace_block(number: int) -> None:
        run.tensors.block = number
        visits = [visit(0, number, 0)]
        if twins_differ:
            visits += [visit(1, number, sub_block) for sub_block in range(VECTOR_CORES_PER_CUBE)]
        elif is_mix:
            # One stands for both: whichever is nearer its end of the tensors.
            visits += [visit(1, number, min(number, 1))] * VECTOR_CORES_PER_CUBE
        traces = tuple(visit.trace for visit in visits)
        tape.trace.append(blocks.setdefault(traces, Block(traces)))
        tape.decisions += [visit.decisions for visit in visits]

    def trace_axis(axis: int, outer: int) -> None:
        """The last axis counts fastest."""
        if axis == len(grid):
            trace_block(outer)
        elif steers[axis]:
            first = outer * grid[axis]
            survey(tape, grid[axis], lambda n: trace_axis(axis + 1, first + n), may_refine=True)
        else:
            last = tape.record(lambda: trace_axis(axis + 1, (outer + 1) * grid[axis] - 1))
            tape.write([(last, grid[axis])])

    if math.prod(grid) > 0:
        trace_axis(0, 0)
    if math.prod(grid) > 0 and any(
        size > 1 and not s for size, s in zip(grid, steers, strict=True)
    ):
        # Only for the low end of the memory that the launch touches.
        tape.record(lambda: trace_block(0))
    run.tensors.extents[WORKSPACE, "write"] = [0, _workspace_bytes(run.module) * math.prod(grid)]
    return Workload(
        tuple(tape.trace),
        (ir.runs_on_cube(entries[0]), *[False] * VECTOR_CORES_PER_CUBE * is_mix),
        run.tensors,
        *_argument_bytes(entries[0]),
        run.sites / len(entries),
        frozenset(run.unknown_operations),
        frozenset(tape.guessed),
        frozenset(tape.unfollowed),
        tape.is_rough,
        functools.partial(_probe, run, slices, grid),
    )


def _bind(function: ir.Operation, arguments: Sequence[Any], grid: Sequence[int]) -> list[Any]:
    """The launcher's own arguments come first, the workspace last of them; the grid ends all."""
    parameters = function.regions[0].arguments
    own = len(parameters) - len(arguments) - len(grid)
    positions = [*[None] * (own - 1), WORKSPACE, *range(len(arguments))]
    given = [*[0] * own, *arguments]
    bound = [
        View("gm", parameter.type.dtype, (1,), (1,), argument=position)
        if parameter.type.is_memref
        else value
        for parameter, position, value in zip(parameters, positions, given, strict=False)
    ]
    return [*bound, *grid]


def _workspace_bytes(module: ir.Module) -> int:
    """Each block's share, which the launcher asks of a function that returns a constant."""
    asked = (f for f in module.functions if "infer_workspace_shape_function>" in f.text)
    sizes = (op for f in asked for op in f.regions[0].operations if op.name == "arith.constant")
    return int(next(map(constant, sizes), 0) or 0)


def _argument_bytes(function: ir.Operation) -> tuple[int, int]:
    """Their own size, and that of the structure in which the launcher passes them."""
    own = padded = 0
    for parameter in function.regions[0].arguments:
        width = 8 if parameter.type.is_memref or bits_of(parameter.type.dtype) == 64 else 4
        own, padded = own + width, math.ceil(padded / width) * width + width
    return own, padded
