"""Tensors on the `npu` device: CPU tensors of a subclass that says so and passes it on.

Other tensors pay nothing for this. Moving to or from the device copies, as on a board.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch

from npulab.emulator.standin import amp, constructors, device, library, statistics
from npulab.launching import capture, fresh, functions
from npulab.launching.tensors import is_tensor, storage_id

# torch builds nearly every new tensor from the first two of these.
_CREATORS = (
    "empty.memory_format",
    "empty_strided",
    "empty_permuted",
    "tril_indices",
    "triu_indices",
)
_RARE_ON_CPU = (torch.bool, torch.uint16, torch.uint32)
_GET_DEVICE = torch.Tensor.device.__get__
# Each launch asks these of each tensor many times, and they need no care.
_LAYOUT = {
    *(getattr(torch.Tensor, name) for name in ("element_size", "numel", "stride", "dim", "size")),
    *(getattr(torch.Tensor, name).__get__ for name in ("shape", "dtype", "is_meta", "is_cpu")),
    torch.Tensor.storage_offset,
}
_COPIES = (torch.Tensor.copy_, torch.Tensor.__setitem__)
_SELECTS = (torch.Tensor.__getitem__, torch.Tensor.select)
_RESTRIDES = (torch.as_strided, torch.Tensor.as_strided)
_PRODUCTS = {
    torch.nn.functional.linear,
    torch.Tensor.__matmul__,
    *(getattr(home, name) for home in (torch, torch.Tensor) for name in ("matmul", "mm", "bmm")),
}
_LARGE_OPERAND = 2**16
_as_plain = torch._C.DisableTorchFunctionSubclass
_torch_to = torch.Tensor.to
_kernels = torch.library.Library("aten", "IMPL")


class NpuTensor(torch.Tensor):
    @classmethod
    def __torch_function__(
        cls, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function in _LAYOUT:
            with _as_plain():
                return function(*args, **(kwargs or {}))
        # Answered here and not by a property, so that torch's own operators still see the CPU.
        if function == _GET_DEVICE:
            return torch.device("npu", device.current_device())
        with _as_plain():
            if function in _COPIES:
                args = _without_overlap(args)
            elif function in _PRODUCTS and not kwargs and _is_slow_in_half(args):
                wide = function(*(None if arg is None else arg.float() for arg in args))
                return _on_npu(wide.to(args[0].dtype))
            try:
                with library.redirecting(function, (args, kwargs), _on_npu):
                    result = function(*args, **(kwargs or {}))
            except RuntimeError as refusal:
                result = _as_on_a_board(refusal, function, args, kwargs or {})
            if function in _SELECTS and result.dim() < args[0].dim():
                result.is_selected = True  # For `is_row`: a view knows only its first ancestor.
            elif function in _RESTRIDES and 0 in result.stride():
                result.is_base_pointer = True  # The kernel does its own stepping on that axis.
            if not capture.inside_launch():
                fresh.torch_ran(function, args, kwargs or {}, result)
        if (args and result is args[0]) or (kwargs and "device" in kwargs):
            return result
        return _on_npu(result)

    def cpu(self, *args: Any, **kwargs: Any) -> Any:
        return self.to("cpu", *args, **kwargs)

    def __deepcopy__(self, memo: dict[int, Any]) -> Any:
        kind, self.__class__ = type(self), torch.Tensor
        try:
            twin = torch.Tensor.__deepcopy__(self, memo)
        finally:
            self.__class__ = kind
        twin.__class__ = kind
        return twin

    def get_device(self) -> int:
        return device.current_device()

    def __format__(self, spec: str) -> str:
        # torch formats a single number as one only for its own class.
        return format(self.item(), spec) if self.dim() == 0 else object.__format__(self, spec)

    def __repr__(self, **unused: Any) -> str:
        with _as_plain():
            text = repr(self.as_subclass(torch.Tensor).detach())
        return f"{text[:-1]}, device='npu:{device.current_device()}')"


class NpuParameter(NpuTensor, torch.nn.Parameter):
    """A module's parameter after the module has moved."""

    __torch_function__ = vars(NpuTensor)["__torch_function__"]


