"""Library calls of the vector unit, which works in repeats of 256 bytes."""

import math
import re
from collections.abc import Sequence
from typing import Any

from npulab.model.memrefs import BLOCK_BYTES, View
from npulab.model.scalars import dtype_name
from npulab.model.steps import Fallback, Site, Step, Unit, handover

REPEAT_BYTES = 256
_BLOCKS_PER_REPEAT = REPEAT_BYTES // BLOCK_BYTES
_OPERATIONS_PER_INSTRUCTION = 4

# Cycles a repeat for 32-bit and for 16-bit elements, and the instructions that make up the call.
# From the tables of Ascend/mskpp @065b75c and of TileSim, down to `gather`. The calls below it
# have no published figure: they are counted from the instructions that the library uses.
CYCLES_PER_REPEAT: dict[str, tuple[float, float, int]] = {
    **dict.fromkeys(("vadds", "vmuls", "vmaxs", "vmins", "vshls", "vshrs", "vsub_vs"), (1, 1, 1)),
    **dict.fromkeys(("vabs", "vrelu", "vnot", "vrec", "vrsqrt", "copy_ubuf_to_ubuf"), (1, 1, 1)),
    "vsub_sv": (2, 2, 2),
    **dict.fromkeys(("vdiv_vs", "vdiv_sv"), (4, 4, 2)),
    **dict.fromkeys(("vadd", "vsub", "vmul", "vmax", "vmin", "vand", "vor"), (2, 2, 1)),
    **dict.fromkeys(("vcmp", "vcmps"), (2, 2, 1)),
    "vsel": (2, 2, 2),
    "vdiv": (4, 4, 1),
    **dict.fromkeys(("vexp", "vln", "vsqrt"), (2, 4, 1)),
    "gather": (13, 25, 2),
    "flip": (13, 25, 4),
    "vxor": (7, 7, 4),
    "vpow": (320, 320, 200),
    "mul_extended": (12, 12, 8),
    "interleave": (8, 8, 4),
    "deinterleave": (2, 2, 1),
    "transpose": (4, 4, 1),
}
_ASSUMED = ("vpow", "mul_extended", "interleave", "deinterleave", "transpose", "sort", "cum")
_WORDS = {"vcmp": "compare", "vsel": "select", "vsub": "subtract", "vmul": "multiply"}


def has_assumed_rate(callee: str) -> bool:
    return callee.startswith(_ASSUMED)


def _views(operands: Sequence[Any]) -> list[View]:
    return [operand for operand in operands if isinstance(operand, View)]


def _lane_bytes(view: View) -> float:
    """An element that sits alone in its 32-byte block takes up the whole block."""
    spread = view.sizes[-1:] > (1,) and view.strides[-1] * view.element_bytes >= BLOCK_BYTES
    return BLOCK_BYTES if spread else view.element_bytes


def _repeats(view: View, *, packs_rows: bool = True) -> int:
    """A repeat never spans two rows, but some calls take rows of one block eight at a time."""
    *outer, length = [size for size in view.sizes if size != 1] or [1]
    if view.sizes[-1:] == (1,) and len(view.sizes) > 1 and view.strides[-2] > 1:
        return math.ceil(view.elements / _BLOCKS_PER_REPEAT)
    rows, row_bytes = math.prod(outer), length * _lane_bytes(view)
    by_columns = math.ceil(rows / _BLOCKS_PER_REPEAT) * math.ceil(row_bytes / BLOCK_BYTES)
    by_rows = rows * math.ceil(row_bytes / REPEAT_BYTES)
    return min(by_rows, by_columns) if packs_rows else by_rows


def _run(site: Site, view: View, cycles: float, chain: float = 1) -> list[Step]:
    """An instruction covers one long row, or a column of repeats; the scalar unit loops on."""
    if not view.elements:
        return []
    instructions = chain
    if len(view.sizes) > 1:
        columns = math.ceil(view.sizes[-1] * view.element_bytes / REPEAT_BYTES)
        instructions += math.prod(view.sizes[:-2]) * min(view.sizes[-2], columns)
    issue = _OPERATIONS_PER_INSTRUCTION * (instructions - 1)
    return [Step(site, unit=Unit.V, cycles=cycles, chain=int(chain), scalar_operations=issue)]


def _by_scalar(site: Site, view: View, inputs: int, operation: str) -> list[Step]:
    work = Step(
        site,
        scalar_operations=4 * view.elements,
        ub_accesses=(inputs + 1) * view.elements,
        fallback=Fallback(operation, dtype_name(view.dtype)),
        elements=view.elements,
    )
    return [*handover(site, Unit.V, Unit.S), work, *handover(site, Unit.S, Unit.V)]


def _out_of_reach(view: View) -> bool:
    """The vector unit can only start on a 32-byte block, and steps by elements or by blocks."""
    if view.elements <= 1 or view.dtype == "i1":
        return False
    step = view.strides[-1] if view.sizes[-1] > 1 else 1
    return not view.starts_on_block or (step > 1 and step * view.element_bytes % BLOCK_BYTES != 0)


