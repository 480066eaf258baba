"""Triton's driver, for the questions that scripts ask it, and its timers, which refuse."""

import contextlib
import functools
import importlib
from collections.abc import Callable
from typing import Any

import torch
import triton
from triton.backends.compiler import GPUTarget

from npulab.emulator.standin import device
from npulab.emulator.unsupported import no_timing
from npulab.session import chip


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


def _refusing(name: str) -> Callable[..., Any]:
    def refuse(fn: Callable[[], object], *args: Any, **kwargs: Any) -> None:
        # Once, so that `npulab profile` has the launches that were to be timed.
        for call in fn if isinstance(fn, list) else [fn]:
            call()
        raise no_timing(f"triton.testing.{name}")

    return refuse


@functools.cache
def install() -> None:
    triton.runtime.driver.set_active(Driver())
    with contextlib.suppress(ImportError):  # Upstream Triton has no such back end.
        importlib.import_module("triton.backends.ascend.driver").NPUUtils = Utilities  # type: ignore[attr-defined]
    for name in ("do_bench", "do_bench_npu", "do_bench_cudagraph"):
        setattr(triton.testing, name, _refusing(name))
