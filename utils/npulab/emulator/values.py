"""What the interpreter computes with: arrays that remember which of their lanes are suspect."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import ml_dtypes
import numpy as np

_ARRAY_TYPES = {
    "int1": np.bool_,
    "fp16": np.float16,
    "bf16": ml_dtypes.bfloat16,
    "fp32": np.float32,
    "fp64": np.float64,
    "fp8e5": ml_dtypes.float8_e5m2,
    "fp8e4nv": ml_dtypes.float8_e4m3fn,
    **{name: name for bits in (8, 16, 32, 64) for name in (f"int{bits}", f"uint{bits}")},
}
# By the name of Triton's scalar type.
ARRAY_TYPES: dict[str, np.dtype] = {name: np.dtype(kind) for name, kind in _ARRAY_TYPES.items()}  # type: ignore[call-overload]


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
    # What an integer was before a cast, since `overflow_mode` is only announced afterwards.
    before_cast: np.ndarray | None = None

    def __init__(self, data: np.ndarray, dtype: Any, marks: Marks | None = None) -> None:
        self.data = data
        self.dtype = dtype
        self.marks = marks

    @classmethod
    def scalar(cls, number: Any, dtype: Any) -> Value:
        value = cls(np.array([number]).astype(ARRAY_TYPES[dtype.name]), dtype)
        if type(number) is int:
            value.bound = abs(number)
        return value

    def magnitude(self) -> int:
        if self.bound is None:
            self.bound = max(int(self.data.max()), -int(self.data.min()))
        return self.bound

    def rearranged(self, move: Callable[..., np.ndarray], *args: Any) -> Value:
        """The same elements in other places; their marks move with them."""
        marks = self.marks and {cause: move(lanes, *args) for cause, lanes in self.marks.items()}
        result = Value(move(self.data, *args), self.dtype, marks)
        result.bound = self.bound
        result.home = self.home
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
        from triton._C.libtriton import ir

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


def widened(data: np.ndarray) -> np.ndarray:
    """Narrow floats as float32, in which the chip accumulates them."""
    return data.astype(np.float32) if data.itemsize < 4 and data.dtype.kind in "fV" else data


def splat(data: np.ndarray, shape: Any) -> np.ndarray:
    """As `np.broadcast_to` for one element, at a tenth of its cost."""
    return np.ndarray(shape, data.dtype, data, 0, (0,) * len(shape))
