"""The builder that Triton's language functions talk to. This part has pointers and programs."""

import dataclasses
import functools
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np
import triton.language as tl
from triton._C.libtriton import ir
from triton.runtime.interpreter import InterpreterOptions

from npulab.emulator import lattices
from npulab.emulator.hazards import INEXACT, SPILL, Hazards, cause_here
from npulab.emulator.memory import Memory, addresses, element_type
from npulab.emulator.races import program_id
from npulab.emulator.tiles import Tiles
from npulab.emulator.unsupported import not_emulated
from npulab.emulator.values import STORED_TYPES, Value, from_stored, merged_marks, to_stored
from npulab.errors import KernelError
from npulab.language import _

_OPTIONS = InterpreterOptions(
    debug=True,
    sanitize_overflow=False,
    default_dot_input_precision="ieee",
    allowed_dot_input_precisions=("ieee", "hf32"),
)
_ATOMICS: dict[str, Any] = {
    "ADD": np.add,
    "FADD": np.add,
    "MIN": np.minimum,
    "UMIN": np.minimum,
    "MAX": np.maximum,
    "UMAX": np.maximum,
    "AND": np.bitwise_and,
    "OR": np.bitwise_or,
    "XOR": np.bitwise_xor,
    "XCHG": lambda old, new: new,
}


@functools.cache
def _keep_signedness() -> None:
    """MLIR's integers have no sign, NumPy's do. Other builders see no change."""
    to_ir = tl.dtype.to_ir

    def keeping_sign(dtype: Any, builder: Any) -> Any:
        converted = to_ir(dtype, builder)
        return dtype if getattr(builder, "options", None) is _OPTIONS else converted

    tl.dtype.to_ir = keeping_sign


def _pointer(offsets: np.ndarray, dtype: Any, home: Any, marks: Any) -> Value:
    pointer = Value(offsets, dtype, marks)
    pointer.home = home
    return pointer


@dataclass(frozen=True, eq=False)
class Window:
    """A block pointer or a tensor descriptor."""

    base: Value
    shape: list[Value]
    strides: list[Value]
    offsets: list[Value]
    sizes: list[int]

    def _whole(self) -> Value | None:
        """Its pointers, if none is suspect."""
        starts, steps = ([v.data.item() for v in part] for part in (self.offsets, self.strides))
        if merged_marks([self.base, *self.strides, *self.offsets]):
            return None
        start = self.base.data.item() + sum(a * b for a, b in zip(starts, steps, strict=True))
        form = start, tuple(steps)
        return lattices.of(form, tuple(map(int, self.sizes)), self.base, self.base.data.dtype)

    def _overhanging(self) -> list[int]:
        edges = zip(self.offsets, self.sizes, self.shape, strict=True)
        return [
            axis
            for axis, (start, size, limit) in enumerate(edges)
            if not 0 <= start.data.item() <= limit.data.item() - size
        ]

    def _index(self, axis: int) -> np.ndarray:
        start = self.offsets[axis].data.item()
        index = np.arange(start, start + self.sizes[axis])
        return index.reshape(-1, *[1] * (len(self.sizes) - axis - 1))

    def _within(self, axes: list[int]) -> np.ndarray:
        """The lanes that lie within `shape` on these axes."""
        each = (((i := self._index(a)) >= 0) & (i < self.shape[a].data.item()) for a in axes)
        inside = functools.reduce(np.logical_and, each, np.True_)
        return np.broadcast_to(inside, tuple(map(int, self.sizes)))

    def spill(self, checked_axes: Any) -> tuple[np.ndarray, tuple[int, ...]] | None:
        """The lanes past `shape` that no check masks, and the axes that need one."""
        axes = self._overhanging()
        if not (unchecked := [axis for axis in axes if axis not in checked_axes]):
            return None
        lanes = ~self._within(unchecked) & self._within([a for a in axes if a in checked_axes])
        return (lanes, tuple(sorted({*axes, *map(int, checked_axes)}))) if lanes.any() else None

    def lanes(self, checked_axes: Any) -> tuple[Value, Value | None]:
        """Its pointers, and the mask of those within `shape` on the checked axes."""
        cut = [axis for axis in self._overhanging() if axis in checked_axes]
        if not cut and (whole := self._whole()):
            return whole, None
        offsets = self.base.data
        for axis, stride in enumerate(self.strides):
            offsets = offsets + self._index(axis) * stride.data.item()
        causes = merged_marks([self.base, *self.strides, *self.offsets])
        marks = causes and {c: np.broadcast_to(on, offsets.shape) for c, on in causes.items()}
        mask = Value(self._within(cut), tl.int1) if cut else None
        return _pointer(offsets, self.base.dtype, self.base.home, marks), mask


