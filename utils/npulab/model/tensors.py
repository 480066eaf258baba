"""The launch's tensors as the model sees them: what is touched, and the few values read."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from npulab.launching.tensors import bytes_of, is_tensor, storage_id
from npulab.model.ir import Place
from npulab.model.memrefs import View
from npulab.model.scalars import bits_of
from npulab.model.steps import Direction


class Stray(NamedTuple):
    """A transfer that reaches outside its tensor's memory, in elements from the pointer."""

    direction: Direction
    argument: int
    first: int
    last: int
    block: int
    place: Place | None


def memory_of(tensor: Any) -> tuple[np.ndarray, int]:
    """The bytes of a tensor's whole storage, not copied, and the pointer's place in them."""
    return bytes_of(tensor).cpu().numpy(), tensor.storage_offset() * tensor.element_size()


def numpy_type(dtype: str) -> np.dtype | None:
    kinds = {"i": "i", "ui": "u", "f": "f"}
    kind = kinds.get(dtype.rstrip("0123456789"))
    return np.dtype(f"<{kind}{bits_of(dtype) // 8}") if kind and bits_of(dtype) >= 8 else None


def span(view: View) -> tuple[int, int] | None:
    """The first byte of a view and the one past its last."""
    low = high = view.start
    if low is None or high is None:
        return None
    width = max(1, bits_of(view.dtype) // 8)
    for size, stride in zip(view.sizes, view.strides, strict=False):
        if stride > 0:
            high += (size - 1) * stride * width
        else:
            low += (size - 1) * stride * width
    return low, high + width


@dataclass
class Tensors:
    arguments: Sequence[Any]
    block: int = 0
    # The bytes, from the pointer, between which each argument is read or written.
    extents: dict[tuple[int, Direction], list[int]] = field(default_factory=dict)
    strays: dict[tuple[int, Direction, Place | None], Stray] = field(default_factory=dict)
    # The bytes, from the pointer, between which values were looked at.
    consulted: dict[int, list[int]] = field(default_factory=dict)
    _memory: dict[int, tuple[np.ndarray, int]] = field(default_factory=dict)
    _bounds: dict[int, tuple[int, int]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for position, tensor in enumerate(self.arguments):
            if is_tensor(tensor):
                before = tensor.storage_offset() * tensor.element_size()
                self._bounds[position] = -before, tensor.untyped_storage().nbytes() - before

    def identity(self, position: int | None) -> object:
        """Equal for arguments that point at the same memory."""
        if position is None or position not in self._bounds:
            return position
        tensor = self.arguments[position]
        return storage_id(tensor), tensor.storage_offset()

    def touch(self, view: View, direction: Direction, place: Place | None) -> None:
        if view.argument is None or 0 in view.sizes:
            return
        bounds = self._bounds.get(view.argument)
        low, high = span(view) or bounds or (0, 0)
        extent = self.extents.setdefault((view.argument, direction), [low, high])
        if low < extent[0] or high > extent[1]:
            extent[:] = min(low, extent[0]), max(high, extent[1])
        if bounds and (low < bounds[0] or high > bounds[1]):
            width = self.arguments[view.argument].element_size()
            where = low // width, (high - 1) // width
            stray = Stray(direction, view.argument, *where, self.block, place)
            known = self.strays.setdefault((view.argument, direction, place), stray)
            if known.first >= 0 and (stray.first < 0 or stray.last > known.last):
                self.strays[view.argument, direction, place] = stray  # The worst one is kept.

    def values(self, view: View) -> np.ndarray | None:
        """None where they cannot be known."""
        position, reach, kind = view.argument, span(view), numpy_type(view.dtype)
        if position is None or position not in self._bounds or reach is None or kind is None:
            return None
        low, high = self._bounds[position]
        if reach[0] < low or reach[1] > high or self.arguments[position].device.type == "meta":
            return None
        if self._written(position, reach):
            return None
        if position not in self._memory:
            self._memory[position] = memory_of(self.arguments[position])
        seen = self.consulted.setdefault(position, list(reach))
        seen[:] = min(seen[0], reach[0]), max(seen[1], reach[1])
        memory, pointer = self._memory[position]
        strides = [stride * kind.itemsize for stride in view.strides]
        return np.ndarray(view.sizes, kind, memory, pointer + (view.start or 0), strides)

    def _written(self, position: int, reach: tuple[int, int]) -> bool:
        written = self.extents.get((position, "write"))
        return written is not None and written[0] < reach[1] and reach[0] < written[1]
