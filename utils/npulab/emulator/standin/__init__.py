"""Stands in for all that a script expects around its kernels: the device, torch_npu, a driver."""

from npulab.emulator.standin import autotune, driver, modules, tensors


def install() -> None:
    modules.install()
    tensors.install()
    driver.install()
    autotune.install()
