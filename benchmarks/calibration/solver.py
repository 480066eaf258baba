"""Finds the parameters that best explain a set of timings."""

from __future__ import annotations

import functools
import math
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from cases import Case

from npulab.model.activity import Activity
from npulab.model.parameters import Parameters
from npulab.model.timing import time_launch, with_contention

FITTED = (
    "launch_ns",
    "dispatch_ns",
    "long_dispatch_ns",
    "handover_cycles",
    "block_start_cycles",
    "code_fetch_cycles",
    "call_cycles",
    "ub_access_cycles",
    "flag_cycles",
    "cross_core_cycles",
    "vector_latency_cycles",
    "vector_slowdown",
    "read_latency_ns",
    "write_latency_ns",
    "row_cycles",
    "cube_row_cycles",
    "unaligned_row_cycles",
    "hbm_turnaround",
)
# Against 1 for a duration: a pipe's time, and the pull of each parameter to its nominal value.
PIPE_WEIGHT = 0.25
NOMINAL_WEIGHT = 0.1
# Errors past this count less than their square: boards scatter by as much between launches.
TYPICAL_ERROR = 0.1
# One kernel at many sizes says little more than it does at this many.
TIMINGS_A_KERNEL = 4
ROUNDS, NUDGE, LONGEST_STEP = 6, 0.03, 0.6


def predict(case: Case, parameters: Parameters) -> tuple[float, dict[str, float]]:
    """The duration, and the time of each pipe that the source gives, as msprof would count it."""
    timings = [time_launch(work, case.chip, parameters, misses) for work, misses in case.launches]
    duration = sum(timing.duration_us for timing in timings)
    if not case.published_pipes_us:
        return duration, {}
    ((workload, _misses),), (timing,) = case.launches, timings
    pipes = Activity(workload, with_contention(workload, timing)).pipes()
    waves = workload.blocks.total() / timing.dealt.cores
    scale = math.ceil(waves) / waves
    return duration, {name: (pipe.time_us or 0) * scale for name, pipe in pipes.items()}


def _values(logs: Iterable[float]) -> dict[str, float]:
    return {n: getattr(Parameters(), n) * math.exp(x) for n, x in zip(FITTED, logs, strict=True)}


def _errors(case: Case, logs: np.ndarray) -> np.ndarray:
    return _remembered_errors(case, tuple(logs.tolist()))


@functools.cache
def _remembered_errors(case: Case, logs: tuple[float, ...]) -> np.ndarray:
    duration, pipes = predict(case, Parameters(**_values(logs)))
    by_pipe = (PIPE_WEIGHT * math.log(pipes[n] / us) for n, us in case.published_pipes_us.items())
    return np.array([math.log(duration / case.published_us), *by_pipe])


def _slopes(case: Case, logs: np.ndarray, errors: np.ndarray) -> np.ndarray:
    nudges = np.eye(len(FITTED)) * NUDGE
    return np.array([(_errors(case, logs + nudge) - errors) / NUDGE for nudge in nudges]).T


def fit(cases: Sequence[Case]) -> Parameters:
    """Gauss-Newton on the parameters' logarithms, always from their nominal values."""
    timings = Counter(case.kernel for case in cases)
    shares = [min(1, TIMINGS_A_KERNEL / timings[case.kernel]) for case in cases]

    def loss(logs: np.ndarray) -> tuple[float, list[np.ndarray]]:
        errors = [_errors(case, logs) for case in cases]
        soft = (2 * TYPICAL_ERROR * np.hypot(each, TYPICAL_ERROR).sum() for each in errors)
        return np.dot(shares, list(soft)) + NOMINAL_WEIGHT**2 * logs @ logs, errors

    logs = np.zeros(len(FITTED))
    best, errors = loss(logs)
    for turn in range(ROUNDS):
        # Slopes cost a timing for each parameter, and change slowly.
        if turn % 3 == 0:
            slopes = np.vstack([_slopes(c, logs, e) for c, e in zip(cases, errors, strict=True)])
        flat = np.concatenate(errors)
        weights = np.repeat(shares, list(map(len, errors))) / np.hypot(flat / TYPICAL_ERROR, 1)
        pull = NOMINAL_WEIGHT**2 * np.eye(len(FITTED))
        step = -np.linalg.solve(
            slopes.T * weights @ slopes + pull, slopes.T * weights @ flat + pull @ logs
        )
        step *= min(1, LONGEST_STEP / max(abs(step)))
        for length in (1, 0.4, 0.15):
            found, its_errors = loss(logs + length * step)
            if found < best:
                best, errors, logs = found, its_errors, logs + length * step
                break
    return Parameters(**{name: float(f"{value:.3g}") for name, value in _values(logs).items()})
