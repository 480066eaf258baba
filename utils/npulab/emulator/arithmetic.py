"""The builder's elementwise half: Triton's own table of operations, over `Value`s."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
import triton.language as tl
from triton._C.libtriton import ir
from triton.runtime.interpreter import InterpreterBuilder

from npulab.emulator import lattices, libdevice
from npulab.emulator.hazards import COUNT, INEXACT, WRAPPED, cause_here
from npulab.emulator.values import (
    ARRAY_TYPES,
    Value,
    compact,
    converted,
    marks_through,
    merged_marks,
    rounded,
    shared_fill,
    widened,
)

_BOOL, _INT32, _FP16 = np.dtype(bool), np.dtype(np.int32), np.dtype(np.float16)
# Up to this size NumPy's own fp16 arithmetic beats going through float32.
_SHORT_TILE = 4096
_EXACT_IN_FLOAT32 = 2**24


def _constant(dtype: Any) -> Callable[[Any, Any], Value]:
    return lambda builder, number: Value.scalar(number, dtype)


def _binary(operation: Any) -> Callable[..., Value]:
    return lambda builder, left, right: builder.binary_op(left, right, operation)


def _unary(operation: Any) -> Callable[..., Value]:
    return lambda builder, operand: builder.unary_op(operand, operation)


def _integer(operation: Any, grow: Callable[[int, int], int]) -> Callable[..., Value]:
    """An operation that can wrap. `grow` bounds its result, given bounds on its operands."""

    def create(builder: Any, left: Value, right: Value) -> Value:
        if left.data.dtype is _BOOL:
            return builder.binary_op(left, right, lambda a, b: operation(a * 1, b * 1) % 2 == 1)
        result: Value = builder.binary_op(left, right, operation)
        if left.data.dtype is _INT32:
            bound = grow(left.magnitude(), right.magnitude())
            if bound < 2**31:
                result.bound = bound
            else:
                exact = operation(left.data.astype(np.int64), right.data)
                # Only a constant that did not fit can have so large a bound.
                cut_short = max(left.magnitude(), right.magnitude()) > 2**31
                result.mark(cause_here(WRAPPED), (exact != result.data) | cut_short)
        return result

    return create


def _both_whole(left: Value, right: Value) -> Value | None:
    """A mask of rows and one of columns that hide nothing, as in all but a grid's last tiles."""
    for side in (left, right):
        if side.marks or side.fill or side.data.dtype is not _BOOL or 0 not in side.data.strides:
            return None
        if np.count_nonzero(lanes := compact(side.data)) < lanes.size:
            return None
    return Value(left.data, left.dtype) if left.shape == right.shape else None


def _bitwise(operation: Any, deciding: bool | None = None) -> Callable[..., Value]:
    """A boolean operand that is sound and `deciding` settles the lane, whatever the other is."""

    def create(builder: Any, left: Value, right: Value) -> Value:
        if deciding is False and (whole := _both_whole(left, right)):
            return whole
        result: Value = builder.binary_op(left, right, operation)
        if result.marks and result.data.dtype is not _BOOL:
            # Code that goes on to pick bits, such as a hash, wraps on purpose.
            result.marks = {c: lanes for c, lanes in result.marks.items() if c.rule != WRAPPED}
        elif result.marks and deciding is not None:
            open_left, open_right = left.data != deciding, right.data != deciding
            result.marks = marks_through(
                lambda a, b: (a & b) | (a & open_right) | (b & open_left), left, right
            )
        return result

    return create


def _shift_right(kind: str) -> Callable[..., np.ndarray]:
    def shift(left: np.ndarray, right: np.ndarray) -> np.ndarray:
        seen_as = f"{kind}{left.itemsize}"
        return (left.view(seen_as) >> right.view(seen_as)).view(left.dtype)

    return shift