def elementwise(site: Site, operands: Sequence[Any]) -> list[Step]:
    name = next(name for name in CYCLES_PER_REPEAT if site.name.startswith(f"{name}_"))
    views = _views(operands)
    widest = max(views, key=_repeats)
    if (name[0] == "v" or name.startswith("copy")) and any(map(_out_of_reach, views)):
        word = _WORDS.get(name[:4]) or name.partition("_")[0].removeprefix("v")
        return _by_scalar(site, widest, 2, word)
    wide, narrow, chain = CYCLES_PER_REPEAT[name]
    # The library's arithmetic spends a whole repeat on a row, however short (EltWise2D.cpp).
    repeats = max(_repeats(view, packs_rows=name[0] != "v") for view in views)
    cycles = repeats * (narrow if widest.element_bytes == 2 else wide)
    # An operand with one value a row is first spread over a block.
    if any(v.sizes[-1:] == (1,) for v in views) and widest.sizes[-1:] > (1,):
        cycles, chain = cycles + widest.elements / widest.sizes[-1] / _BLOCKS_PER_REPEAT, chain + 1
    steps = _run(site, widest, cycles, chain)
    if name == "vsel" and steps:
        # The scalar unit stores the mask's address, once the vector unit has drained (Sel1D.cpp).
        fills = [Step(site, unit=Unit.V, cycles=1)] * site.name.split("_")[1].count("s")
        store = Step(site, ub_accesses=1)
        there, back = handover(site, Unit.V, Unit.S), handover(site, Unit.S, Unit.V)
        return [*fills, *there, store, *back, *steps]
    return steps


def unknown(site: Site, operands: Sequence[Any]) -> list[Step]:
    """Charged as an addition over its largest operand, and named in the result."""
    widest = max(_views(operands), key=_repeats, default=None)
    return _run(site, widest, 2 * _repeats(widest)) if widest else []


def cast(site: Site, operands: Sequence[Any]) -> list[Step]:
    source, result = operands[:2]
    widest = max(source, result, key=_repeats)
    if _out_of_reach(source) or _out_of_reach(result):
        return _by_scalar(site, source, 1, "cast")
    # Casts with a scratch buffer go through a second type, or select or gather bytes.
    chain = 1 if site.name.endswith("with_mode") else 3
    return _run(site, widest, _repeats(widest) * (1 if chain == 1 else 4), chain)


def arange(site: Site, operands: Sequence[Any]) -> list[Step]:
    """The scalar unit writes one block, and the vector unit doubles it until it is long enough."""
    view = operands[0]
    if view.element_bytes == 8:
        return _by_scalar(site, view, 0, "arange")
    seed = min(view.elements, BLOCK_BYTES / view.element_bytes)
    doublings = math.ceil(math.log2(view.elements / seed)) if seed else 0
    return [
        *handover(site, Unit.V, Unit.S),
        Step(site, scalar_operations=seed, ub_accesses=seed),
        *handover(site, Unit.S, Unit.V),
        *(_run(site, view, _repeats(view), doublings) if doublings else []),
    ]


def broadcast(site: Site, operands: Sequence[Any]) -> list[Step]:
    views = _views(operands)
    result = views[0] if "scalar" in site.name else views[1]
    if "unalign" in site.name:
        return _run(site, result, 8 * _repeats(result), 4)
    if "last_axis" in site.name:
        return _run(site, result, _repeats(result) + views[0].elements / _BLOCKS_PER_REPEAT, 2)
    steps = _run(site, result, _repeats(result))
    if site.name.startswith("broadcast_1d"):
        # The one value is read by the scalar unit.
        return [*handover(site, Unit.V, Unit.S), Step(site, ub_accesses=1), *steps]
    return steps


def reduce(site: Site, operands: Sequence[Any]) -> list[Step]:
    """In the name, r is the axis that is reduced and a one that is kept."""
    source: View = operands[0]
    if not source.elements:
        return []
    if not source.starts_on_block:
        return _by_scalar(site, source, 0, "reduce")
    repeats, narrow = _repeats(source), source.element_bytes == 2
    # Finding the index too adds a compare and a select to each step.
    weight = 3 if "with_index" in site.name else 1
    if re.search(r"_a?ra", site.name):
        length = source.sizes[1 if "_ara" in site.name else 0]
        levels = length if weight > 1 else math.ceil(math.log2(max(length, 2)))
        return _run(site, source, 2 * repeats * weight, levels * weight)

    rows = source.elements // source.sizes[-1]
    per_row = max(1, repeats / rows)
    across = 3 if "_sum_" in site.name and not narrow else 7
    if site.name.startswith("enablevc"):
        # Each pass folds every block into one element; the last folds a whole repeat.
        passes = math.ceil(math.log(per_row, _BLOCKS_PER_REPEAT))
        folding = repeats * (7 if narrow else 1) * 8 / 7 if passes else 0
        return _run(site, source, folding + rows * across, passes + 1)
    halvings = math.ceil(math.log2(per_row))
    cycles = 2 * max(0, repeats - rows) * weight
    if "f" in source.dtype and "_prod_" not in site.name:
        return _run(site, source, cycles + rows * across * weight, (halvings + 1) * weight)
    # With no instruction across lanes, halving goes on down to one block and then within it.
    return _run(site, source, cycles + rows * 12 * weight, (halvings + 6) * weight)


def scan(site: Site, operands: Sequence[Any]) -> list[Step]:
    """One instruction a row, each waiting for the one before."""
    source: View = operands[0]
    return _run(site, source, 2 * _repeats(source), source.sizes[-2])


def sort(site: Site, operands: Sequence[Any]) -> list[Step]:
    """Runs of 32 are sorted, then merged four ways. Assumed: an element a cycle in each pass."""
    source: View = operands[0]
    passes = 1 + math.ceil(math.log(max(source.elements / 32, 1), 4))
    return _run(site, source, source.elements * passes, passes + 4)
