"""Stands in for all that a script expects around its kernels: the device, torch_npu, a driver."""

import functools

from npulab.emulator.standin import autotune, compiling, driver, modules, platform, tensors, timers
from npulab.launching import later_releases


@functools.cache
def install() -> None:
    for part in (later_releases, modules, tensors, timers, driver, autotune, compiling, platform):
        part.install()
