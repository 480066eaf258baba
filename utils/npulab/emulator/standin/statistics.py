"""`torch.npu`'s memory statistics, from the tensors that are alive when they are asked for."""

import collections
import gc
from typing import Any

import torch

from npulab.emulator.standin.notes import note
from npulab.language import _
from npulab.launching.tensors import storage_id
from npulab.session import chip

__all__ = [
    "max_memory_allocated",
    "max_memory_cached",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_cached",
    "memory_reserved",
    "memory_stats",
    "memory_summary",
    "reset_accumulated_memory_stats",
    "reset_max_memory_allocated",
    "reset_max_memory_cached",
    "reset_peak_memory_stats",
]
_seen = [0]


def memory_allocated(device: Any = None) -> int:
    note(
        _(
            "There is no NPU. Memory statistics count the npu tensors that are alive when you "
            "ask, and a peak is the most of those counts: a board's figures will be higher."
        )
    )
    tensors = (item for item in gc.get_objects() if issubclass(type(item), torch.Tensor))
    dense = (t for t in tensors if t.is_npu and t.layout == torch.strided)
    total = sum({storage_id(t): t.untyped_storage().nbytes() for t in dense}.values())
    _seen[0] = max(_seen[0], total)
    return int(total)


def max_memory_allocated(device: Any = None) -> int:
    return max(memory_allocated(), _seen[0])


def reset_peak_memory_stats(device: Any = None) -> None:
    _seen[0] = 0


memory_reserved = memory_cached = memory_allocated
max_memory_reserved = max_memory_cached = max_memory_allocated
reset_max_memory_allocated = reset_max_memory_cached = reset_peak_memory_stats


def reset_accumulated_memory_stats(device: Any = None) -> None:
    """None are kept."""


def mem_get_info(device: Any = None) -> tuple[int, int]:
    total = chip().hbm_gib * 2**30
    return total - memory_allocated(), total


def memory_stats(device: Any = None) -> dict[str, int]:
    figures = {"current": memory_allocated(), "peak": _seen[0]}
    kinds = ("allocated", "reserved", "active")
    named = {f"{kind}_bytes.all.{when}": n for kind in kinds for when, n in figures.items()}
    return collections.defaultdict(int, named)


def memory_summary(device: Any = None, abbreviated: bool = False) -> str:
    return "\n".join(f"{name}: {value}" for name, value in memory_stats().items())
