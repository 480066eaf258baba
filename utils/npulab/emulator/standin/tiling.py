"""Candidate tile sizes for a kernel whose autotuner was given no configs.

The roles are the vendor's: a split parameter divides an axis among programs, and a tiling
parameter divides one inside a program's loop. The candidates are ours, so a board may pick others.
"""

import math
from collections.abc import Callable

import triton

from npulab.launching.reading import KernelText
from npulab.session import chip

# The share of UB that one tile may take. A kernel holds several at once, and doubles some.
_SHARES = (3, 6, 12, 24, 96)


def candidates(
    text: str,
    missing: list[str],
    lengths: dict[str, int],
    hinted: dict[str, str],
    programs: Callable[[dict[str, int]], int],
    element_bytes: int,
) -> list[dict[str, int]]:
    """`lengths` are the key's arguments, outermost first. `hinted` gives a parameter's length's
    name, where the user did. Sizes are powers of two, so that a tile divides its split."""
    kernel = KernelText(text)
    axes = {
        name: hinted.get(name) or [*kernel.lengths_of(name, lengths), None][0] for name in missing
    }
    if unknown := [name for name in missing if axes[name] not in lengths]:
        raise LookupError(", ".join(unknown))
    order = sorted(missing, key=lambda name: list(lengths).index(str(axes[name])))
    whole = {name: triton.next_power_of_2(max(lengths[str(axes[name])], 1)) for name in order}
    ones = dict.fromkeys(order, 1)
    splits = [name for name in order if programs(ones | {name: whole[name]}) != programs(ones)]
    tiles = [name for name in order if name not in splits]
    # What is in UB at once: each tile, and each split that no tile divides.
    held = [n for n in order if n in tiles or all(axes[tile] != axes[n] for tile in tiles)]
    free = [name for name in held if name in splits or kernel.loops_over(name)]

    spread = dict(whole)
    for name in splits:
        while spread[name] > 1 and programs(spread | {name: spread[name] // 2}) <= _cores(text):
            spread[name] //= 2
    for name in tiles:
        spread[name] = min([whole[name], *(spread[s] for s in splits if axes[s] == axes[name])])
    found: list[dict[str, int]] = []
    for share in _SHARES:
        sizes, room = dict(spread), chip().ub_bytes // share // element_bytes
        for name in free:
            while sizes[name] > 1 and math.prod(sizes[n] for n in held) > room:
                sizes[name] //= 2
        if sizes not in found:
            found.append(sizes)
    return found


def _cores(text: str) -> int:
    return chip().cube_cores if ".dot(" in text else chip().vector_cores
