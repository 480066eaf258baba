"""The builder's operations on whole tiles: shapes, slices, products, reductions and scans."""

from typing import Any

import numpy as np
import triton.language as tl

from npulab.emulator import reductions, threads
from npulab.emulator.arithmetic import Arithmetic
from npulab.emulator.hazards import PAST_TILE, cause_here
from npulab.emulator.memory import Memory, addresses, element_type
from npulab.emulator.values import (
    Value,
    broadcast,
    converted,
    marks_through,
    rounded,
    splat,
    widened,
)
from npulab.errors import KernelError
from npulab.language import _


def _numbers(items: Any) -> list[int]:
    return [int(item.data.item() if type(item) is Value else item.__index__()) for item in items]


def _outside_tile(index: object, shape: tuple[int, ...]) -> KernelError:
    return KernelError(
        _("Index {index} lies outside a tile of shape {shape}.", index=index, shape=shape),
        _("Keep each index, and each offset plus its size, within the tile."),
        fault="out-of-bounds",
    )


def _window(tile: Value, offsets: Any, sizes: Any, strides: Any) -> tuple[slice, ...]:
    window = []
    axes = zip(_numbers(offsets), _numbers(sizes), _numbers(strides), tile.data.shape, strict=True)
    for first, size, stride, limit in axes:
        last = first + stride * (size - 1)
        if first < 0 or last >= limit:
            raise _outside_tile(first if first < 0 else last, tile.data.shape)
        window.append(slice(first, last + 1, stride or 1))
    return tuple(window)


def _extended(tile: Value, offsets: Any, sizes: Any, strides: Any) -> Value:
    """Kernels cut a ragged last slice from a tile, and mask what lies past its end."""
    axes = zip(_numbers(offsets), _numbers(sizes), _numbers(strides), tile.data.shape, strict=True)
    widths = [
        (0, max(first + stride * (size - 1) + 1 - limit, 0) if first < limit else 0)
        for first, size, stride, limit in axes
    ]
    if not np.any(widths):
        return tile
    longer = tile.rearranged(np.pad, widths)
    longer.mark(cause_here(PAST_TILE), ~np.pad(np.ones(tile.data.shape, bool), widths))
    return longer


