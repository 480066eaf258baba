"""From a compiled program to its estimated Profile."""

import functools
from collections.abc import Sequence
from typing import Any

from npulab.chips import Chip
from npulab.errors import KernelError
from npulab.language import _
from npulab.model import cache, loops, parameters, report
from npulab.model.l2 import L2, Misses, Reach, after_clearing
from npulab.model.timing import time_launch, with_contention
from npulab.model.workload import Workload, trace_launch
from npulab.results import Location, Profile


def estimate(
    program: str,
    grid: Sequence[int],
    arguments: Sequence[Any],
    chip: Chip,
    *,
    names: Sequence[str],
    files: tuple[str, ...],
    l2: L2 | None = None,
) -> Profile:
    """`names` (of the arguments) and `files` (whose lines to cite) only label the result.

    Give the launches of one call the same `l2`, in order.
    """
    traced = list(arguments)
    workload = functools.cache(lambda: _trace(program, grid, traced, files))
    key = program, arguments, chip, tuple(grid), tuple(names), files

    def remembered(misses: Misses | None) -> tuple[Profile, list[Reach]]:
        entry = cache.entry_for(*key, misses and list(misses.items()))
        if found := cache.read(entry, arguments):
            return found
        profile = _work_out(workload(), chip, misses, names)
        cache.write(entry, profile, workload())
        return profile, workload().reaches

    try:
        profile, reaches = remembered(None)
        if l2 and (misses := l2.serve(reaches, arguments)) != L2(chip).serve(reaches, arguments):
            return remembered(misses)[0]
        return profile
    finally:
        # The tracer's cycles outlive this call. L2 must see a tensor go when its owner drops it.
        traced.clear()


def _work_out(
    workload: Workload, chip: Chip, misses: Misses | None, names: Sequence[str]
) -> Profile:
    warm = misses or L2(chip).serve(workload.reaches, workload.tensors.arguments)
    timing = cold = time_launch(workload, chip, parameters.fitted(), warm)
    if after_clearing(warm) != warm:
        cold = time_launch(workload, chip, parameters.fitted(), after_clearing(warm))
    cold_us = max(cold.duration_us, timing.duration_us)
    return report.describe(workload, with_contention(workload, timing), cold_us, chip, names)


def _trace(
    program: str, grid: Sequence[int], arguments: Sequence[Any], files: tuple[str, ...]
) -> Workload:
    try:
        return trace_launch(program, grid, arguments, files)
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
