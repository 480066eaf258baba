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

from npulab.emulator.standin import amp, constructors, device, profiler, tensors
from npulab.emulator.standin.references import OPERATORS
from npulab.emulator.unsupported import not_emulated
from npulab.errors import SetupError
from npulab.language import _

_PACKAGES = {
    "torch_npu",
    "torch_npu._C",
    "torch_npu.contrib",
    "torch_npu.contrib.transfer_to_npu",
    "torch_npu.npu",
    "torch_npu.npu.amp",
    "torch_npu.npu.memory",
    "torch_npu.npu.utils",
    "torch_npu.profiler",
    "torch_npu.utils",
}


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
        raise not_emulated(self._name)

    def __mro_entries__(self, bases: Any) -> tuple[type]:
        """A class may derive from it, and is refused only if it is used."""
        return (type(self._name, (), {"__init__": lambda *args, **kwargs: self()}),)


class _NoSuchOperator(SetupError, AttributeError):
    """Code that looks before it calls is told the truth."""


class _Operators:
    """`torch.ops.npu`: torch_npu's operators, and those that a project registers there."""

    def __init__(self, registered: Any) -> None:
        self._registered = registered

    def __getattr__(self, name: str) -> Any:
        if name in OPERATORS:
            return OPERATORS[name]
        if _is_probe(name) or hasattr(self._registered, name):
            return getattr(self._registered, name)
        if name.lstrip("_").startswith("npu_"):
            return _Missing(f"torch.ops.npu.{name}")
        fix = _("It is compiled Ascend C, not Triton. Run this part on a board.")
        refusal = not_emulated(f"torch.ops.npu.{name}", fix)
        raise _NoSuchOperator(refusal.message, fix, location=refusal.location, fault=refusal.fault)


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
            vars(module).update(OPERATORS)
        elif name in (".npu", ".npu.memory", ".npu.utils"):
            vars(module).update(tensors.device_functions())
            module.mstx = profiler.Marks
            module._is_in_bad_fork = lambda: False
            module._lazy_init = device.init
        elif name == ".npu.amp":
            module.autocast = amp.Autocast
        elif name == ".profiler":
            profiler.fill(module)
        elif name == "._C":
            module._npu_getCurrentRawStream = lambda index: device.Stream.npu_stream
        elif name == ".contrib.transfer_to_npu":
            tensors.follow_cuda()


@functools.cache
def install() -> None:
    for name in [name for name in sys.modules if name.partition(".")[0] == "torch_npu"]:
        del sys.modules[name]
    sys.meta_path.insert(0, _Importer())
    torch.ops.npu = _Operators(torch.ops.npu)
    # This makes torch.device("npu") valid, and the module `torch.npu`.
    module = importlib.import_module("torch_npu.npu")
    if hasattr(backend_registration, "_setup_privateuseone_for_python_backend"):
        backend_registration._setup_privateuseone_for_python_backend("npu", module)
    else:
        backend_registration.rename_privateuse1_backend("npu")
        torch._register_device_module("npu", module)
        constructors.copy_data_by_hand()
