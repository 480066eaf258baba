"""What a board would refuse before a kernel runs, and the interpreter would let through."""

import functools
import os
import re
import sys
import time

from npulab import compiler, faults, session
from npulab.chips import Chip
from npulab.compiler import reduction
from npulab.errors import CompileError, KernelError, MemoryOverflow, our_work
from npulab.language import _
from npulab.launching import later_releases
from npulab.launching.grids import MOST_PROGRAMS, in_words
from npulab.launching.launch import Launch
from npulab.results import Finding, Location
from npulab.system import variables
from npulab.targets.support.cures import Cures

SEARCH_VARIABLE = "NPULAB_SEARCH_SECONDS"
# From the start of the compilation that is refused. With Python's own start, it stays under 15 s.
_SEARCH_SECONDS = 10.0
_LIFTS = "TRITON_ALL_BLOCKS_PARALLEL"
_ORDER_SENSITIVE = re.compile(r"atomic_\w+\(|inline_asm|volatile\s*=\s*True|cache_modifier\s*=")


def check_grid(launch: Launch) -> None:
    grid = in_words(launch)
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


def checked_compile(launch: Launch, chip: Chip, cann: str | None) -> compiler.Compiled:
    """As `compile_launch`, and a refusal is looked into by compiling some more."""
    started = time.monotonic()
    try:
        return compiler.compile_launch(launch, chip, cann)
    except CompileError as error:
        look_into(
            error, launch, chip, cann, started + variables.number(SEARCH_VARIABLE, _SEARCH_SECONDS)
        )
        raise


@our_work()
def look_into(
    error: CompileError, launch: Launch, chip: Chip, cann: str | None, deadline: float
) -> None:
    attempt = functools.partial(compiler.compile_launch, chip=chip, cann=cann, deadline=deadline)
    if isinstance(error, MemoryOverflow):
        Cures(error, launch, attempt, deadline).add_to_error(chip)
    elif error.fault and faults.by_id(error.fault).is_marked("unexplained"):
        reduction.add_fewest_lines(error, launch, attempt)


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
