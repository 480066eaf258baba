"""Candidate tile sizes for a kernel whose autotuner was given no configs.

The roles are the vendor's: a split parameter divides an axis among programs, and a tiling
parameter divides one inside a program's loop. The candidates are ours, so a board may pick others.
"""

import ast
import math
from collections.abc import Callable

import triton

from npulab.session import chip

# The share of UB that one tile may take. A kernel holds several at once, and doubles some.
_SHARES = (3, 6, 12, 24, 96)


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


class _Kernel:
    def __init__(self, text: str) -> None:
        self._nodes = list(ast.walk(ast.parse(text)))
        self._made_from: dict[str, set[str]] = {}
        for node in self._nodes:
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                for name in (name for target in targets for name in _names(target)):
                    self._made_from.setdefault(name, set()).update(_names(node.value))

    def _sources(self, node: ast.AST) -> set[str]:
        found = _names(node)
        while more := {n for name in found for n in self._made_from.get(name, ())} - found:
            found |= more
        return found

    def loops_over(self, parameter: str) -> bool:
        loops = (node.iter for node in self._nodes if isinstance(node, ast.For))
        return any(parameter in self._sources(loop) for loop in loops)

    def axis_of(self, parameter: str, lengths: list[str]) -> str | None:
        """The length that an index made from `parameter` is compared with, or steps toward."""
        for node in self._nodes:
            if isinstance(node, ast.Compare):
                index, bound = node.left, node.comparators[0]
            elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("range", "cdiv")):
                if len(node.args) < 2:
                    continue
                index, bound = node.args[-1], node.args[-2]
            else:
                continue
            named = [name for name in lengths if name in self._sources(bound)]
            if len(named) == 1 and parameter in self._sources(index):
                return named[0]
        return None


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
    kernel = _Kernel(text)
    axes = {name: hinted.get(name) or kernel.axis_of(name, list(lengths)) for name in missing}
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
