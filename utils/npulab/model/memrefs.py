"""Views of memory, and the operations that make one view of another."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from npulab.model.ir import Operation, Type
from npulab.model.scalars import bits_of

BLOCK_BYTES = 32
# The `argument` of the scratch memory through which cube and vector cores exchange tiles.
WORKSPACE = -1
_DYNAMIC = -(2**63)


class View(NamedTuple):
    space: str
    dtype: str
    sizes: tuple[int, ...]
    strides: tuple[int, ...]
    # `offset` counts elements from the byte `base`. None: it depends on data that we lack.
    base: int | None = 0
    offset: int | None = 0
    # The position of the kernel's argument that a view of GM lies in.
    argument: int | None = None

    @property
    def elements(self) -> int:
        return math.prod(self.sizes)

    @property
    def element_bytes(self) -> float:
        return bits_of(self.dtype) / 8

    @property
    def start(self) -> int | None:
        """The address of the first element, in bytes."""
        if self.base is None or self.offset is None:
            return None
        return self.base + self.offset * bits_of(self.dtype) // 8

    @property
    def starts_on_block(self) -> bool:
        return (self.start or 0) % BLOCK_BYTES == 0

    def layout(self) -> tuple[Any, ...]:
        """All but its address, which costs nothing, but for its alignment on the chip."""
        space, dtype, sizes, strides, base, offset, argument = self
        if space == "gm" or base is None or offset is None:
            return space, dtype, sizes, strides, 0, 0, argument
        start = base + offset * bits_of(dtype) // 8 if offset else base
        return space, dtype, sizes, strides, start % BLOCK_BYTES, 0, argument

    def element(self, indices: Sequence[int | None]) -> View:
        return View(*self[:2], (), (), self.base, _moved(self, indices), self.argument)


def without_address(value: Any) -> Any:
    return View(*value.layout()) if type(value) is View else value


def _moved(view: View, indices: Sequence[int | None]) -> int | None:
    offset = view.offset
    for index, stride in zip(indices, view.strides, strict=False):
        if index is None or offset is None:
            return None
        offset += index * stride
    return offset


def _dense_strides(sizes: Sequence[int]) -> tuple[int, ...]:
    return tuple(math.prod(sizes[axis + 1 :]) for axis in range(len(sizes)))


def _filled(static: Sequence[int | None], dynamic: Iterator[Any]) -> list[Any]:
    return [next(dynamic) if number in (None, _DYNAMIC) else number for number in static]


def _or(numbers: Sequence[int | None], otherwise: Sequence[int]) -> tuple[int, ...]:
    return tuple(b if a is None else a for a, b in zip(numbers, otherwise, strict=False))


def placeholder(kind: Type) -> View:
    """Stands for a view that could not be worked out."""
    sizes = tuple(size or 1 for size in kind.shape or ())
    return View(kind.space, kind.dtype, sizes, _dense_strides(sizes), None, None)


def from_type(kind: Type) -> View | None:
    """A view with the layout that its type spells out. A moving offset is taken to be aligned."""
    if kind.shape is None or None in (*kind.shape, *(kind.strides or ())):
        return None
    dense = placeholder(kind)._replace(sizes=_or(kind.shape, [0] * len(kind.shape)))
    strides = _or(kind.strides or dense.strides, dense.strides)
    argument = WORKSPACE if kind.space == "gm" else None
    return dense._replace(strides=strides, base=0, offset=kind.offset or 0, argument=argument)


def address_operands(operation: Operation) -> range:
    """The operands that move a view and leave its shape alone."""
    if operation.name in ("memref.reinterpret_cast", "memref.subview"):
        return range(1, 1 + operation.integers("operandSegmentSizes")[1])
    if operation.name == "hivm.hir.pointer_cast":
        return range(operation.integers("operandSegmentSizes")[0])
    return range(1, 2) if operation.name == "memref.view" else range(0)


def _pointer_cast(operation: Operation) -> Callable[..., View]:
    kind, addresses = operation.results[0].type, len(address_operands(operation))

    def make(*operands: Any) -> View:
        sizes = tuple(size or 0 for size in _filled(kind.shape or (), iter(operands[addresses:])))
        strides = _or(kind.strides or [None] * len(sizes), _dense_strides(sizes))
        return View(kind.space, kind.dtype, sizes, strides, operands[0] if addresses else None)

    return make


def _window(operation: Operation) -> Callable[[Sequence[Any]], list[Sequence[Any]]]:
    static = [operation.integers(f"static_{part}") for part in ("offsets", "sizes", "strides")]

    flat = [number for numbers in static for number in numbers]
    holes = [at for at, number in enumerate(flat) if number == _DYNAMIC]
    first, second = len(static[0]), len(static[0]) + len(static[1])

    def parts(operands: Sequence[Any]) -> list[Sequence[Any]]:
        for at, operand in zip(holes, operands, strict=False):
            flat[at] = operand
        return [flat[:first], flat[first:second], flat[second:]]

    return parts


def _reinterpret_cast(operation: Operation) -> Callable[..., View]:
    parts = _window(operation)

    def make(source: View, *operands: Any) -> View:
        offsets, sizes, strides = parts(operands)
        if None in sizes or None in strides:
            sizes = _or(sizes, [1] * len(sizes))
            offsets, strides = [None], _or(strides, _dense_strides(sizes))
        shape = tuple([max(size, 0) for size in sizes]), tuple(strides)
        return View(*source[:2], *shape, source.base, offsets[0], source.argument)

    return make


def _subview(operation: Operation) -> Callable[..., View]:
    parts, kept = _window(operation), _kept_axes(operation)

    def make(source: View, *operands: Any) -> View:
        offsets, sizes, steps = parts(operands)
        if None in sizes:
            offsets, sizes = [None] * len(offsets), _or(sizes, source.sizes)
        return View(
            *source[:2],
            tuple([max(sizes[axis], 0) for axis in kept]),
            tuple([source.strides[axis] * (steps[axis] or 1) for axis in kept]),
            source.base,
            _moved(source, offsets),
            source.argument,
        )

    return make


def _kept_axes(operation: Operation) -> list[int]:
    """A subview may drop axes of size 1."""
    wanted, kept = list(operation.results[0].type.shape or ()), []
    for axis, size in reversed(list(enumerate(operation.integers("static_sizes")))):
        if wanted and (size != 1 or wanted[-1] == 1):
            wanted.pop()
            kept.append(axis)
    return kept[::-1]


def _groups(operation: Operation) -> list[list[int]]:
    return list(json.loads(operation.find(r"reassociation = (\[\]|\[.*?\]\])") or "[]"))


def _collapse_shape(operation: Operation) -> Callable[..., View]:
    groups = _groups(operation)

    def make(source: View) -> View:
        sizes = tuple([math.prod([source.sizes[axis] for axis in group]) for group in groups])
        inner = ([a for a in group if source.sizes[a] != 1] or group for group in groups)
        strides = tuple([source.strides[axes[-1]] for axes in inner])
        return View(*source[:2], sizes, strides, *source[4:])

    return make


def _expand_shape(operation: Operation) -> Callable[..., View]:
    groups, static = _groups(operation), operation.integers("static_output_shape")

    def make(source: View, *operands: Any) -> View:
        sizes = _or(_filled(static, iter(operands)), [1] * len(static))
        strides = [
            stride * inner
            for stride, group in zip(source.strides, groups, strict=False)
            for inner in _dense_strides([sizes[axis] for axis in group])
        ]
        return View(*source[:2], sizes, tuple(strides or [1] * len(sizes)), *source[4:])

    return make


def _view(operation: Operation) -> Callable[..., View]:
    kind = operation.results[0].type

    def make(source: View, shift: int | None, *operands: Any) -> View:
        sizes = tuple(size or 0 for size in _filled(kind.shape or (), iter(operands)))
        base = None if shift is None or source.start is None else source.start + shift
        return View(kind.space, kind.dtype, sizes, _dense_strides(sizes), base, 0, source.argument)

    return make


def _bitcast(operation: Operation) -> Callable[..., View]:
    dtype = operation.results[0].type.dtype
    return lambda source: source._replace(dtype=dtype)


def _address(view: View) -> int | None:
    """Made up, but never null and different for each argument."""
    return None if view.argument is None else (view.argument + 2) << 40


def _metadata(view: View) -> tuple[Any, ...]:
    return view._replace(sizes=(), strides=(), offset=0), view.offset, *view.sizes, *view.strides


# Each takes an operation and gives its function. Unknown operands reach that function as None.
OPERATIONS: dict[str, Callable[[Operation], Callable[..., Any]]] = {
    "hivm.hir.pointer_cast": _pointer_cast,
    "hivm.hir.bitcast": _bitcast,
    "memref.alloc": _pointer_cast,
    "memref.alloca": _pointer_cast,
    "memref.reinterpret_cast": _reinterpret_cast,
    "memref.subview": _subview,
    "memref.collapse_shape": _collapse_shape,
    "memref.expand_shape": _expand_shape,
    "memref.view": _view,
    "memref.dim": lambda operation: lambda view, axis: view.sizes[axis],
    "memref.extract_strided_metadata": lambda operation: _metadata,
    "memref.extract_aligned_pointer_as_index": lambda operation: _address,
}
