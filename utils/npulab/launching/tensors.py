"""Tensors as memory. torch is imported only where one is made."""

from collections.abc import Iterable
from typing import Any


def is_tensor(value: object) -> bool:
    return hasattr(value, "untyped_storage")


def storage_id(tensor: Any) -> int:
    return int(tensor.untyped_storage()._cdata)


def bytes_of(tensor: Any) -> Any:
    """The whole storage behind a tensor, which may be more than the tensor shows."""
    import torch

    return torch.empty(0, dtype=torch.uint8, device=tensor.device).set_(tensor.untyped_storage())


def layout_of(tensor: Any) -> tuple[Any, ...]:
    return tensor.dtype, tensor.storage_offset(), tensor.shape, tensor.stride()


def laid_over(memory: Any, dtype: Any, *layout: Any) -> Any:
    """Undoes `bytes_of` and `layout_of`."""
    import torch

    return torch.empty(0, dtype=dtype, device=memory.device).set_(memory.untyped_storage(), *layout)


def copies(values: Iterable[Any], device: Any = None) -> tuple[Any, ...]:
    """Unlike `Tensor.to`, keeps strides, offsets and aliasing. Other values pass as they are."""
    homes: dict[int, Any] = {}

    def copy(tensor: Any) -> Any:
        if storage_id(tensor) not in homes:
            homes[storage_id(tensor)] = bytes_of(tensor).to(device or tensor.device, copy=True)
        return laid_over(homes[storage_id(tensor)], *layout_of(tensor))

    return tuple(copy(value) if is_tensor(value) else value for value in values)
