"""The `torch_npu` package. What it lacks can be imported and named, and refuses when called."""

from __future__ import annotations

import functools
import importlib.abc
import importlib.machinery
import sys
import types
from typing import Any

import torch
from torch.utils import backend_registration

from npulab.emulator.standin import amp, attention, constructors, device, tensors
from npulab.emulator.unsupported import no_timing, not_emulated

_PACKAGES = {
    "torch_npu",
    "torch_npu._C",
    "torch_npu.contrib",
    "torch_npu.contrib.transfer_to_npu",
    "torch_npu.npu",
    "torch_npu.npu.amp",
    "torch_npu.npu.utils",
    "torch_npu.profiler",
    "torch_npu.utils",
}
_PROFILER_SETTINGS = ("_ExperimentalConfig", "schedule", "tensorboard_trace_handler")


def _is_probe(name: str) -> bool:
    """Python, pytest and IPython look for such names on any object."""
    return name.startswith(("__", "_name", "_pytest", "_ipython", "_repr"))


class _Missing:
    """A name in torch_npu with nothing behind it."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> _Missing:
        if _is_probe(name):
            raise AttributeError(name)
        return _Missing(f"{self._name}.{name}")

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._name == "torch_npu.profiler.profile":
            return _Profiler()
        if self._name.removeprefix("torch_npu.profiler.") in _PROFILER_SETTINGS:
            return self
        refuse = no_timing if self._name.startswith("torch_npu.profiler") else not_emulated
        raise refuse(self._name)


class _Profiler:
    """Refuses only as it stops, so that `npulab profile` has the launches that were to be timed."""

    def __enter__(self) -> _Profiler:
        return self

    def __exit__(self, raised: Any, *details: Any) -> None:
        if not raised:
            self.stop()

    start = step = device.synchronize

    def stop(self) -> None:
        raise no_timing("torch_npu.profiler.profile")


class _Module(types.ModuleType):
    def __getattr__(self, name: str) -> Any:
        path = f"{self.__name__}.{name}"
        if path in _PACKAGES:
            return importlib.import_module(path)
        # torch looks for optional hooks on a device's module, and must not find any.
        asker = sys._getframe(1).f_globals.get("__name__", "")
        if _is_probe(name) or asker.startswith("torch."):
            raise AttributeError(f"module {self.__name__!r} has no attribute {name!r}")
        return _Missing(path)


class _Importer(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name.partition(".")[0] == "torch_npu":
            return importlib.machinery.ModuleSpec(name, self, is_package=True)
        return None

    def create_module(self, spec: Any) -> types.ModuleType:
        return _Module(spec.name)

    def exec_module(self, module: Any) -> None:
        name = module.__name__.removeprefix("torch_npu")
        if name == "":
            module.__version__ = f"{torch.__version__.partition('+')[0]}+emulated"
            module.npu_fusion_attention = attention.npu_fusion_attention
            module.npu_rms_norm = attention.npu_rms_norm
        elif name in (".npu", ".npu.utils"):
            vars(module).update({member: getattr(device, member) for member in device.__all__})
            module._is_in_bad_fork = lambda: False
            module._lazy_init = device.init
        elif name == ".npu.amp":
            module.autocast = amp.Autocast
        elif name == "._C":
            module._npu_getCurrentRawStream = lambda index: device.Stream.npu_stream
        elif name == ".contrib.transfer_to_npu":
            tensors.follow_cuda()


@functools.cache
def install() -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] == "torch_npu"]:
        del sys.modules[name]
    sys.meta_path.insert(0, _Importer())
    torch.ops.npu = _Missing("torch.ops.npu")
    # This makes torch.device("npu") valid, and the module `torch.npu`.
    module = importlib.import_module("torch_npu.npu")
    if hasattr(backend_registration, "_setup_privateuseone_for_python_backend"):
        backend_registration._setup_privateuseone_for_python_backend("npu", module)
    else:
        backend_registration.rename_privateuse1_backend("npu")
        torch._register_device_module("npu", module)
        constructors.copy_data_by_hand()
