"""From a compiled program to its estimated Profile."""

from collections.abc import Sequence
from typing import Any

from npulab.chips import Chip
from npulab.errors import KernelError
from npulab.language import _
from npulab.model import cache, loops, parameters, report
from npulab.model.timing import time_launch, with_contention
from npulab.model.workload import trace_launch
from npulab.results import Location, Profile


def estimate(
    program: str,
    grid: Sequence[int],
    arguments: Sequence[Any],
    chip: Chip,
    *,
    names: Sequence[str],
    files: tuple[str, ...],
) -> Profile:
    """`names` (of the arguments) and `files` (whose lines to cite) only label the result."""
    entry = cache.entry_for(program, arguments, chip, tuple(grid), tuple(names), files)
    if remembered := cache.read(entry, arguments):
        return remembered
    try:
        workload = trace_launch(program, grid, arguments, files)
    except loops.EndlessLoop as loop:
        raise KernelError(
            _(
                "This loop does not end, or not within the {limit:,} iterations that the pipe "
                "model follows one by one.",
                limit=loops.MOST_EXECUTED,
            ),
            _("Check that its counter moves toward its bound, by a step that is not zero."),
            location=Location(*loop.place) if loop.place else None,
            fault="endless-loop",
        ) from None
    timing = with_contention(workload, time_launch(workload, chip, parameters.fitted()))
    cold = time_launch(workload, chip, parameters.fitted(), cold=True)
    profile = report.describe(workload, timing, cold.duration_us, chip, names)
    cache.write(entry, profile, workload.tensors)
    return profile
