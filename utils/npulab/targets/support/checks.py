"""What a board would refuse before a kernel runs, and the interpreter would let through."""

import os
import re
import sys

from npulab import compiler, faults, session
from npulab.chips import Chip
from npulab.compiler.fit import add_largest_fit
from npulab.errors import KernelError, MemoryOverflow
from npulab.language import _
from npulab.launching import later_releases
from npulab.launching.launch import Launch
from npulab.results import Finding, Location

MOST_PROGRAMS = 65535
_LIFTS = "TRITON_ALL_BLOCKS_PARALLEL"
_ORDER_SENSITIVE = re.compile(r"atomic_\w+\(|inline_asm|volatile\s*=\s*True|cache_modifier\s*=")


def check_grid(launch: Launch) -> None:
    grid = " × ".join(str(size) for size in launch.grid[: 1 + max(_long_axes(launch), default=0)])
    if min(launch.grid) < 1:
        fault = faults.by_id("grid-zero")
        message = _("{kernel} is launched on a grid of {grid}.", kernel=launch.name, grid=grid)
    elif launch.blocks > MOST_PROGRAMS and not (_lifted_by_hand() or _lifted_by_default(launch)):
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


def _lifted_by_hand() -> bool:
    # As `_is_auto_map_parallel_blocks_enabled` in triton-ascend's back end reads it.
    return os.environ.get(_LIFTS, "").lower() in ("true", "1")


def _lifted_by_default(launch: Launch) -> bool:
    """As on triton-ascend's main branch by 01ac54cb1, which spares order-sensitive kernels."""
    is_later = later_releases.in_use() and session.cann() not in ("8.5", "9.0")
    if _LIFTS in os.environ or not is_later:
        return False
    return not any(_ORDER_SENSITIVE.search(function.text) for function in launch.functions)


def long_grid(launch: Launch) -> list[Finding]:
    """A warning for a grid that only the latest releases take."""
    if launch.blocks <= MOST_PROGRAMS or not _lifted_by_default(launch):
        return []
    message = _(
        "{kernel} is launched with {programs} programs. triton-ascend's main branch takes that "
        "many, but 3.2.0 and 3.2.1 take at most {most}.",
        kernel=launch.name,
        programs=launch.blocks,
        most=MOST_PROGRAMS,
    )
    fault, at = faults.by_id("grid-limit"), launch.source[0]
    return [Finding(fault.id, "warning", message, fault.fix, at.line, at.file)]


def _long_axes(launch: Launch) -> list[int]:
    return [axis for axis, size in enumerate(launch.grid) if size != 1]


def checked_compile(launch: Launch, chip: Chip, cann: str | None) -> compiler.Compiled:
    """As `compile_launch`, and an overflow names the largest tile that fits."""
    try:
        return compiler.compile_launch(launch, chip, cann)
    except MemoryOverflow as error:
        add_largest_fit(error, launch, chip, cann)
        raise


def warn(source: tuple[Location, ...], finding: Finding) -> None:
    at = next(
        (at for at in source if (at.file, at.line) == (finding.file, finding.line)), source[0]
    )
    text = _as_text(at, finding)
    grave = finding.severity == "error" and finding.rule == "out-of-bounds"
    said = _("error: {text}", text=text) if grave else _("warning: {text}", text=text)
    print(said, file=sys.stderr)


def _as_text(at: Location, finding: Finding) -> str:
    return str(KernelError(f"{finding.message} [{finding.rule}]", finding.fix, location=at))


def empty_grid(launch: Launch) -> KernelError:
    return KernelError(
        _("The grid {grid} has no programs, so there is nothing to time.", grid=launch.grid),
        _("Return before the launch when the input is empty."),
        location=launch.call_site,
        fault="grid-zero",
    )
