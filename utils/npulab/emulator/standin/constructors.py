"""`torch.empty` and its kin, taught the arguments that the CPU would refuse."""

import functools
from collections.abc import Callable
from typing import Any

import torch
import torch.utils._device

from npulab.emulator.standin import device


def ignore_pinning() -> None:
    _wrap_constructors(_unpinned)
    for name in ("new_empty", "new_full", "new_ones", "new_zeros"):
        setattr(torch.Tensor, name, _unpinned(getattr(torch.Tensor, name)))


def tell_of_empty(tell: Callable[[Any], None]) -> None:
    """Of each tensor that a script allocates with no values."""

    def telling(create: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(create)
        def creating(*args: Any, **kwargs: Any) -> Any:
            tell(made := create(*args, **kwargs))
            return made

        return creating

    _wrap_constructors(telling, {"empty", "empty_like", "empty_strided"})
    for name in ("new_empty", "new_empty_strided"):
        setattr(torch.Tensor, name, telling(getattr(torch.Tensor, name)))


def take_cuda() -> None:
    _wrap_constructors(_taking_cuda)


def copy_data_by_hand() -> None:
    """An older torch has no way to copy Python's data to a device that is written in Python."""
    _wrap_constructors(_moved_afterwards, {"tensor", "as_tensor", "asarray"})


def _moved_afterwards(create: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(create)
    def creating(*args: Any, **kwargs: Any) -> Any:
        try:
            return create(*args, **kwargs)
        except RuntimeError as refusal:
            if "not linked with support for npu" not in str(refusal):
                raise
        wants_gradient = kwargs.pop("requires_grad", False)
        made = create(*args, **{**kwargs, "device": "cpu"}).to("npu")
        return made.requires_grad_() if wants_gradient else made

    return creating


def _wrap_constructors(
    wrap: Callable[[Callable[..., Any]], Callable[..., Any]], only: set[str] | None = None
) -> None:
    # torch remembers its own functions at this first call, and so knows them under our wrappers.
    names = {create.__name__ for create in torch.utils._device._device_constructors()}
    for name in only or (names | {f"{name}_like" for name in names}) & vars(torch).keys():
        operator = torch.jit._builtins._find_builtin(getattr(torch, name))
        wrapper = wrap(getattr(torch, name))
        # Pickle finds a function by its name, and TorchScript by its identity.
        wrapper.__qualname__ = name
        torch.jit._builtins._register_builtin(wrapper, operator)
        setattr(torch, name, wrapper)


def _taking_cuda(create: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(create)
    def creating(*args: Any, **kwargs: Any) -> Any:
        if device.is_npu(kwargs.get("device")):
            kwargs["device"] = "npu"
        return create(*args, **kwargs)

    return creating


def _unpinned(create: Callable[..., Any]) -> Callable[..., Any]:
    """Pinned memory only speeds up a copy to the device, and here there is none to pin."""

    @functools.wraps(create)
    def creating(*args: Any, pin_memory: Any = None, **kwargs: Any) -> Any:
        return create(*args, **kwargs)

    return creating
