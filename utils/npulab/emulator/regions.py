"""The memory behind a tensor argument, and which of it a kernel may touch."""

import copy
import ctypes
import functools
import gc
import math
import sys
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from npulab.errors import KernelError, SetupError
from npulab.language import _
from npulab.launching.fresh import SET


class Leeway(NamedTuple):
    """What a launch may get away with, and what the host knows of its tensors."""

    # As `Strays` in launching/capture.py.
    strays: str = "stop"
    # The arguments that are rows of a larger tensor.
    rows: Sequence[str] = ()
    # Those that a board could not reach.
    on_host: Sequence[str] = ()
    # For those that were allocated empty, the flags of `launching/fresh.py`.
    fresh: Mapping[str, np.ndarray | bytearray] | None = None
    # Those from which the whole storage may be reached.
    bases: Sequence[str] = ()
    # For a trial: a value of time.monotonic(), which a busy machine does not stretch.
    deadline: float = math.inf


class Region:
    """From a tensor's first element to its last. A strided view also has gaps in between."""

    def __init__(self, name: str, tensor: Any, flags: Any = None) -> None:
        if not tensor.is_cpu:
            raise KernelError(
                _("{name} is on the device {device}.", name=name, device=tensor.device),
                _('Create it with device="npu".'),
                fault="launch-arguments",
            )
        self.name = name
        self.shape, self.strides = tuple(tensor.shape), tensor.stride()
        self.address = tensor.data_ptr()
        self._storage = tensor.untyped_storage()
        self.storage_address, self.storage_bytes = self._storage.data_ptr(), self._storage.nbytes()
        self._element_bytes = tensor.element_size()
        axes = sorted(zip(self.strides, self.shape, strict=True))
        span, self.has_gaps = 1, False
        for stride, size in axes:
            self.has_gaps |= size > 1 and stride > span
            span += (size - 1) * stride
        self.bytes = span * self._element_bytes if tensor.numel() else 0
        self._arrays: dict[np.dtype, np.ndarray] = {}
        first = (self.address - self.storage_address) // self._element_bytes
        self.flags = None if flags is None else np.frombuffer(flags, np.uint8)[first:]
        self.was_begun = self.flags is not None and bool((self.flags[:span] & SET).any())

    def flags_for(self, dtype: np.dtype) -> np.ndarray | None:
        if self.flags is not None and dtype.itemsize != self._element_bytes:
            # Elements of another width are not followed, so none may be called unset.
            self.flags[:], self.flags = SET, None
        return self.flags

    def array(self, dtype: np.dtype) -> np.ndarray:
        if dtype not in self._arrays:
            usable = self.bytes - self.bytes % dtype.itemsize
            memory: Any = (ctypes.c_char * usable).from_address(self.address) if usable else b""
            self._arrays[dtype] = np.frombuffer(memory, np.uint8).view(dtype)
        return self._arrays[dtype]

    def outside(self, offsets: np.ndarray, item_bytes: int) -> np.ndarray | None:
        """Which of `offsets` are no element of the tensor; None if all are."""
        # Seen as unsigned, a negative offset is a huge one.
        unsigned, count = offsets.view(np.uint64), self.bytes // item_bytes
        if np.maximum.reduce(unsigned, None) >= count:
            return unsigned >= count
        if self.has_gaps:
            gaps = ~self._elements[offsets * item_bytes // self._element_bytes]
            return gaps if gaps.any() else None
        return None

    def holds_all(self, tile: Any, item_bytes: int) -> bool:
        """Of a Lattice."""
        if tile.lowest < 0 or tile.highest >= self.bytes // item_bytes:
            return False
        if not self.has_gaps:
            return True
        return item_bytes == self._element_bytes and bool(tile.within(self._elements).all())

    @functools.cached_property
    def _elements(self) -> np.ndarray:
        elements = np.zeros(self.bytes // self._element_bytes, bool)
        np.lib.stride_tricks.as_strided(elements, self.shape, self.strides)[...] = True
        return elements

    def onward(self, neighbours: list["Region"]) -> "Region":
        """This and the rest of its storage, up to the next argument that lies there."""
        end = self.storage_address + self.storage_bytes
        starts = (n.address for n in neighbours if self.address + self.bytes <= n.address < end)
        longer = copy.copy(self)
        longer.bytes, longer._arrays = min(starts, default=end) - self.address, {}
        longer.has_gaps = False
        return longer

    def widen(self) -> int:
        """To its whole storage. Gives the offset that its first element then has."""
        first = (self.address - self.storage_address) // self._element_bytes
        self.address, self.bytes, self.has_gaps = self.storage_address, self.storage_bytes, False
        self.flags = None
        return int(first)

    def release(self) -> None:
        """The interpreter's objects refer to each other, and would hold the memory for long."""
        self._storage = self.flags = None
        vars(self).pop("_elements", None)

    def holds(self, address: Any) -> Any:
        return (address >= self.address) & (address < self.address + self.bytes)


def region_at(address: int) -> Region | None:
    """The live tensor at an address that reached the kernel as a number, as in a pointer table."""
    if not (torch := sys.modules.get("torch")):
        raise SetupError(
            _("The kernel uses an address outside its arguments, as from a table of pointers."),
            _("Only with triton-ascend 3.2.0 in your own Python can the emulator follow one."),
            fault="not-emulated",
        )
    tensors = (item for item in gc.get_objects() if issubclass(type(item), torch.Tensor))
    dense = (t for t in tensors if t.is_cpu and t.layout == torch.strided)
    regions = (region for t in dense if (region := Region(hex(t.data_ptr()), t)).holds(address))
    return max(regions, key=lambda region: region.bytes, default=None)
