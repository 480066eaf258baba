"""A grid that the launcher worked out as plain numbers: what function of the tiles was it?

Each answer is a guess, good only for a launch that then gives the same values.
"""

import itertools
import math
from dataclasses import dataclass
from typing import Any

from npulab.launching.launch import Launch
from npulab.launching.reading import KernelText
from npulab.launching.tensors import is_tensor

MOST_PROGRAMS = 65535


@dataclass(frozen=True)
class Split:
    """`length` in pieces of `tile`. `name` is how the launcher can spell the length."""

    tile: str
    name: str
    length: int


@dataclass(frozen=True)
class GridRule:
    # For each axis, a number and the splits that multiply it.
    axes: tuple[tuple[int, tuple[Split, ...]], ...]

    def __call__(self, values: dict[str, Any]) -> tuple[int, ...]:
        return tuple(
            times * math.prod(-(-split.length // values[split.tile]) for split in splits)
            for times, splits in self.axes
        )

    @property
    def tiles(self) -> list[str]:
        return [split.tile for _times, splits in self.axes for split in splits]

    def __str__(self) -> str:
        sizes = []
        for times, splits in self.axes:
            factors = [f'triton.cdiv({s.name}, meta["{s.tile}"])' for s in splits]
            sizes.append(" * ".join([str(times)] * (times > 1 or not splits) + factors))
        grid = f"({', '.join(sizes)}{',' * (len(sizes) == 1)})"
        return f"lambda meta: {grid}" if self.tiles else grid


def text_of(launch: Launch) -> KernelText:
    return KernelText(*(function.text for function in launch.functions))


def whole_numbers(launch: Launch) -> dict[str, int]:
    given = launch.arguments | launch.constexprs
    return {name: value for name, value in given.items() if type(value) is int and value > 0}


def inferred_rule(launch: Launch) -> GridRule | None:
    """None where the grid is a function already, or no tile size seems to have gone into it."""
    if callable(launch.launcher.grid):
        return None
    text, numbers = text_of(launch), whole_numbers(launch)
    shaping = text.in_shapes()
    tiles = [
        name
        for name in numbers.keys() & launch.constexprs.keys() - launch.launcher.heuristics.keys()
        if name in shaping or text.loops_over(name)
    ]
    axes = []
    for axis, size in enumerate(launch.grid[: _rank(launch)]):
        scaling = [name for name in sorted(tiles) if text.scales_program_id(name, axis)]
        axes.append(_axis_rule(size, [_splits(launch, text, tile) for tile in scaling], numbers))
    rule = GridRule(tuple(axes))
    return rule if rule.tiles else None


def _rank(launch: Launch) -> int:
    grid = launch.launcher.grid
    return len(grid) if isinstance(grid, tuple | list) else len(launch.grid)


def _splits(launch: Launch, text: KernelText, tile: str) -> list[Split]:
    """The likeliest first. A kernel with no mask may never be told its length."""
    numbers = whole_numbers(launch)
    others = {name: value for name, value in numbers.items() if name != tile}
    if named := text.lengths_of(tile, others):
        return [Split(tile, f'meta["{name}"]', others[name]) for name in named]
    tensors = {name: value for name, value in launch.arguments.items() if is_tensor(value)}
    found = [Split(tile, f'meta["{name}"].numel()', t.numel()) for name, t in tensors.items()]
    # A number that sets no shape is as likely a stride, which some axis would match by chance.
    found += (
        Split(tile, f'meta["{name}"].shape[{axis}]', length)
        for name, tensor in (tensors.items() if tile in text.in_shapes() else ())
        for axis, length in enumerate(tensor.shape)
    )
    return [split for split in found if split.length > numbers[tile]]


def _axis_rule(
    size: int, choices: list[list[Split]], numbers: dict[str, int]
) -> tuple[int, tuple[Split, ...]]:
    """The splits that leave least of `size` unexplained."""
    best: tuple[int, tuple[Split, ...]] = (size, ())
    for count in (1, 2):
        for tiles in itertools.combinations(choices, count):
            for splits in itertools.product(*tiles):
                pieces = math.prod(-(-split.length // numbers[split.tile]) for split in splits)
                is_better = size // pieces < best[0] or (size == pieces and not best[1])
                if size % pieces == 0 and is_better:
                    best = size // pieces, splits
    return best


def in_words(launch: Launch) -> str:
    """As in "260 × 256", without the axes of 1 at its end."""
    long_axes = [axis for axis, size in enumerate(launch.grid) if size != 1]
    return " × ".join(map(str, launch.grid[: 1 + max(long_axes, default=0)]))
