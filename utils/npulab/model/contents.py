"""The data in UB, computed only for programs whose control flow depends on it."""

import functools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from npulab.model.memrefs import View
from npulab.model.scalars import bits_of
from npulab.model.tensors import Tensors, numpy_type

# In operations of the scalar unit, each about a microsecond of ours.
MOST_WORK = 200_000
_WORK_PER_CALL = 20
_UB_BYTES = 256 * 1024

_UNARY: dict[str, Callable[..., Any]] = {
    "copy": np.asarray,
    "broadcast": np.asarray,
    "vabs": np.abs,
    "vnot": np.invert,
    "vrelu": lambda x: np.maximum(x, 0),
    "vexp": np.exp,
    "vln": np.log,
    "vsqrt": np.sqrt,
}
_BINARY: dict[str, Any] = {
    **dict.fromkeys(("vadd", "vadds", "sum"), np.add),
    **dict.fromkeys(("vmul", "vmuls", "prod"), np.multiply),
    **dict.fromkeys(("vmax", "vmaxs", "max"), np.maximum),
    **dict.fromkeys(("vmin", "vmins", "min"), np.minimum),
    **dict.fromkeys(("vand", "andi"), np.bitwise_and),
    **dict.fromkeys(("vor", "ori"), np.bitwise_or),
    **dict.fromkeys(("vxor", "xori"), np.bitwise_xor),
    "vsub": np.subtract,
    "vdiv": np.divide,
    "vshls": np.left_shift,
    "vshrs": np.right_shift,
    "eq": np.equal,
    "ne": np.not_equal,
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
}
# By the number of the cast's mode.
_ROUNDING: dict[int, Callable[..., Any]] = {2: np.floor, 3: np.ceil, 4: np.trunc}


class TooMuchData(Exception):
    """Following the data would take too long."""


class Contents:
    def __init__(self, tensors: Tensors, traces: int) -> None:
        """`traces` is how many times a core will start afresh."""
        self._tensors, self._traces, self._started = tensors, traces, 0
        self._bytes = np.zeros(_UB_BYTES, np.uint8)
        self._known = np.zeros(_UB_BYTES, np.bool_)
        # Masks take a bit an element on the chip; here they take a byte, in a space of their own.
        self._bits = np.zeros(8 * _UB_BYTES, np.uint8)
        self._known_bits = np.zeros(8 * _UB_BYTES, np.bool_)
        self._work = 0

    def spend(self, work: int) -> None:
        self._work += work
        if self._work > MOST_WORK:
            raise TooMuchData

    def clear(self) -> None:
        """Memory that a block has not written holds anything, which is as good as zeros."""
        self._started += 1
        if self._work * self._traces > MOST_WORK * self._started:
            raise TooMuchData
        self.spend(2 * _WORK_PER_CALL)
        self._known[:] = self._known_bits[:] = True

    def _arrays(self, view: View) -> tuple[np.ndarray | None, np.ndarray] | None:
        """A view's values, if numpy has their type, and whether each is known."""
        if view.space != "ub" or view.base is None or view.offset is None:
            return None
        kind = np.dtype(np.bool_) if view.dtype == "i1" else numpy_type(view.dtype)
        width = max(1, bits_of(view.dtype) // 8)
        memory, known, start = self._bytes, self._known, view.start
        if view.dtype == "i1":
            memory, known, start = self._bits, self._known_bits, 8 * view.base + view.offset
        strides = [stride * width for stride in view.strides]
        try:
            flags = np.ndarray((*view.sizes, width), np.bool_, known, start or 0, [*strides, 1])
            return kind and np.ndarray(view.sizes, kind, memory, start or 0, strides), flags
        except (TypeError, ValueError):
            return None

    def values(self, operand: Any) -> Any:
        if not isinstance(operand, View):
            return operand
        if operand.space == "gm":
            return self._tensors.values(operand)
        arrays = self._arrays(operand)
        return arrays[0] if arrays and arrays[1].all() else None

    def _lanes(self, operand: Any) -> tuple[Any, Any]:
        """The values, with anything in place of those that are unknown, and which are known."""
        if isinstance(operand, View) and operand.space != "gm":
            values, known = self._arrays(operand) or (None, None)
            return (0, False) if values is None or known is None else (values, known.all(-1))
        values = self.values(operand)
        return (0, False) if values is None else (values, True)

    def store(self, view: View, values: Any, known: Any = True) -> None:
        if arrays := self._arrays(view):
            target, flags = arrays
            if target is None or values is None:
                flags[...] = False
            else:
                flags[...] = np.asarray(known)[..., None]
                target[...] = np.asarray(values).astype(target.dtype)

    def call(self, callee: str, operands: Sequence[Any]) -> None:
        views = [operand for operand in operands if isinstance(operand, View)]
        self.spend(_WORK_PER_CALL + max((view.elements for view in views), default=0) // 256)
        found = _meaning(callee, operands)
        if found is None:
            for view in [] if callee.startswith(("store", "print", "assert")) else views[1:]:
                self.store(view, None)
            return
        function, count = found
        lanes = [self._lanes(operand) for operand in operands[:count]]
        inputs, known = [values for values, _known in lanes], [known for _values, known in lanes]
        try:
            with np.errstate(all="ignore"):
                self.store(operands[count], function(*inputs), _known(function, inputs, known))
        except (TypeError, ValueError, OverflowError):
            self.store(operands[count], None)


def _known(function: Callable[..., Any], inputs: list[Any], known: list[Any]) -> Any:
    """Which lanes of a result are known. A lane that a mask turns off may hold anything."""
    if function is np.where:
        return known[0] & np.where(inputs[0], known[1], known[2])
    if function is np.bitwise_and:
        off = [sure & np.equal(values, 0) for values, sure in zip(inputs, known, strict=True)]
        return known[0] & known[1] | off[0] | off[1]
    if function is np.asarray or isinstance(function, np.ufunc):
        return functools.reduce(np.logical_and, known)
    return all(map(np.all, known))


def _meaning(callee: str, operands: Sequence[Any]) -> tuple[Callable[..., Any], int] | None:
    """A call's function, and how many operands it takes. The next operand is its result."""
    first, second, *_rest = [*callee.removeprefix("enablevc_").split("_"), ""]
    if first == "load":
        return np.asarray, 1
    if first in _UNARY:
        return _UNARY[first], 1
    if first in _BINARY or first in ("vcmp", "vcmps"):
        return _BINARY.get(first) or _BINARY[second], 2
    if first == "vsel":
        return np.where, 3
    if first == "vcast":
        rounds = "f" in operands[0].dtype and "i" in operands[1].dtype
        return _ROUNDING.get(operands[-1], np.rint) if rounds else np.asarray, 1
    if first == "arange":
        view, start, *steps = operands
        return lambda: start + sum(map(np.multiply, np.indices(view.sizes), steps)), 0
    if first == "reduce" and second in _BINARY and "with_index" not in callee:
        axis = 0 if re.search(r"_ra(_|0)", callee) else -1
        return lambda source: _BINARY[second].reduce(source, axis, keepdims=True), 1
    if first in ("cumsum", "cumprod"):
        return lambda source: getattr(np, first)(source, -2), 1
    return None
