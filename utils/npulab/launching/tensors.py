"""Tensors as memory. torch is imported only where one is made."""

from collections.abc import Container, Iterable
from typing import Any


def is_tensor(value: object) -> bool:
    return hasattr(value, "untyped_storage")


def is_row(tensor: Any) -> bool:
    """Whether it is one of the equal parts of a larger tensor, as `t[0]` and `t[:1]` are."""
    size, whole = tensor.numel() * tensor.element_size(), tensor.untyped_storage().nbytes()
    if not 0 < size < whole or whole % size:
        return False
    if getattr(tensor, "is_selected", False):
        return True
    if (base := tensor._base) is None:
        return bool(tensor.is_inference())  # Such a view does not know its base.
    return bool(base.dim() != tensor.dim() or (tensor.dim() > 1 and len(tensor) == 1))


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


def copies(
    values: Iterable[Any], device: Any = None, blank: Container[int] = ()
) -> tuple[Any, ...]:
    """Unlike `Tensor.to`, keeps strides, offsets and aliasing. Other values pass as they are.

    A storage whose id is in `blank` goes to torch's device "meta", where it has a size and no
    content. From there it comes back as memory that was never set.
    """
    import torch

    homes: dict[int, Any] = {}

    def copy(tensor: Any) -> Any:
        if storage_id(tensor) not in homes:
            place = "meta" if storage_id(tensor) in blank else device or tensor.device
            if tensor.is_meta or place == "meta":
                size = tensor.untyped_storage().nbytes()
                homes[storage_id(tensor)] = torch.empty(size, dtype=torch.uint8, device=place)
            else:
                homes[storage_id(tensor)] = bytes_of(tensor).to(place, copy=True)
        return laid_over(homes[storage_id(tensor)], *layout_of(tensor))

    return tuple(copy(value) if is_tensor(value) else value for value in values)
