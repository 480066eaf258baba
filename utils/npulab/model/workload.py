"""All that a launch does, before anything is timed."""

import functools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from npulab.model import ir
from npulab.model.contents import Contents, TooMuchData
from npulab.model.memrefs import WORKSPACE, View
from npulab.model.scalars import bits_of, constant
from npulab.model.scope import Run
from npulab.model.slicing import Slice
from npulab.model.steps import Block, Step, Trace, tally
from npulab.model.survey import Tape, Visit, survey
from npulab.model.tensors import Tensors
from npulab.model.tracer import Tracer

VECTOR_CORES_PER_CUBE = 2


@dataclass(frozen=True)
class Workload:
    # The blocks in launch order.
    grid: Trace
    # For each core that a block occupies, whether it is a cube core.
    on_cube: tuple[bool, ...]
    tensors: Tensors
    argument_bytes: int
    # Operations that issue steps, on one core: a measure of the code's length.
    sites: float
    unknown_operations: frozenset[str]
    guessed: frozenset[ir.Place | None]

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
        except TooMuchData:
            pass
    return _trace(Run(module, Tensors(arguments), Tape(exhaustive)), slices, grid)


def _trace(run: Run, slices: list[Slice], grid: Sequence[int]) -> Workload:
    entries, tape = run.module.entries, run.tape
    tracers = [
        Tracer(function, needs, _bind(function, run.tensors.arguments, grid), run)
        for function, needs in zip(entries, slices, strict=True)
    ]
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
        _argument_bytes(entries[0]),
        run.sites / len(entries),
        frozenset(run.unknown_operations),
        frozenset(tape.guessed),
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


def _argument_bytes(function: ir.Operation) -> int:
    """The size of the structure in which the launcher passes them."""
    size = 0
    for parameter in function.regions[0].arguments:
        width = 8 if parameter.type.is_memref or bits_of(parameter.type.dtype) == 64 else 4
        size = math.ceil(size / width) * width + width
    return size
