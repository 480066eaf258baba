"""Works out each piece of a launch's index arithmetic once.

Offsets, masks and pointers come from arguments, constants, program ids and loop counters, and so
recur from turn to turn and from program to program. A tensor that comes only from those is steady.
Equal steady tensors are kept as one object, so that an operation on them is known by identities.
"""

from typing import Any

import triton.language as tl

from npulab.emulator.lattices import Lattice
from npulab.emulator.values import compact

# The functions that are worth it, beside the operators. None looks at memory.
PURE = (
    tl.arange,
    tl.cdiv,
    tl.minimum,
    tl.maximum,
    tl.expand_dims,
    tl.multiple_of,
    tl.max_contiguous,
    tl.num_programs,
    min,
    max,
)
_ROOM_BYTES = 48 * 2**20
_OVERHEAD_BYTES = 500
_LARGEST_BYTES = 2048


class Indices:
    def __init__(self) -> None:
        # By an operation and the identities of its operands.
        self.results: dict[tuple, Any] = {}
        self._steady: dict[int, Any] = {}
        self._scalars: dict[tuple[str, Any], Any] = {}
        # While an operand is held, no other object gets its identity.
        self._operands: list[tuple] = []
        self._room = _ROOM_BYTES

    def steady(self, tensor: Any) -> Any:
        """Takes it as steady, if there is room. May give an equal one in its place."""
        handle = tensor.handle
        if handle.marks:
            return tensor
        size = 0 if type(handle) is Lattice else compact(handle.data).nbytes
        key = None
        if not tensor.shape and handle.home is None and handle.data.dtype.kind == "i":
            key = tensor.type.name, handle.data.item()
            # A larger bound tells of a constant that was cut short.
            if key in self._scalars and (handle.bound or 0) <= 2**31:
                return self._scalars[key]
        if self._room > 0 and size <= _LARGEST_BYTES:
            self._room -= size + _OVERHEAD_BYTES
            self._steady[id(tensor)] = tensor
            if key and (handle.bound or 0) <= 2**31:
                self._scalars[key] = tensor
        return tensor

    def scalar(self, dtype: Any, number: int) -> Any:
        return self._scalars.get((dtype.name, number))

    def keep(self, key: tuple, operands: tuple, result: Any) -> Any:
        for operand in operands:
            if type(operand) is not tl.constexpr and id(operand) not in self._steady:
                return result
        if type(result) is tl.tensor:
            result = self.steady(result)
        if self._room > 0 and (type(result) is tl.constexpr or id(result) in self._steady):
            self._room -= _OVERHEAD_BYTES
            self.results[key] = result
            self._operands.append(operands)
        return result

    def close(self) -> None:
        for table in (self.results, self._steady, self._scalars, self._operands):
            table.clear()
