"""What the code around a launch works out from its settings: the grid, and heuristics."""

import operator
import types
from collections.abc import Callable
from dataclasses import dataclass, replace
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

    def frozen(self) -> "Launcher":
        """For use after the launch, when a loop may have changed the grid's variables."""
        if not isinstance(grid := self.grid, types.FunctionType):
            return self
        cells = tuple(map(_copied, grid.__closure__ or ()))
        kept = types.FunctionType(
            grid.__code__, dict(grid.__globals__), None, grid.__defaults__, cells
        )
        kept.__kwdefaults__ = grid.__kwdefaults__
        return replace(self, grid=kept)


def _copied(cell: types.CellType) -> types.CellType:
    try:
        return types.CellType(cell.cell_contents)
    except ValueError:  # It has no value yet.
        return cell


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
