"""Tiles of evenly spaced integers or pointers, kept as a start and a step for each axis.

Most tiles of addresses are such. Moving one then costs nothing, its bounds are its corners, and
its load is one strided copy. Whatever asks for `data` gets the lanes spelt out.
"""

import functools
import operator
import weakref
from collections import deque
from typing import Any

import numpy as np

from npulab.emulator.values import Value, compact

# Below this many lanes, plain arrays are as quick.
_WORTH_IT = 1024
# A launch may hold thousands of lattices, so only the latest keep their lanes.
_spelt_out: deque[weakref.ref["Lattice"]] = deque()
_MOST_SPELT_OUT = 32
Form = tuple[int, tuple[int, ...]]


class Lattice(Value):
    marks = None

    def __init__(self, form: Form, shape: tuple[int, ...], dtype: Any, array_type: Any) -> None:
        self.start, self.steps = form
        self._shape, self.dtype, self.array_type = shape, dtype, array_type
        reaches = [step * (size - 1) for step, size in zip(self.steps, shape, strict=True)]
        self.lowest = self.start + sum(reach for reach in reaches if reach < 0)
        self.highest = self.start + sum(reach for reach in reaches if reach > 0)
        self.bound = max(self.highest, -self.lowest)

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @functools.cached_property
    def data(self) -> np.ndarray:  # type: ignore[override]
        _spelt_out.append(weakref.ref(self))
        if len(_spelt_out) > _MOST_SPELT_OUT and (earlier := _spelt_out.popleft()()):
            vars(earlier).pop("data", None)
        indices = np.indices(self._shape, self.array_type, sparse=True)
        terms = (index * step for index, step in zip(indices, self.steps, strict=True))
        return np.asarray(functools.reduce(operator.add, terms, self.start))

    def within(self, array: np.ndarray) -> np.ndarray:
        """The elements of `array` at these offsets, not copied."""
        strides = [step * array.itemsize for step in self.steps]
        return np.ndarray(self._shape, array.dtype, array, self.start * array.itemsize, strides)


def _form(value: Value) -> Form | None:
    if type(value) is Lattice:
        return value.start, value.steps
    if value.marks or value.fill or value.data.dtype.kind != "i":
        return None
    line = compact(value.data)
    if line.size == 1:
        return line.item(), (0,) * line.ndim
    if line.size != max(line.shape):
        return None
    lanes = line.ravel().astype(np.int64, copy=False)
    step = lanes.item(1) - lanes.item(0)
    if np.count_nonzero(lanes[1:] - lanes[:-1] != step):
        return None
    return lanes.item(0), tuple(step if size > 1 else 0 for size in line.shape)


def summed(left: Value, right: Value) -> Lattice | None:
    """None unless both are evenly spaced, and nothing wraps."""
    if type(left) is Lattice:
        shape, array_type = left.shape, left.array_type
    elif left.data.ndim > 1 and left.data.size >= _WORTH_IT:
        shape, array_type = left.data.shape, left.data.dtype
    else:
        return None
    if not (first := _form(left)) or right.shape != shape or not (second := _form(right)):
        return None
    form = first[0] + second[0], tuple(map(operator.add, first[1], second[1]))
    return of(form, shape, left, array_type)


def of(form: Form, shape: tuple[int, ...], like: Value, array_type: Any) -> Lattice | None:
    lattice = Lattice(form, shape, like.dtype, array_type)
    lattice.home = like.home
    # With room for any one term of the sum, too.
    fits = max(lattice.magnitude(), *map(abs, form[1])) < 1 << 8 * array_type.itemsize - 2
    return lattice if fits else None
