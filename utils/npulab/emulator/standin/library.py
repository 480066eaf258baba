"""Operators that a project registers for the device, as FlagGems does for torch's own.

To torch our tensors are on the CPU, so it would pass those over and run no kernel at all.
"""

import contextlib
import functools
import weakref
from collections.abc import Callable, Container
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from npulab.launching import capture
from npulab.launching.operators import OperatorWatcher

_DEVICE_KEY = "PrivateUse1"
# For each library: its functions, by names such as "aten::add.Tensor".
_registered: "weakref.WeakKeyDictionary[Any, dict[str, Any]]" = weakref.WeakKeyDictionary()


def namespaces() -> set[str]:
    return {library.ns for library in _registered if library.m is not None}


def _function_for(name: str) -> Any:
    live = (table for library, table in reversed([*_registered.items()]) if library.m is not None)
    return next((table[name] for table in live if name in table), None)


class _Redirecting(OperatorWatcher):
    def __init__(self, given: Any, on_npu: Callable[[Any], Any]) -> None:
        super().__init__()
        self._on_npu = on_npu
        # What torch makes on the way is plain too, but stands for the device.
        self._on_host = [value for value in tree_leaves(given) if type(value) is torch.Tensor]

    def __torch_dispatch__(
        self, operator: Any, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if (function := _function_for(operator.name())) is None:
            return operator(*args, **kwargs)
        tensors = [value for value in tree_leaves((args, kwargs)) if torch.is_tensor(value)]
        on_device = [t for t in tensors if not any(t is known for known in self._on_host)]
        if not on_device:
            return operator(*args, **kwargs)
        self._on_npu(on_device)
        with torch._C._EnableTorchFunction():
            return function(*args, **kwargs)


def redirecting(function: Any, given: Any, on_npu: Callable[[Any], Any]) -> Any:
    """A context for one call of torch's on tensors of the device."""
    if _registered and not capture.inside_launch():
        spaces = namespaces()
        if "aten" in spaces or (spaces and type(function).__module__ == "torch._ops"):
            return _Redirecting(given, on_npu)
    return contextlib.nullcontext()


def install(ours: Container[str]) -> None:
    """`ours` are the operators that make the device's tensors, which nothing may replace."""
    register = torch.library.Library.impl

    @functools.wraps(register)
    def impl(library: Any, op_name: Any, fn: Any, dispatch_key: str = "", **options: Any) -> None:
        key = dispatch_key or library.dispatch_key
        key = _DEVICE_KEY if key == "NPU" else key
        name = (op_name if isinstance(op_name, str) else op_name.name()).rpartition("::")[2]
        if key == _DEVICE_KEY and library.ns == "aten" and name in ours:
            return
        register(library, op_name, fn, key, **options)
        is_plain = fn is not torch.library.fallthrough_kernel and not options.get("with_keyset")
        if key == _DEVICE_KEY and is_plain:
            _registered.setdefault(library, {})[f"{library.ns}::{name}"] = fn

    torch.library.Library.impl = impl