class Builder(Tiles):
    def __init__(self, grid: tuple[int, int, int]) -> None:
        super().__init__()
        _keep_signedness()
        self.options = _OPTIONS
        self.codegen_fns["min_dot_size"] = lambda left, right: (1, 1, 1)
        self.grid_dim = grid
        self.hazards = Hazards()
        self.memory = Memory(grid, self.hazards)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("create_"):
            raise not_emulated(name.removeprefix("create_"))
        raise AttributeError(name)

    def start_program(self, number: int) -> None:
        self.grid_idx = self.memory.program = program_id(number, self.grid_dim)
        self.memory.writers.start_program(number)

    def create_get_program_id(self, axis: int) -> Value:
        return Value.scalar(self.grid_idx[axis], tl.int32)

    def create_get_num_programs(self, axis: int) -> Value:
        return Value.scalar(self.grid_dim[axis], tl.int32)

    def create_addptr(self, pointer: Value, offset: Value) -> Value:
        if lattice := lattices.summed(pointer, offset):
            return lattice
        marks = merged_marks((pointer, offset)) if pointer.marks or offset.marks else None
        # The compiler works out an address that involves a division in exact scalar code.
        marks = marks and {cause: on for cause, on in marks.items() if cause.rule != INEXACT}
        moved = pointer.data + offset.data.astype(np.int64, copy=False)
        return _pointer(moved, pointer.dtype, pointer.home, marks)

    def create_ptr_to_int(self, pointer: Value, dtype: Any) -> Value:
        data = addresses(pointer).astype(STORED_TYPES[dtype.scalar.name])
        return Value(data, dtype.scalar, pointer.marks)

    def create_int_to_ptr(self, address: Value, dtype: Any) -> Value:
        return self._from_bytes(address.data.astype(np.int64), address, dtype.scalar)

    def create_bitcast(self, source: Value, dtype: Any) -> Value:
        dtype = dtype.scalar
        if dtype.is_ptr():
            return self._from_bytes(source.data * element_type(source).itemsize, source, dtype)
        bits = to_stored(source.data, source.dtype).view(STORED_TYPES[dtype.name])
        return Value(from_stored(bits, dtype), dtype, source.marks)

    def _from_bytes(self, offsets: np.ndarray, source: Value, dtype: Any) -> Value:
        elements, spare = np.divmod(offsets, STORED_TYPES[dtype.element_ty.name].itemsize)
        if spare.any():
            raise not_emulated(_("A misaligned {dtype}", dtype=dtype))
        return _pointer(elements, dtype, source.home, source.marks)

    def create_load(self, pointer: Value, *hints: Any) -> Value:
        return self.memory.load(pointer, None, None)

    def create_masked_load(self, pointer: Value, mask: Value, other: Any, *hints: Any) -> Value:
        return self.memory.load(pointer, mask, other)

    def create_store(self, pointer: Value, value: Value, *hints: Any) -> None:
        self.memory.store(pointer, value, None)

    def create_masked_store(self, pointer: Value, value: Value, mask: Value, *hints: Any) -> None:
        self.memory.store(pointer, value, mask)

    def create_atomic_rmw(
        self, kind: Any, pointer: Value, value: Value, mask: Value, *order: Any
    ) -> Value:
        return self.memory.atomic(_ATOMICS[kind.name], pointer, mask, value)

    def create_atomic_cas(self, pointer: Value, expected: Value, new: Value, *order: Any) -> Value:
        self.memory.writers.synchronised = True
        return self.memory.atomic(
            lambda old, a, b: np.where(old == a, b, old), pointer, None, expected, new
        )

    def create_make_block_ptr(self, *args: Any) -> Window:
        base, shape, strides, offsets, sizes, _order = args
        return Window(base, shape, strides, offsets, sizes)

    def create_advance(self, window: Window, steps: list[Value]) -> Window:
        offsets = [self.create_add(*pair) for pair in zip(window.offsets, steps, strict=True)]
        return dataclasses.replace(window, offsets=offsets)

    def create_tensor_pointer_load(
        self, window: Window, checked_axes: Any, padding: Any, *hints: Any
    ) -> Value:
        pointer, mask = window.lanes(checked_axes)
        fill = np.nan if padding == ir.PADDING_OPTION.PAD_NAN else 0
        pointer.spill = spill = window.spill(checked_axes)
        result = self.memory.load(pointer, mask, Value.scalar(fill, pointer.dtype.element_ty))
        if spill:
            cause, known = cause_here(SPILL), self.hazards.axes_to_check
            known[cause] = tuple(sorted({*known.get(cause, ()), *spill[1]}))
            result.mark(cause, spill[0])
        return result

    def create_tensor_pointer_store(
        self, window: Window, value: Value, checked_axes: Any, *hints: Any
    ) -> None:
        pointer, mask = window.lanes(checked_axes)
        pointer.spill = spill = window.spill(checked_axes)
        self.memory.store(pointer, value, mask)
        if spill:
            self.hazards.spilled_store(spill[1])

    def create_make_tensor_descriptor(self, *args: Any) -> Window:
        base, shape, strides, sizes, _signed = args
        return Window(base, shape, strides, [], sizes)

    def create_descriptor_load(self, window: Window, offsets: list[Value], *hints: Any) -> Value:
        placed = dataclasses.replace(window, offsets=offsets)
        return self.create_tensor_pointer_load(placed, range(len(offsets)), None)

    def create_descriptor_store(self, window: Window, value: Value, offsets: list[Value]) -> None:
        placed = dataclasses.replace(window, offsets=offsets)
        self.create_tensor_pointer_store(placed, value, range(len(offsets)))

    def create_index_select_simd(self, base: Value, index: Value, axis: int, *args: Any) -> Value:
        """Rows `index` along `axis`; on the other axes a window, cut off at the tensor's edge."""
        shape, starts, _read_shape, sizes = args
        limits = [size.data.item() for size in shape]
        along = [
            index.data.astype(np.int64) if i == axis else start.data.item() + np.arange(size)
            for i, (start, size) in enumerate(zip(starts, sizes, strict=True))
        ]
        offsets, inside = np.zeros(1, np.int64), np.ones(1, bool)
        for i, (places, limit) in enumerate(zip(np.ix_(*along), limits, strict=True)):
            offsets = offsets * limit + places
            inside = inside & ((places < limit) | (i == axis))
        pointer = _pointer(base.data + offsets, base.dtype, base.home, None)
        return self.memory.load(pointer, Value(inside, tl.int1), Value.scalar(0, tl.int32))

    def create_custom_op_for_inter_core_sync(self, name: str, *args: Any) -> None:
        """A program's cube and vector parts already run in order here. Other programs do not."""
        if name == "sync_block_all" and self.grid_dim != (1, 1, 1):
            raise not_emulated("tl.sync_block_all")

    def create_inline_asm(self, *args: Any) -> None:
        raise not_emulated("tl.inline_asm_elementwise")

    def create_print(self, prefix: str, in_hex: Any, values: list[Value], signed: Any) -> None:
        label = f"{self.grid_idx}{prefix}"
        for value in values:
            stored = to_stored(value.data, value.dtype)
            bits = stored.view(f"u{stored.itemsize}")
            data, formatter = (bits, {"all": hex}) if in_hex else (value.data, None)
            print(label + np.array2string(data, threshold=sys.maxsize, formatter=formatter))  # type: ignore[arg-type]
        if not values:
            print(label)

    def create_assert(self, condition: Value, message: str = "tl.assume") -> None:
        if not condition.data.all():
            raise KernelError(
                _(
                    "An assertion failed in program {program}. {message}",
                    program=self.grid_idx,
                    message=message,
                ).strip()
            )

    create_assume = create_assert
