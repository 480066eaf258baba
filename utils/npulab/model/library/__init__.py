"""The steps behind each call into the compiler's library.

The calls' meaning is that of bishengir/lib/Template in Ascend/AscendNPU-IR at v1.2.0, whose build
is the `meta_op.*.c220.bc` of the wheel.
"""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

from npulab.model.library import cube, transfers, vector
from npulab.model.memrefs import View
from npulab.model.steps import Action, Site, Step, Unit

# Takes the call's site and operands: each view without its address, and None for a scalar that
# makes no difference to the time.
Expansion = Callable[[Site, Sequence[Any]], list[Step]]


def _lock(site: Site, operands: Sequence[Any]) -> list[Step]:
    return [Step(site, Action.LOCK), Step(site, gm_accesses=1)]


def _unlock(site: Site, operands: Sequence[Any]) -> list[Step]:
    drain = Step(site, Action.BARRIER, Unit.ALL)
    return [drain, Step(site, gm_accesses=1), Step(site, Action.UNLOCK)]


def _debug(site: Site, operands: Sequence[Any]) -> list[Step]:
    """Printing and asserting visit each element on the scalar unit."""
    elements = max((view.elements for view in operands if isinstance(view, View)), default=1)
    work = Step(site, gm_accesses=1, ub_accesses=elements, scalar_operations=3 * elements)
    return [Step(site, Action.BARRIER, Unit.ALL), work]


_FAMILIES: dict[str, Expansion] = {
    r"load_gm_to_ubuf_": transfers.load,
    r"store_ubuf_to_gm_": transfers.store,
    r"nd2nz|load_gm_to_cbuf_": transfers.load_l1,
    r"fixpipe_": transfers.fixpipe,
    r"nz2nd_": transfers.store_l1,
    r"set_l1_": cube.fill_l1,
    r"mma_tile_": cube.multiply,
    r"arange_": vector.arange,
    r"broadcast_": vector.broadcast,
    r"(enablevc_)?reduce_": vector.reduce,
    r"cum(sum|prod)_": vector.scan,
    r"sort_": vector.sort,
    r"vcast_": vector.cast,
    rf"({'|'.join(vector.CYCLES_PER_REPEAT)})_": vector.elementwise,
    r"sync_block_lock": _lock,
    r"sync_block_unlock|free_lock_var": _unlock,
    r"print_|assert_|init_debug|finish_debug": _debug,
}


@functools.cache
def expansion_of(callee: str) -> Expansion | None:
    name = callee.removeprefix("_mlir_ciface_")
    return next((steps for start, steps in _FAMILIES.items() if re.match(start, name)), None)


def timed_scalars(callee: str, count: int) -> range:
    """The positions of the scalar operands that decide how long a call takes."""
    if callee.startswith("mma_tile_"):
        return range(3, count)
    if callee.startswith("fixpipe_"):
        return range(count - 1, count)
    return range(2, 3) if callee.startswith("store_ubuf_to_gm_") else range(0)


def essentials(callee: str, operands: list[Any]) -> tuple[Any, ...]:
    """The operands, with the count of the K loop cut down to its parity."""
    if callee.startswith("mma_tile_") and (operands[cube.LOOP_COUNT] or 0) > 0:
        operands[cube.LOOP_COUNT] %= 2
    return tuple(operands)
