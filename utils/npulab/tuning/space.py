"""What can be tuned in a launch, and the values that are worth trying."""

import math
from dataclasses import dataclass
from typing import Any

from npulab.chips import Chip
from npulab.errors import KernelError
from npulab.launching import grids
from npulab.launching.launch import Launch
from npulab.launching.reading import KernelText
from npulab.launching.tensors import is_tensor
from npulab.results import KernelKind

Settings = dict[str, Any]
# The cube multiplies pieces of 16 × 16, and 16 elements are whole 32-byte blocks of most types.
_ALIGNMENT = 16
# No tile of more elements fits UB.
_LARGEST_TILE = 2**16
# How far below the launch's own value a ladder reaches.
_MOST_SHRINKING = 16
_SHARED_BUFFERS = {"limit_auto_multi_buffer_only_for_local_buffer": False}


@dataclass(frozen=True)
class Tile:
    name: str
    # Powers of two, and the launch's own value.
    ladder: tuple[int, ...]
    # Sizes that leave no ragged end, or give each core an equal share.
    exact: tuple[int, ...]
    length: int | None
    is_shape: bool
    # Neither a loop nor the grid makes up for a smaller one, as far as can be seen.
    may_cover: bool
    # Where the grid follows it: the size that gives each core one block.
    share: float | None

    @property
    def values(self) -> list[int]:
        return sorted({*self.ladder, *self.exact})


def tiles_of(launch: Launch, chip: Chip) -> list[Tile]:
    text, numbers = grids.text_of(launch), grids.whole_numbers(launch)
    shaping, found = text.in_shapes(), []
    for name in launch.constexprs:
        if name not in numbers or name in launch.launcher.heuristics:
            continue
        splits = _moves_the_grid(launch, name)
        is_free = splits or text.loops_over(name) or text.is_bounded(name)
        if (name in shaping and is_free) or (splits and text.loops_over(name)):
            found.append(_tile(launch, chip, text, name, splits))
    return found


def _tile(launch: Launch, chip: Chip, text: KernelText, name: str, splits: bool) -> Tile:
    numbers = grids.whole_numbers(launch)
    value, is_shape, multiplies = numbers.pop(name), name in text.in_shapes(), text.calls("dot")
    length = max((numbers[other] for other in text.lengths_of(name, numbers)), default=None)
    may_cover = not splits and not text.loops_over(name)
    lowest = min(value, length or value, 2**12) // _MOST_SHRINKING
    lowest = max(lowest, min(value, _ALIGNMENT) if multiplies else 1)
    highest = min(2 * (length or _most_elements(launch)) - 1, _LARGEST_TILE if is_shape else 2**31)
    wholes: list[float] = [length] if length else []
    share = None
    if splits:
        cores = chip.cube_cores if multiplies else chip.vector_cores
        wholes.append(share := _share_of_a_core(launch, name, length, cores))
    elif length and (axes := [a for a in range(3) if text.scales_program_id(name, a)]):
        wholes.append(length / launch.grid[axes[0]])
    if may_cover and wholes and min(wholes) <= value:
        lowest = math.ceil(min(wholes))
    powers = (1 << n for n in range(max(highest, value).bit_length()))
    ladder = sorted({value, *(size for size in powers if size >= lowest)})
    exact = {size for whole in wholes for size in _halvings(whole, highest, multiplies)}
    kept = sorted(size for size in exact - set(ladder) if size >= lowest)
    return Tile(name, tuple(ladder), tuple(kept), length, is_shape, may_cover, share)


def _blocks(launch: Launch, name: str, value: int) -> int | None:
    try:
        return launch.with_settings({name: value}).blocks
    except KernelError:
        return None


def _moves_the_grid(launch: Launch, name: str) -> bool:
    return len({_blocks(launch, name, size) for size in (1, 2**30)} | {launch.blocks}) > 1


def _most_elements(launch: Launch) -> int:
    return max((v.numel() for v in launch.arguments.values() if is_tensor(v)), default=1)


def _share_of_a_core(launch: Launch, name: str, length: int | None, cores: int) -> float:
    """The size at which there is one block for each core, or as near as the other axes allow."""
    others = _blocks(launch, name, 2**30) or 1
    whole = length or (_blocks(launch, name, 1) or 0) // others
    return whole / max(cores // others, 1)


def _halvings(whole: float, highest: int, multiplies: bool) -> list[int]:
    """The three largest of whole, half of it, and so on, that are allowed."""
    sizes: list[int] = []
    while whole >= 2 and len(sizes) < 3:
        is_part = bool(sizes or whole % 1)
        step = _ALIGNMENT if multiplies or (is_part and whole > 128) else 1
        if (size := math.ceil(whole / step) * step) <= highest:
            sizes.append(size)
        whole /= 2
    return sizes


def option_sets(launch: Launch, kind: KernelKind | None) -> list[Settings]:
    """Each takes the place of the last one tried. They are the options that triton-ascend's guide
    offers its autotuner (docs/en/migration_guide/architecture_difference.md), less those that
    leave synchronisation to the kernel's author."""
    sets: list[Settings] = [{}, {"multibuffer": not launch.options.get("multibuffer", True)}]
    if kind == "mix":
        for depth in (2, 4):
            pipelined = _SHARED_BUFFERS | {"set_workspace_multibuffer": depth}
            split = {"tile_mix_vector_loop": 2, "tile_mix_cube_loop": 2}
            sets += [pipelined, pipelined | split]
    return sets
