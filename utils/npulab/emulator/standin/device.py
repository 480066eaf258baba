"""What `torch.npu` offers. There is one device, and it answers to any index."""

from __future__ import annotations

import contextlib
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from npulab.emulator.standin.graphs import (
    NPUGraph,
    graph,
    graph_pool_handle,
    is_current_stream_capturing,
)
from npulab.emulator.standin.timers import Event
from npulab.session import chip

__all__ = [
    "Event",
    "ExternalEvent",
    "NPUGraph",
    "Stream",
    "can_device_access_peer",
    "current_device",
    "current_stream",
    "default_generators",
    "default_stream",
    "device",
    "device_count",
    "device_of",
    "empty_cache",
    "get_amp_supported_dtype",
    "get_device_limit",
    "get_device_name",
    "get_device_properties",
    "get_rng_state",
    "get_rng_state_all",
    "get_soc_version",
    "graph",
    "graph_pool_handle",
    "init",
    "initial_seed",
    "ipc_collect",
    "is_available",
    "is_bf16_supported",
    "is_current_stream_capturing",
    "is_initialized",
    "is_jit_compile_false",
    "manual_seed",
    "manual_seed_all",
    "seed",
    "seed_all",
    "set_compile_mode",
    "set_device",
    "set_option",
    "set_per_process_memory_fraction",
    "set_rng_state",
    "set_rng_state_all",
    "set_stream",
    "stream",
    "synchronize",
]
# The device types that mean the emulated NPU.
NAMES = {"npu"}
_MIB = 2**20
# As `SocVersion` in torch_npu's NpuVariables.h counts them.
_SOC_VERSIONS = {
    f"Ascend910{name}": number
    for first, names in ((220, "B1 B2 B2C B3 B4"), (250, "_9391 _9392 _9381 _9382 _9372 _9362"))
    for number, name in enumerate(names.split(), first)
}


def is_npu(target: Any) -> bool:
    if isinstance(target, str):
        return target.partition(":")[0] in NAMES
    return type(target) is int or getattr(target, "type", None) in NAMES


def is_available(*args: Any, **kwargs: Any) -> bool:
    return True


is_initialized = is_bf16_supported = is_jit_compile_false = can_device_access_peer = is_available


def device_count() -> int:
    return 1


def current_device() -> int:
    return 0


def get_device_name(device: Any = None) -> str:
    return chip().name


def get_device_properties(device: Any = None) -> SimpleNamespace:
    return SimpleNamespace(
        name=chip().name,
        total_memory=chip().hbm_gib * 1024 * _MIB,
        cube_core_num=chip().cube_cores,
        vector_core_num=chip().vector_cores,
        L2_cache_size=chip().l2_mib * _MIB,
    )


def get_soc_version() -> int:
    return _SOC_VERSIONS[chip().name]


def get_device_limit(device: Any = None) -> dict[str, int]:
    return {"cube_core_num": chip().cube_cores, "vector_core_num": chip().vector_cores}


def get_amp_supported_dtype() -> list[Any]:
    return [torch.float16, torch.bfloat16]


def synchronize(*args: Any, **kwargs: Any) -> None:
    """Work is done by the time that its call returns, so there is nothing to wait for or set."""


init = empty_cache = set_device = set_stream = set_compile_mode = set_option = synchronize
ipc_collect = set_per_process_memory_fraction = synchronize


class _CountingGenerator(torch._C.Generator):
    """A device's state is a seed and an offset, which kernels that draw numbers take and move."""

    offset = 0

    def get_state(self) -> Any:
        words = np.array([self.initial_seed(), self.offset], np.uint64)
        return torch.from_numpy(words.view(np.uint8))

    def set_state(self, state: Any) -> Any:
        seed, self.offset = state.numpy().view(np.uint64).tolist()
        return self if seed == self.initial_seed() else self.manual_seed(seed)


default_generators = (_CountingGenerator(),)


def manual_seed(seed: int) -> None:
    torch.default_generator.manual_seed(seed)
    default_generators[0].manual_seed(seed).offset = 0


manual_seed_all = manual_seed
initial_seed = torch.default_generator.initial_seed
seed = seed_all = torch.default_generator.seed


def get_rng_state(device: Any = None) -> Any:
    return torch.get_rng_state()


def set_rng_state(state: Any, device: Any = None) -> None:
    torch.set_rng_state(state)


def get_rng_state_all() -> list[Any]:
    return [get_rng_state()]


def set_rng_state_all(states: Any) -> None:
    set_rng_state(next(iter(states)))


def device(which: Any) -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext()


stream = device_of = device


ExternalEvent = Event


class Stream(contextlib.nullcontext):
    npu_stream = 0

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(self)

    wait_event = wait_stream = synchronize = synchronize
    query = is_available

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record()
        return event


current_stream = default_stream = Stream
