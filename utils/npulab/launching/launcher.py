"""What the code around a launch works out from its settings: the grid, and heuristics."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from npulab.errors import KernelError
from npulab.language import _
from npulab.launching.learner import learners_line

Grid = tuple[int, int, int]


@dataclass(frozen=True)
class Launcher:
    # A tuple, or a function of the arguments by name.
    grid: Any
    # As they were given, not encoded.
    constexprs: dict[str, Any]
    # From `triton.heuristics`, outermost first.
    heuristics: dict[str, Callable[[dict[str, Any]], Any]]


def resolve_grid(grid: Any, values: dict[str, Any]) -> Grid:
    grid = grid(values) if callable(grid) else grid
    try:
        sizes = [operator.index(size) for size in grid]
    except TypeError:
        sizes = []
    if not 1 <= len(sizes) <= 3:
        raise KernelError(
            _("The grid must be a tuple of one to three integers, not {grid!r}.", grid=grid),
            _("Write it as (triton.cdiv(n, BLOCK_SIZE),), with the comma."),
            location=learners_line(),
            fault="launch-arguments",
        )
    x, y, z = (*sizes, 1, 1)[:3]
    return x, y, z
