"""Library calls that move data between GM and a core."""

import math
from collections.abc import Sequence
from typing import Any

from npulab.model.memrefs import BLOCK_BYTES, View
from npulab.model.scalars import dtype_name
from npulab.model.steps import Direction, Fallback, Move, Site, Step, Unit, handover

CACHE_LINE_BYTES = 64
# One instruction moves a 2-D tile, and the scalar unit loops over any further axes.
_OPERATIONS_PER_INSTRUCTION = 8
_OPERATIONS_PER_ELEMENT = 4


def _rows(gm: View, chip: View) -> tuple[int, list[tuple[int, int, int]]]:
    """The elements that are unbroken on both sides, and the axes that step from row to row.

    Each axis is its size, its stride in GM and its stride on the chip.
    """
    axes = [axis for axis in zip(gm.sizes, gm.strides, chip.strides, strict=False) if axis[0] > 1]
    run = 1
    while axes and axes[-1][1:] == (run, run):
        run *= axes.pop()[0]
    return run, axes


def _move(direction: Direction, gm: View, chip: View, atomic: bool = False) -> Move:
    element = math.ceil(gm.element_bytes)
    run, axes = _rows(gm, chip)
    rows = gm.elements // run
    pitches = (run, *(stride for _, stride, _ in axes))
    aligned = rows == 1 or all(pitch * element % BLOCK_BYTES == 0 for pitch in pitches)
    single = run == 1 and rows > 1
    return Move(direction, gm.argument, rows, run * element, element, aligned, atomic, single)


def _needs_scalar_unit(gm: View, ub: View) -> bool:
    """The engine can only start a row on a 32-byte block of UB, and reads rows unbroken."""
    return any(stride * ub.element_bytes % BLOCK_BYTES for _, _, stride in _rows(gm, ub)[1])


def _by_scalar(site: Site, unit: Unit, move: Move, gm: View) -> list[Step]:
    elements = move.bytes // move.element_bytes
    step_bytes = abs(gm.strides[-1]) * move.element_bytes if gm.strides else CACHE_LINE_BYTES
    work = Step(
        site,
        scalar_operations=_OPERATIONS_PER_ELEMENT * elements,
        ub_accesses=elements,
        gm_accesses=max(1, elements * min(1, step_bytes / CACHE_LINE_BYTES)),
        move=move._replace(elementwise=True),
        fallback=Fallback("load" if move.direction == "read" else "store", dtype_name(gm.dtype)),
        elements=elements,
    )
    return [*handover(site, unit, Unit.S), work, *handover(site, Unit.S, unit)]


def _transfer(site: Site, unit: Unit, move: Move, gm: View, ub: View) -> list[Step]:
    if _needs_scalar_unit(gm, ub):
        return _by_scalar(site, unit, move, gm)
    steps = []
    if not ub.starts_on_block and move.direction == "write":
        # Each row's elements up to the next block go one by one. A load pads instead.
        head = min(move.row_bytes, -(ub.start or 0) % BLOCK_BYTES)
        steps = _by_scalar(site, unit, move._replace(row_bytes=head), gm)
        move = move._replace(row_bytes=move.row_bytes - head)
    if move.bytes:
        issue = _OPERATIONS_PER_INSTRUCTION * math.prod(gm.sizes[:-2])
        steps.append(Step(site, unit=unit, move=move, scalar_operations=issue))
    return steps


def load(site: Site, operands: Sequence[Any]) -> list[Step]:
    gm, ub = operands[:2]
    return _transfer(site, Unit.MTE2, _move("read", gm, ub), gm, ub) if gm.elements else []


def store(site: Site, operands: Sequence[Any]) -> list[Step]:
    ub, gm, atomic_kind = operands[:3]
    if not gm.elements:
        return []
    return _transfer(site, Unit.MTE3, _move("write", gm, ub, bool(atomic_kind)), gm, ub)


def _fractal_transfer(site: Site, unit: Unit, direction: Direction, gm: View) -> list[Step]:
    """The cube's engines change the layout on the way, so only GM's side breaks a row."""
    if not gm.elements:
        return []
    move = _move(direction, gm, gm)._replace(fractal=True)
    return [Step(site, unit=unit, move=move, scalar_operations=_OPERATIONS_PER_INSTRUCTION)]


def load_l1(site: Site, operands: Sequence[Any]) -> list[Step]:
    return _fractal_transfer(site, Unit.MTE2, "read", operands[0])


def store_l1(site: Site, operands: Sequence[Any]) -> list[Step]:
    return _fractal_transfer(site, Unit.MTE3, "write", operands[1])


def fixpipe(site: Site, operands: Sequence[Any]) -> list[Step]:
    steps = _fractal_transfer(site, Unit.FIX, "write", operands[1])
    # With the unit flag on, the hardware orders cube and fixpipe and the program has no flags.
    if operands[-1]:
        return [*handover(site, Unit.M, Unit.FIX), *steps]
    return steps