def _high_product(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    unsigned, wide = f"u{left.itemsize}", np.uint64 if left.itemsize < 8 else object
    product = left.view(unsigned).astype(wide) * right.view(unsigned).astype(wide)
    return (product >> 8 * left.itemsize).astype(unsigned).view(left.dtype)


_add = _integer(np.add, operator.add)


class Arithmetic(InterpreterBuilder):
    """The inherited operations all end in `binary_op`, `unary_op` or `cast_impl`."""

    get_int1, get_bf16 = _constant(tl.int1), _constant(tl.bfloat16)
    get_fp16, get_fp32, get_fp64 = map(_constant, (tl.float16, tl.float32, tl.float64))
    get_int8, get_int16, get_int32 = map(_constant, (tl.int8, tl.int16, tl.int32))
    get_uint8, get_uint16, get_uint32 = map(_constant, (tl.uint8, tl.uint16, tl.uint32))
    get_int64, get_uint64 = _constant(tl.int64), _constant(tl.uint64)

    def get_int1_ty(self) -> Any:
        return tl.int1

    def get_null_value(self, dtype: Any) -> Value:
        return Value.scalar(0, dtype)

    def get_all_ones_value(self, dtype: Any) -> Value:
        return Value(~Value.scalar(0, dtype).data, dtype)

    def binary_op(self, left: Value, right: Value, operation: Any) -> Value:
        if left.data.dtype is _FP16 and left.data.size > _SHORT_TILE:
            data = operation(widened(left.data), widened(right.data))
            data = data if data.dtype is _BOOL else converted(data, _FP16)
        else:
            data = operation(left.data, right.data)
        marks = merged_marks((left, right)) if left.marks or right.marks else None
        result = Value(data, tl.int1 if data.dtype is _BOOL else left.dtype, marks)
        if left.fill or right.fill:
            result.fill = shared_fill(left, right)
        if marks and data.dtype is _BOOL and not (left.data.any() and right.data.any()):
            # Compared with 0, a sum of booleans means "any", and is right.
            result.marks = {cause: lanes for cause, lanes in marks.items() if cause.rule != COUNT}
        return result

    def unary_op(self, operand: Value, operation: Any) -> Value:
        data = converted(operation(widened(operand.data)), operand.data.dtype)
        result = Value(data, operand.dtype, operand.marks)
        result.fill = operand.fill
        return result

    def elementwise(self, operation: Any, dtype: Any, *operands: Value) -> Value:
        data = operation(*(widened(operand.data) for operand in operands))
        return Value(converted(data, ARRAY_TYPES[dtype.name]), dtype, merged_marks(operands))

    def create_add(self, left: Value, right: Value) -> Value:
        return lattices.summed(left, right) or _add(self, left, right)

    create_sub = _integer(np.subtract, operator.add)
    create_mul = _integer(np.multiply, operator.mul)
    create_and = _bitwise(np.bitwise_and, deciding=False)
    create_or = _bitwise(np.bitwise_or, deciding=True)
    create_xor = _bitwise(np.bitwise_xor)
    create_lshr = _bitwise(_shift_right("u"))
    create_ashr = _bitwise(_shift_right("i"))
    create_shl = _integer(np.left_shift, lambda value, places: value << min(places, 32))
    create_umulhi = _binary(_high_product)
    create_minnumf, create_maxnumf = _binary(np.fmin), _binary(np.fmax)
    # The float `%` of triton-ascend, whose sign is the divisor's as in torch.
    create_mod = _binary(np.remainder)
    create_frem = _binary(np.fmod)
    create_fabs, create_tanh = _unary(np.abs), _unary(np.tanh)
    create_erf = _unary(libdevice.erf)
    create_rsqrt = _unary(lambda x: 1 / np.sqrt(x))

    def create_idiv(self, left: Value, right: Value) -> Value:
        result = self.binary_op(left, right, lambda a, b: (a - np.fmod(a, b)) // b)
        if left.data.dtype is _INT32:
            result.bound = left.magnitude()
            if left.data.size > 1 and result.bound > _EXACT_IN_FLOAT32:
                compiled = np.trunc(left.data.astype(np.float32) / right.data.astype(np.float32))
                result.mark(cause_here(INEXACT), (compiled != result.data) & (right.data != 0))
        return result

    def create_fma(self, x: Value, y: Value, z: Value) -> Value:
        return self.elementwise(lambda a, b, c: a * b + c, z.dtype, x, y, z)

    def create_clampf(self, x: Value, low: Value, high: Value, nans: Any) -> Value:
        keep = nans == ir.PROPAGATE_NAN.ALL
        larger, smaller = (np.maximum, np.minimum) if keep else (np.fmax, np.fmin)
        return self.elementwise(lambda a, b, c: smaller(larger(a, b), c), x.dtype, x, low, high)

    def create_extern_elementwise(
        self, library: str, path: str, symbol: str, operands: list[Value], dtype: Any, pure: bool
    ) -> Value:
        return self.elementwise(libdevice.function(symbol), dtype.scalar, *operands)

    def cast_impl(self, source: Value, dtype: Any) -> Value:
        dtype = dtype.scalar
        array_type = ARRAY_TYPES[dtype.name]
        result = Value(rounded(converted(source.data, array_type), dtype), dtype, source.marks)
        result.fill = source.fill
        if array_type.kind in "iu":
            result.before_cast = source.data
        return result

    def create_fp_to_fp(self, source: Value, dtype: Any, rounding: Any) -> Value:
        result = self.cast_impl(source, dtype)
        if rounding == ir.ROUNDING_MODE.RTZ:
            grew = np.abs(result.data.astype(source.data.dtype)) > np.abs(source.data)
            bits = result.data.view(f"u{result.data.itemsize}")
            bits[grew] -= 1 << 8 * bits.itemsize - result.dtype.primitive_bitwidth
        return result

    def create_annotation(self, value: Value, name: str, setting: Any) -> None:
        """Of all compile hints, only a cast's overflow mode changes values."""
        if (name, setting) == ("overflow_mode", "saturate") and value.before_cast is not None:
            limits, source = np.iinfo(value.data.dtype), widened(value.before_cast)
            low, high = (np.array(end, limits.dtype) for end in (limits.min, limits.max))
            value.data = np.where(source >= limits.max, high, value.data)
            value.data = np.where(source <= limits.min, low, value.data)

    def get_unit_attr(self, setting: Any = None) -> Any:
        return setting

    get_bool_attr = get_int32_attr = get_str_attr = get_i64_array_attr = get_unit_attr