def _assembled(move: Any, left: Value, right: Value) -> Value:
    """A tile made of elements of two others."""
    if left.home is right.home:
        result = Value(move(left.data, right.data), left.dtype)
        result.home = left.home
    else:
        item_bytes = element_type(left).itemsize
        result = Value(move(addresses(left), addresses(right)) // item_bytes, left.dtype)
    if left.marks or right.marks:
        result.marks = marks_through(move, left, right)
    return result


class Tiles(Arithmetic):
    call_combiner: reductions.Caller
    pending: reductions.Pending
    memory: Memory

    def create_make_range(self, start: int, stop: int) -> Value:
        return Value(np.arange(*_numbers([start, stop]), dtype=np.int32), tl.int32)

    def create_splat(self, scalar: Value, shape: Any) -> Value:
        if scalar.bound is None and scalar.dtype is tl.int32:
            scalar.bound = abs(scalar.data.item())
        return scalar.rearranged(splat, shape)

    def create_broadcast(self, tile: Value, shape: Any) -> Value:
        return tile.rearranged(broadcast, shape)

    def create_expand_dims(self, tile: Value, axis: int) -> Value:
        shape = tile.data.shape
        return tile.rearranged(np.ndarray.reshape, (*shape[:axis], 1, *shape[axis:]))

    def create_reshape(self, tile: Value, shape: Any, can_reorder: bool) -> Value:
        return tile.rearranged(np.ndarray.reshape, _numbers(shape))

    def create_trans(self, tile: Value, order: Any) -> Value:
        return tile.rearranged(np.ndarray.transpose, _numbers(order))

    def create_flip(self, tile: Value, axis: int) -> Value:
        return tile.rearranged(np.flip, axis)

    def create_split(self, tile: Value) -> tuple[Value, ...]:
        return tuple(tile.rearranged(np.take, side, -1) for side in (0, 1))

    def create_cat(self, left: Value, right: Value) -> Value:
        return _assembled(lambda *halves: np.concatenate(halves), left, right)

    def create_join(self, left: Value, right: Value) -> Value:
        return _assembled(lambda *halves: np.stack(halves, -1), left, right)

    def create_select(self, condition: Value, left: Value, right: Value) -> Value:
        result = _assembled(lambda a, b: np.where(condition.data, a, b), left, right)
        result.data = rounded(result.data, result.dtype)
        for cause, lanes in (condition.marks or {}).items():
            result.mark(cause, lanes)
        return result

    def create_extract_slice(self, tile: Value, offsets: Any, sizes: Any, strides: Any) -> Value:
        tile = _extended(tile, offsets, sizes, strides)
        try:
            part = tile.rearranged(np.ndarray.__getitem__, _window(tile, offsets, sizes, strides))
        except KernelError as error:
            self.memory.stray(error)
            return tile.rearranged(lambda lanes: np.zeros(_numbers(sizes), lanes.dtype))
        # A stride of 0 repeats one element.
        return self.create_broadcast(part, _numbers(sizes)) if 0 in _numbers(strides) else part

    def create_insert_slice(self, tile: Value, part: Value, *window: Any) -> Value:
        def insert(whole: np.ndarray, piece: np.ndarray) -> np.ndarray:
            whole = whole.copy()
            whole[_window(tile, *window)] = piece
            return whole

        try:
            return _assembled(insert, tile, part)
        except KernelError as error:
            self.memory.stray(error)
            return tile

    def create_extract_scalar(self, tile: Value, index: list[Value]) -> Value:
        ones = [1] * len(index)
        return self.create_reshape(self.create_extract_slice(tile, index, ones, ones), [1], False)

    def create_gather(self, tile: Value, index: Value, axis: int) -> Value:
        outside = (index.data < 0) | (index.data >= tile.data.shape[axis])
        if outside.any():
            self.memory.stray(_outside_tile(int(index.data[outside][0]), tile.data.shape))
        result = tile.rearranged(np.take_along_axis, np.where(outside, 0, index.data), axis)
        result.data[outside] = 0
        for cause, lanes in (index.marks or {}).items():
            result.mark(cause, lanes)
        return result

    def create_sort(self, tile: Value, axis: int, descending: bool) -> Value:
        data = np.sort(widened(tile.data), axis).astype(tile.data.dtype)
        marks = marks_through(
            lambda lanes: np.broadcast_to(lanes.any(axis, keepdims=True), data.shape), tile
        )
        return Value(np.flip(data, axis) if descending else data, tile.dtype, marks)

    def create_histogram(self, tile: Value, bins: int) -> Value:
        counted = tile.data[(tile.data >= 0) & (tile.data < bins)].astype(np.int64)
        marks = marks_through(lambda lanes: np.full(bins, lanes.any()), tile)
        return Value(np.bincount(counted, minlength=bins).astype(np.int32), tl.int32, marks)

    def create_dot(self, left: Value, right: Value, total: Value, *precision: Any) -> Value:
        if total.dtype.is_int():
            # Exact for int8, and BLAS is far quicker than NumPy's integer product.
            product = threads.product(*(x.data.astype(float) for x in (left, right))).astype(int)
        else:
            product = threads.product(
                rounded(left.data, left.dtype), rounded(right.data, right.dtype)
            )
        marks = (left.marks or right.marks or total.marks) and marks_through(
            lambda a, b, c: a.any(-1, keepdims=True) | b.any(-2, keepdims=True) | c,
            *(left, right, total),
        )
        product += widened(total.data)
        return Value(converted(product, total.data.dtype), total.dtype, marks)

    def create_dot_scaled(self, *args: Any) -> Value:
        """Each scale is a power of two, shared by a run of elements along the inner axis."""
        left, left_scale, _left_format, right, right_scale, _right_format, total = args

        def scaled(data: np.ndarray, scale: Value | None) -> np.ndarray:
            if scale is None:
                return data
            runs = data.shape[-1] // scale.data.shape[-1]
            factors = np.exp2(scale.data.astype(np.float32)).astype(data.dtype)
            return data * factors.repeat(runs, -1)

        rows = scaled(left.data, left_scale)
        columns = scaled(right.data.swapaxes(-1, -2), right_scale).swapaxes(-1, -2)
        return self.create_dot(
            Value(rows, left.dtype, left.marks), Value(columns, right.dtype, right.marks), total
        )

    def reduce(self, inputs: list[Value], combiner: Any, axis: int) -> tuple[Value, ...]:
        return reductions.reduce(self.call_combiner, inputs, combiner, axis)

    def scan(self, inputs: list[Value], combiner: Any, axis: int, reverse: Any) -> Any:
        return reductions.scan(self.call_combiner, inputs, combiner, axis, bool(reverse))

    # Triton opens a reduction, builds a block, and only then names the combiner.

    def create_reduce(self, inputs: list[Value], axis: int) -> reductions.Pending:
        self.pending = reductions.Pending("reduce", inputs, axis)
        return self.pending

    def create_scan(self, inputs: list[Value], axis: int, reverse: Any) -> reductions.Pending:
        self.pending = reductions.Pending("scan", inputs, axis, reverse)
        return self.pending

    def create_block_with_parent(self, region: reductions.Pending, types: Any) -> Any:
        return region

    def get_insertion_point(self, *ignored: Any) -> None:
        return None

    restore_insertion_point = create_reduce_ret = create_scan_ret = get_insertion_point
