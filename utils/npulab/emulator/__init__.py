"""Runs unmodified triton-ascend programs with no board: values, bounds checks and hazards.

Importing this is cheap; torch and Triton are imported when one of its functions needs them.
"""

from __future__ import annotations

from collections.abc import Callable

from npulab import capture
from npulab.chips import DEFAULT_CHIP, Chip, find_chip
from npulab.launch import Launch
from npulab.results import Access

__all__ = ["accesses", "activate", "use_ranker"]

pytest_plugins = ["npulab.pytest_plugin"]


def activate(chip: Chip | str = DEFAULT_CHIP) -> None:
    """From now on `torch_npu` and the `npu` device exist, and kernels run on the CPU."""
    from npulab.emulator import executor, standin

    standin.install(find_chip(chip))
    capture.use_executor(executor.execute)


def accesses(launch: Launch) -> list[Access]:
    """Each load and store of each program, in order. Runs on a copy, and needs no `activate`."""
    from npulab.emulator import executor

    return executor.accesses(launch)


def use_ranker(rank: Callable[[list[Launch]], float] | None) -> None:
    """Autotuning takes the config whose launches `rank` puts lowest; with None, the first."""
    from npulab.emulator.standin import autotune

    autotune.use_ranker(rank)
