"""Mixed precision: the device's autocast, under both its names. The CPU's does the work,
with its own list of the operators that run in half precision."""

import functools
from collections.abc import Callable
from typing import Any

import torch

from npulab.emulator.standin import device


class Autocast(torch.autocast):
    def __init__(
        self, enabled: bool = True, dtype: Any = torch.float16, cache_enabled: bool = True
    ) -> None:
        super().__init__("npu", dtype, enabled, cache_enabled)


def autocasting(start: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(start)
    def starting(
        context: Any, device_type: str, dtype: Any = None, *args: Any, **kwargs: Any
    ) -> None:
        if device.is_npu(device_type):
            device_type, dtype = "cpu", dtype or torch.float16
        start(context, device_type, dtype, *args, **kwargs)

    return starting
