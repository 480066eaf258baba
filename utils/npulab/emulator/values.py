"""What the interpreter computes with: arrays that remember which of their lanes are suspect."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from triton._C.libtriton import ir

from npulab.emulator.threads import as_torch, lone_torch

# By the name of Triton's scalar type. The chip has no bf16 arithmetic: its compiler works in
# float32 and rounds only at a cast, a select, a dot or a store. So does the emulator.
ARRAY_TYPES: dict[str, np.dtype] = {
    "int1": np.dtype(bool),
    "bf16": np.dtype(np.float32),
    **{f"fp{bits}": np.dtype(f"float{bits}") for bits in (16, 32, 64)},
    **{name: np.dtype(name) for n in (8, 16, 32, 64) for name in (f"int{n}", f"uint{n}")},
}
STORED_TYPES = {**ARRAY_TYPES, "bf16": np.dtype(np.uint16)}
_WORTH_TORCH = 2048
_WHOLE, _FIRST = slice(None), slice(1)


def to_stored(data: np.ndarray, dtype: Any) -> np.ndarray:
    """As memory holds it. A bf16 is the upper half of a float32, rounded to the nearest even."""
    if dtype.name != "bf16":
        return data
    if data.size >= _WORTH_TORCH and (torch := lone_torch()):
        return np.asarray(as_torch(torch, data).bfloat16().view(torch.uint16).numpy())
    bits = np.where(data == data, data, np.float32("nan")).view(np.uint32)
    return ((bits + 0x7FFF + ((bits >> 16) & 1)) >> 16).astype(np.uint16)


def from_stored(data: np.ndarray, dtype: Any) -> np.ndarray:
    return (data.astype(np.uint32) << 16).view(np.float32) if dtype.name == "bf16" else data


def rounded(data: np.ndarray, dtype: Any) -> np.ndarray:
    return from_stored(to_stored(data, dtype), dtype) if dtype.name == "bf16" else data


class Cause(NamedTuple):
    """Why some lanes cannot be trusted, and the line that made them so."""

    rule: str
    file: str
    line: int


# For each cause, the lanes that it has reached.
Marks = dict[Cause, np.ndarray]


class Value:
    """A scalar (of shape (1,)) or a tile. A pointer holds element offsets into its `home`."""

    # An upper limit on an integer's magnitude, which spares most checks for wrapping.
    bound: int | None = None
    home: Any = None
    # Of a mask, once that has been found out.
    is_all_on = False
    # What an integer was before a cast, since `overflow_mode` is only announced afterwards.
    before_cast: np.ndarray | None = None
    # The load whose fill alone some lanes come from, and those lanes. Harmless until reduced.
    fill: tuple[Cause, np.ndarray] | None = None
    # Of a block pointer's lanes: those past its `shape`, and the axes that need a check.
    spill: tuple[np.ndarray, tuple[int, ...]] | None = None

    def __init__(self, data: np.ndarray, dtype: Any, marks: Marks | None = None) -> None:
        self.data = data
        self.dtype = dtype
        self.marks = marks

    @classmethod
    def scalar(cls, number: Any, dtype: Any) -> Value:
        value = cls(rounded(np.array([number]).astype(ARRAY_TYPES[dtype.name]), dtype), dtype)
        if type(number) is int:
            value.bound = abs(number)
        return value

    @property
    def shape(self) -> tuple[int, ...]:
        return self.data.shape

    def magnitude(self) -> int:
        if self.bound is None:
            self.bound = max(int((lanes := compact(self.data)).max()), -int(lanes.min()))
        return self.bound

    def rearranged(self, move: Callable[..., np.ndarray], *args: Any) -> Value:
        """The same elements in other places; their marks move with them."""
        marks = self.marks and {cause: move(lanes, *args) for cause, lanes in self.marks.items()}
        result = Value(move(self.data, *args), self.dtype, marks)
        result.bound = self.bound
        result.home = self.home
        result.fill = self.fill and (self.fill[0], move(self.fill[1], *args))
        return result

    def lanes(self, cause: Cause) -> np.ndarray:
        if self.marks and cause in self.marks:
            return self.marks[cause]
        return np.zeros(self.data.shape, bool)

    def mark(self, cause: Cause, lanes: np.ndarray) -> None:
        if lanes.any():
            self.marks = {**(self.marks or {}), cause: lanes | self.lanes(cause)}

    # Triton attaches layout hints such as `tl.multiple_of` through these two. No value changes.
    def get_context(self) -> Any:
        return ir.context()

    def set_attr(self, name: str, attribute: Any) -> None:
        return None


def marks_through(move: Callable[..., np.ndarray], *values: Value) -> Marks | None:
    """The marks of a result, where `move` takes each operand's lanes to the result's."""
    causes = {cause for value in values for cause in value.marks or ()}
    moved = ((cause, move(*(value.lanes(cause) for value in values))) for cause in causes)
    return {cause: lanes for cause, lanes in moved if lanes.any()} or None


def merged_marks(values: Iterable[Value]) -> Marks | None:
    """The marks of an elementwise result."""
    merged: Marks = {}
    for value in values:
        for cause, lanes in (value.marks or {}).items():
            merged[cause] = merged[cause] | lanes if cause in merged else lanes
    return merged or None


def shared_fill(left: Value, right: Value) -> tuple[Cause, np.ndarray] | None:
    """Lanes stay fill when they meet other fill, or a broadcast such as a row's mean. A whole
    tile, such as an accumulator, brings real data into them."""
    if left.fill and right.fill:
        return left.fill[0], left.fill[1] & right.fill[1]
    fill, other = (left.fill, right) if left.fill else (right.fill, left)
    if fill is None or not (fill[1].shape == other.data.shape and 0 in other.data.strides):
        return None
    return fill


def converted(data: np.ndarray, array_type: np.dtype) -> np.ndarray:
    """As `astype`. NumPy does fp16 in software, up to 500 times slower than a host's torch."""
    if data.size < _WORTH_TORCH or data.dtype == array_type:
        return data.astype(array_type, copy=False)
    if not any(data.strides):
        return splat(compact(data).astype(array_type), data.shape)
    if {data.dtype.char, array_type.char} != {"e", "f"} or not (torch := lone_torch()):
        return data.astype(array_type)
    tensor = as_torch(torch, data)
    return np.asarray((tensor.half() if array_type.char == "e" else tensor.float()).numpy())


def compact(data: np.ndarray) -> np.ndarray:
    """Without the repeats of a broadcast."""
    if 0 not in data.strides:
        return data
    return data[tuple([_WHOLE if stride else _FIRST for stride in data.strides])]


def broadcast(data: np.ndarray, shape: Any) -> np.ndarray:
    """As `np.broadcast_to`, at a fifth of its cost."""
    if not data.flags.c_contiguous or data.ndim != len(shape):
        return np.broadcast_to(data, shape)
    strides = [stride * (size > 1) for stride, size in zip(data.strides, data.shape, strict=True)]
    return np.ndarray(shape, data.dtype, data, 0, strides)


def widened(data: np.ndarray) -> np.ndarray:
    """fp16 as float32, which is quicker in NumPy and is what the chip accumulates in."""
    return converted(data, ARRAY_TYPES["fp32"]) if data.dtype.char == "e" else data


def splat(data: np.ndarray, shape: Any) -> np.ndarray:
    """As `np.broadcast_to` for one element, at a tenth of its cost."""
    return np.ndarray(shape, data.dtype, data, 0, (0,) * len(shape))
