"""Triton's driver, for the questions that scripts ask it."""

import functools
import importlib
from typing import Any

import torch
import triton
from triton.backends.compiler import GPUTarget

from npulab.emulator.standin import device, timers
from npulab.session import chip
from npulab.system import modules


class Utilities:
    def get_device_properties(self, index: Any = None) -> dict[str, int]:
        cores = {
            "num_aicore": self.get_aicore_num(),
            "num_vectorcore": self.get_aivector_core_num(),
        }
        return {"max_shared_mem": 1, **cores}

    def get_arch(self) -> str:
        return chip().name

    def get_aicore_num(self) -> int:
        return chip().cube_cores

    def get_aivector_core_num(self) -> int:
        return chip().vector_cores


class Driver:
    utils = Utilities()
    get_current_device = staticmethod(device.current_device)
    set_current_device = staticmethod(device.set_device)

    def get_current_target(self) -> Any:
        return GPUTarget("npu", chip().name, 0)

    def get_current_stream(self, index: Any = None) -> int:
        return device.Stream.npu_stream

    def get_active_torch_device(self) -> Any:
        return torch.device("npu", device.current_device())

    def get_device_interface(self) -> Any:
        return torch.npu

    def get_benchmarker(self) -> Any:
        return triton.testing.do_bench


def _fill_testing(module: Any) -> None:
    module.do_bench_npu = timers.do_bench_npu


def _fill_driver(module: Any) -> None:
    module.NPUUtils = Utilities


def _fill_devices(module: Any) -> None:
    module.is_compile_on_910_95 = False


_FILLERS = {
    "triton.backends.ascend": modules.empty,
    "triton.backends.ascend.driver": _fill_driver,
    "triton.backends.ascend.testing": _fill_testing,
    "triton.tools.get_ascend_devices": _fill_devices,
}


@functools.cache
def install() -> None:
    triton.runtime.driver.set_active(Driver())
    modules.supply(_FILLERS.get)
    # Where these are installed, their own versions would look for a board.
    for name in ("triton.backends.ascend", "triton.backends.ascend.testing"):
        _fill_testing(importlib.import_module(name))
    _fill_driver(importlib.import_module("triton.backends.ascend.driver"))