def _is_slow_in_half(args: tuple) -> bool:
    """Most CPUs multiply such matrices 30 times faster in float32, in which a board sums too."""
    tensors = [arg for arg in args if arg is not None]
    dtypes = {getattr(tensor, "dtype", None) for tensor in tensors}
    if dtypes not in ({torch.float16}, {torch.bfloat16}) or torch.is_autocast_enabled("cpu"):
        return False
    if torch._C._len_torch_dispatch_stack() or "aten" in library.namespaces():
        return False  # Operators are being counted or replaced, and our casts are not the script's.
    return bool(max(tensor.numel() for tensor in tensors) >= _LARGE_OPERAND)


def _without_overlap(args: tuple) -> tuple:
    """Code for the device shifts a tensor within itself. The CPU would read what it just wrote."""
    target, *rest = args
    shared = (is_tensor(arg) and storage_id(arg) == storage_id(target) for arg in rest)
    return target, *(a.clone() if copied else a for a, copied in zip(rest, shared, strict=True))


def _as_on_a_board(refusal: RuntimeError, function: Any, args: tuple, kwargs: dict) -> Any:
    """Does what torch refuses on the CPU alone, or else raises the refusal again."""
    if function is torch.Tensor.__setitem__ and "without overflow" in str(refusal):
        tensor, index, number = args
        exact = torch.tensor(number, dtype=torch.float64 if type(number) is float else torch.int64)
        return function(tensor, index, exact.to(tensor.dtype))
    dtype = getattr(args[0], "dtype", None) if args else None
    in_place = functions.is_in_place(function, kwargs) or "out" in kwargs
    if dtype in _RARE_ON_CPU and "not implemented for" in str(refusal) and not in_place:
        wide = (arg.long() if getattr(arg, "dtype", None) == dtype else arg for arg in args)
        result = function(*wide, **kwargs)
        if getattr(result, "dtype", None) == torch.int64 and "arg" not in function.__name__:
            return result.to(dtype)
    raise refusal


def _on_npu(result: Any) -> Any:
    if type(result) is torch.Tensor:
        result.__class__ = NpuTensor
    elif isinstance(result, tuple | list):
        for item in result:
            _on_npu(item)
    return result


def _to(tensor: Any, *args: Any, **kwargs: Any) -> Any:
    target = kwargs.get("device", args[0] if args else None)
    if target is None or isinstance(target, torch.dtype):
        return _torch_to(tensor, *args, **kwargs)
    is_tensor = isinstance(target, torch.Tensor)
    to_npu = isinstance(target, NpuTensor) if is_tensor else device.is_npu(target)
    if to_npu and not is_tensor:
        args, kwargs = (
            (args, {**kwargs, "device": "cpu"})
            if "device" in kwargs
            else (
                ("cpu", *args[1:]),
                kwargs,
            )
        )
    with _as_plain():
        result = _torch_to(tensor, *args, **kwargs)
        if result is tensor and to_npu != isinstance(tensor, NpuTensor):
            result = tensor.clone()
    return _on_npu(result) if to_npu else result


def _npu(movable: Any, device: Any = None, non_blocking: bool = False, **kwargs: Any) -> Any:
    return movable.to("npu", **kwargs)


def _creating_on_cpu(name: str) -> Callable[..., Any]:
    operator = functools.reduce(getattr, name.split("."), torch.ops.aten)

    def create(*args: Any, **kwargs: Any) -> Any:
        return _on_npu(operator(*args, **{**kwargs, "device": torch.device("cpu")}))

    return create


def _drawing_on_cpu(name: str) -> Callable[..., Any]:
    """A board also draws random numbers for integer types, which the CPU refuses."""

    def draw(size: Any, *, dtype: Any = None, **kwargs: Any) -> Any:
        is_float = dtype is None or dtype.is_floating_point or dtype.is_complex
        drawn = _creating_on_cpu(name)(size, dtype=dtype if is_float else torch.float32)
        return drawn if is_float else drawn.to(dtype)

    return draw


def _moving_parameters(apply: Callable[..., Any]) -> Callable[..., Any]:
    """A module keeps its parameter objects when it moves, so their class has to follow."""

    @functools.wraps(apply)
    def applying(module: Any, convert: Any, *args: Any, **kwargs: Any) -> Any:
        def follow(tensor: Any) -> Any:
            result = convert(tensor)
            if type(tensor) in (torch.nn.Parameter, NpuParameter):
                on_npu = isinstance(result, NpuTensor)
                tensor.__class__ = NpuParameter if on_npu else torch.nn.Parameter
            return result

        return apply(module, follow, *args, **kwargs)

    return applying


