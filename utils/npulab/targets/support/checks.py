"""What a board would refuse before a kernel runs, and the interpreter would let through."""

import os
import sys

from npulab import compiler, faults
from npulab.chips import Chip
from npulab.compiler.fit import add_largest_fit
from npulab.errors import KernelError, MemoryOverflow
from npulab.language import _
from npulab.launching.launch import Launch
from npulab.results import Finding, Location

MOST_PROGRAMS = 65535


def check_grid(launch: Launch) -> None:
    grid = " × ".join(str(size) for size in launch.grid[: 1 + max(_long_axes(launch), default=0)])
    # As `_is_auto_map_parallel_blocks_enabled` in triton-ascend's back end reads it.
    lifted = os.environ.get("TRITON_ALL_BLOCKS_PARALLEL", "").lower() in ("true", "1")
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


def checked_compile(launch: Launch, chip: Chip, cann: str | None) -> compiler.Compiled:
    """As `compile_launch`, and an overflow names the largest tile that fits."""
    try:
        return compiler.compile_launch(launch, chip, cann)
    except MemoryOverflow as error:
        add_largest_fit(error, launch, chip, cann)
        raise


def warn(launch: Launch, finding: Finding) -> None:
    at = launch.locate(finding.file, finding.line) or launch.source[0]
    print(_("warning: {text}", text=_as_text(at, finding)), file=sys.stderr)


def _as_text(at: Location, finding: Finding) -> str:
    return str(KernelError(f"{finding.message} [{finding.rule}]", finding.fix, location=at))


def empty_grid(launch: Launch) -> KernelError:
    return KernelError(
        _("The grid {grid} has no programs, so there is nothing to time.", grid=launch.grid),
        _("Return before the launch when the input is empty."),
        location=launch.call_site,
        fault="grid-zero",
    )
