"""Stands in for all that a script expects around its kernels: the device, torch_npu, a driver."""

from __future__ import annotations

from npulab.chips import Chip
from npulab.emulator.standin import autotune, device, driver, modules, tensors


def install(chip: Chip) -> None:
    device.use_chip(chip)
    modules.install()
    tensors.install()
    driver.install()
    autotune.install()
