"""Tensors as memory. torch is imported only where one is made."""

from collections.abc import Container, Iterable
from contextlib import AbstractContextManager
from typing import Any


def is_tensor(value: object) -> bool:
    return hasattr(value, "untyped_storage")


def as_plain() -> AbstractContextManager[Any]:
    """Inside, tensors of a subclass such as the stand-in's answer at once, as the CPU's do."""
    import torch

    return torch._C.DisableTorchFunctionSubclass()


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


def is_base_pointer(tensor: Any) -> bool:
    """Whether it only gives an address in its storage, and its shape says nothing of the extent."""
    return getattr(tensor, "is_base_pointer", False)


def behind_pointer(wrapper: Any) -> Any:
    """Triton takes any object with an address and a dtype. FlagGems has one for views that torch
    cannot make, such as those that run backwards."""
    import torch

    storage = wrapper.untyped_storage()
    offset = (wrapper.data_ptr() - storage.data_ptr()) // wrapper.dtype.itemsize
    strides = tuple(wrapper.stride()) if hasattr(wrapper, "stride") else (-1,)
    is_plain = min(strides, default=0) >= 0
    layout = (tuple(wrapper.shape), strides) if is_plain else ((), ())
    whole = torch.empty(0, dtype=wrapper.dtype, device=getattr(wrapper, "device", storage.device))
    tensor = whole.set_(storage, offset, *layout)
    tensor.is_base_pointer = not is_plain
    return tensor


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
