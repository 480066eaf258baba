"""What a board would refuse before a kernel runs, and the interpreter would let through."""

from __future__ import annotations

import os
import sys

from npulab import capture, compiler, faults
from npulab.chips import Chip
from npulab.errors import KernelError, MemoryOverflow
from npulab.language import _
from npulab.launch import Launch
from npulab.results import Finding, Location

MOST_PROGRAMS = 65535


def check_grid(launch: Launch) -> None:
    grid = " × ".join(str(size) for size in launch.grid[: 1 + max(_long_axes(launch), default=0)])
    lifted = os.environ.get("TRITON_ALL_BLOCKS_PARALLEL", "0") != "0"
    if min(launch.grid) < 1:
        fault = faults.by_id("grid-zero")
        message = _("{kernel} is launched on a grid of {grid}.", kernel=launch.name, grid=grid)
    elif launch.blocks > MOST_PROGRAMS and not lifted:
        fault = faults.by_id("grid-limit")
        message = _(
            "{kernel} is launched with {programs} programs, and an NPU takes at most {most}.",
            kernel=launch.name,
            programs=f"{grid} = {launch.blocks}" if "×" in grid else grid,
            most=MOST_PROGRAMS,
        )
    else:
        return
    raise KernelError(
        f"{message}\n{fault.cause}", fault.fix, location=launch.call_site, fault=fault.id
    )


def _long_axes(launch: Launch) -> list[int]:
    return [axis for axis, size in enumerate(launch.grid) if size != 1]


def checked_compile(launch: Launch, chip: Chip) -> compiler.Compiled:
    """As `compile_launch`, and an overflow names the largest tile that fits."""
    try:
        return compiler.compile_launch(launch, chip)
    except MemoryOverflow as error:
        compiler.add_largest_fit(error, launch, chip)
        raise


def warn(launch: Launch, finding: Finding) -> None:
    at = launch.locate(finding.file, finding.line) or launch.source[0]
    print(_("warning: {text}", text=_as_text(at, finding)), file=sys.stderr)


def _as_text(at: Location, finding: Finding) -> str:
    return str(KernelError(f"{finding.message} [{finding.rule}]", finding.fix, location=at))


def checking_watcher(chip: Chip) -> capture.Watcher:
    """Makes a plain launch on the emulator fail where it would fail on a board."""

    def before(launch: Launch) -> None:
        check_grid(launch)
        checked_compile(launch, chip)

    def after(launch: Launch, hazards: list[Finding]) -> None:
        for hazard in hazards:
            if hazard.severity != "hint":
                warn(launch, hazard)

    return capture.Watcher(before, after)