def _with_gradients_on_npu(apply: Callable[..., Any]) -> Callable[..., Any]:
    """The `backward` of a torch.autograd.Function runs inside the call that started the pass,
    where tensors are plain, and torch makes its gradients behind our back."""

    @functools.wraps(apply)
    def applying(node: Any, *gradients: Any) -> Any:
        if torch._C._is_torch_function_enabled():
            return apply(node, *gradients)
        with torch._C._EnableTorchFunction():
            return apply(node, *_on_npu(gradients))

    return applying


def _restored_on_cpu(storage: Any, location: str) -> Any:
    """For torch.load, which would crash in making a storage on the device."""
    if not device.is_npu(location):
        return None
    storage.stands_for_npu = True
    return storage


def _rebuilding_on_npu(rebuild: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(rebuild)
    def rebuilding(storage: Any, *layout: Any) -> Any:
        tensor = rebuild(storage, *layout)
        return _on_npu(tensor) if hasattr(tensor.untyped_storage(), "stands_for_npu") else tensor

    return rebuilding


def _allocated(tensor: Any) -> None:
    """Only where torch's writes to it can be seen."""
    if type(tensor) is NpuTensor and torch._C._is_torch_function_enabled():
        with torch._C.DisableTorchFunction():
            for dense in functions.tensors_in([tensor]):
                fresh.created(dense)


def left_on_host(arguments: dict[str, Any]) -> list[str]:
    """The plain CPU tensors of a launch that also has some on the device."""
    # Inside a custom operator nothing passes the device on.
    if not torch._C._is_torch_function_enabled():
        return []
    if not any(isinstance(value, NpuTensor) for value in arguments.values()):
        return []
    return [name for name, value in arguments.items() if type(value) is torch.Tensor]


class _GeneratorType(type(torch.Generator)):  # type: ignore[misc]
    def __instancecheck__(cls, instance: Any) -> bool:
        return isinstance(instance, torch._C.Generator)


class _Generator(torch.Generator, metaclass=_GeneratorType):
    def __new__(cls, device: Any = "cpu") -> Any:
        return torch._C.Generator(_really(device))


def _really(target: Any) -> Any:
    return "cpu" if device.is_npu(target) else target


def device_functions() -> dict[str, Any]:
    return {name: getattr(home, name) for home in (device, statistics) for name in home.__all__}


def follow_cuda() -> None:
    """What importing `torch_npu.contrib.transfer_to_npu` does: `cuda` comes to mean `npu`."""
    device.NAMES.add("cuda")
    torch.Tensor.cuda = torch.nn.Module.cuda = _npu
    torch.Tensor.is_cuda = torch.Tensor.is_npu
    constructors.take_cuda()
    vars(torch.cuda).update(device_functions())


@functools.cache
def install() -> None:
    for name in _CREATORS:
        _kernels.impl(name, _creating_on_cpu(name), "PrivateUse1")
    for name in ("rand", "randn"):
        _kernels.impl(name, _drawing_on_cpu(name), "PrivateUse1")
    library.install(_CREATORS)
    constructors.ignore_pinning()
    constructors.tell_of_empty(_allocated)
    torch.Tensor.to = _to
    torch.Tensor.type_as = lambda tensor, other: _to(tensor, other)
    torch.Tensor.pin_memory = lambda tensor, device=None: tensor.clone()
    NpuTensor.record_stream = device.synchronize
    torch.Tensor.npu = torch.nn.Module.npu = _npu
    torch.Tensor.is_npu = property(lambda tensor: isinstance(tensor, NpuTensor))
    torch.nn.Module._apply = _moving_parameters(torch.nn.Module._apply)
    backward = torch.autograd.function.BackwardCFunction
    backward.apply = _with_gradients_on_npu(backward.apply)
    torch.autocast.__init__ = amp.autocasting(torch.autocast.__init__)
    torch.accelerator.synchronize = device.synchronize
    torch.Generator = _Generator
    torch.serialization.register_package(0, lambda storage: None, _restored_on_cpu)
    torch._utils._rebuild_tensor = _rebuilding_on_npu(torch._utils._rebuild_tensor)
    torch.serialization.add_safe_globals([NpuTensor, NpuParameter])
