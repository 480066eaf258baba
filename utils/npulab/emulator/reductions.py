"""Reductions and scans: NumPy's for Triton's own combiners, log n calls of any other."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
import triton.language as tl

from npulab.emulator.hazards import COUNT, WRAPPED, cause_here
from npulab.emulator.rewrite import is_tritons
from npulab.emulator.unsupported import RuleBroken
from npulab.emulator.values import ARRAY_TYPES, Marks, Value, marks_through, widened

# Calls a jit function on tensors.
Caller = Callable[[Any, list[Any]], Any]
_UFUNCS = {
    "_sum_combine": np.add,
    "_prod_combine": np.multiply,
    "_xor_combine": np.bitwise_xor,
    "_elementwise_max": np.fmax,
    "_elementwise_max_default": np.fmax,
    "_elementwise_max_propagate_nan": np.maximum,
    "_elementwise_min": np.fmin,
}
# A share of a sum that is lost in its rounding.
_NEGLIGIBLE = 1e-7
_SEARCHES = {
    "_argmax_combine_tie_break_left": np.argmax,
    "_argmin_combine_tie_break_left": np.argmin,
}


class BranchOnTile(RuleBroken):
    """An `if` met a tile. In a combiner this only means that it wants one element at a time."""


class Pending:
    """Plays the operation, region and block that Triton builds before it names the combiner."""

    def __init__(self, method: str, inputs: list[Value], *settings: Any) -> None:
        self._method, self._inputs, self._settings = method, inputs, settings
        self._results: tuple[Value, ...] = ()

    def combine(self, builder: Any, combiner: Any) -> None:
        self._results = getattr(builder, self._method)(self._inputs, combiner, *self._settings)

    def get_result(self, index: int) -> Value:
        return self._results[index]

    def get_region(self, index: int) -> Pending:
        return self

    def arg(self, index: int) -> None:
        return None

    def verify(self) -> bool:
        return True


def reduce(call: Caller, inputs: list[Value], combiner: Any, axis: int) -> tuple[Value, ...]:
    name, first = _standard_name(combiner), inputs[0].data
    if name in _UFUNCS:
        wide = _wide(first)
        results = [_UFUNCS[name].reduce(wide, axis, wide.dtype, keepdims=True)]
    elif name in _SEARCHES and not (first != first).any():
        best = _SEARCHES[name](widened(first), axis, keepdims=True)
        results = [np.take_along_axis(value.data, best, axis) for value in inputs]
    else:
        results = [np.moveaxis(value.data, axis, 0) for value in inputs]
        while (count := len(results[0])) > 1:
            even = count - count % 2
            left, right = ([data[side:even:2] for data in results] for side in (0, 1))
            pairs = _combine(call, combiner, inputs, left, right)
            results = [np.concatenate([a, b[even:]]) for a, b in zip(pairs, results, strict=True)]
    shape = first.shape[:axis] + first.shape[axis + 1 :] or (1,)
    marks = marks_through(lambda *lanes: np.any(lanes, (0, axis + 1)).reshape(shape), *inputs)
    values = _narrowed([data.reshape(shape) for data in results], inputs, marks)
    if name == "_sum_combine" and first.dtype.kind in "bi" and first.itemsize < 4:
        values[0].mark(cause_here(COUNT), first.sum(axis).reshape(shape) != values[0].data)
    elif inputs[0].fill and name:
        cause, lanes = inputs[0].fill
        for value in values:
            value.mark(cause, _swayed(name, widened(first), lanes, axis).reshape(shape))
    return values


def _swayed(name: str, data: np.ndarray, fill: np.ndarray, axis: int) -> np.ndarray:
    """Where a row has real lanes, and would reduce to something else without its fill."""
    if "max" in name or "min" in name:
        data = data.astype(np.float64) * (1 if "max" in name else -1)
        best = [data.max(axis, where=lanes, initial=-np.inf) for lanes in (fill, ~fill)]
        # A real -inf that loses to the fill is a mask of the learner's own.
        swayed = (best[0] > best[1]) & np.isfinite(best[1])
    else:
        weight = np.abs(data.astype(np.float64) - (name == "_prod_combine"))
        swayed = weight.sum(axis, where=fill) > _NEGLIGIBLE * weight.sum(axis, where=~fill)
    return np.asarray(swayed & ~fill.all(axis))


def scan(
    call: Caller, inputs: list[Value], combiner: Any, axis: int, reverse: bool
) -> tuple[Value, ...]:
    order = slice(None, None, -1 if reverse else 1)

    def forward(data: np.ndarray) -> np.ndarray:
        return np.moveaxis(data, axis, 0)[order]

    def back(data: np.ndarray) -> np.ndarray:
        return np.moveaxis(data[order], 0, axis)

    results = [forward(value.data) for value in inputs]
    if (name := _standard_name(combiner)) in _UFUNCS:
        wide = _wide(results[0])
        results = [_UFUNCS[name].accumulate(wide, 0, wide.dtype)]
    else:
        for step in (2**i for i in range((len(results[0]) - 1).bit_length())):
            left, right = [data[:-step] for data in results], [data[step:] for data in results]
            pairs = _combine(call, combiner, inputs, left, right)
            results = [np.concatenate([a[:step], b]) for a, b in zip(results, pairs, strict=True)]
    marks = marks_through(
        lambda *lanes: back(np.logical_or.accumulate(forward(np.any(lanes, 0)))), *inputs
    )
    return _narrowed([back(data) for data in results], inputs, marks)


def _wide(data: np.ndarray) -> np.ndarray:
    """int32 is summed in int64, to see whether it wraps."""
    return data.astype(np.int64) if data.dtype == np.int32 else widened(data)


def _narrowed(results: list[Any], inputs: list[Value], marks: Marks | None) -> tuple[Value, ...]:
    values = []
    for data, like in zip(results, inputs, strict=True):
        values.append(value := Value(data.astype(like.data.dtype, copy=False), like.dtype, marks))
        if data.dtype == np.int64 != like.data.dtype:
            value.mark(cause_here(WRAPPED), data != value.data)
    return tuple(values)


def _standard_name(combiner: Any) -> str | None:
    return combiner.__name__ if is_tritons(combiner.fn) else None


def _combine(
    call: Caller, combiner: Any, inputs: list[Value], left: list[Any], right: list[Any]
) -> list[np.ndarray]:
    dtypes = [value.dtype for value in inputs]

    def apply(arrays: list[np.ndarray]) -> list[np.ndarray]:
        size = arrays[0].size
        tensors = [
            tl.tensor(Value(data, dtype), tl.block_type(dtype, [size]) if size > 1 else dtype)
            for data, dtype in zip(arrays, dtypes * 2, strict=True)
        ]
        results = call(combiner, tensors)
        return [
            np.broadcast_to(result.handle.data, size).astype(ARRAY_TYPES[dtype.name])
            for result, dtype in zip(
                results if isinstance(results, tuple) else (results,), dtypes, strict=True
            )
        ]

    flat = [data.flatten() for data in (*left, *right)]
    try:
        combined = apply(flat)
    except BranchOnTile:
        singly = [apply([data[i : i + 1] for data in flat]) for i in range(flat[0].size)]
        combined = [np.concatenate(parts) for parts in zip(*singly, strict=True)]
    return [data.reshape(left[0].shape) for data in combined]
