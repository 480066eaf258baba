"""Fits the pipe model's parameters to published board timings, and tests them on each source
left out in turn.

    python benchmarks/calibration/fit.py [--write]
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import math
import statistics
from collections.abc import Sequence

import numpy as np
from cases import Case, build, published
from scipy.optimize import least_squares

from npulab.compiler import choice
from npulab.model import accuracy
from npulab.model.activity import Activity
from npulab.model.parameters import Parameters
from npulab.model.steps import Unit
from npulab.model.timing import time_launch, with_contention
from npulab.storage import plain
from npulab.system.files import write_atomically

FITTED = (
    "launch_ns",
    "argument_line_ns",
    "block_start_cycles",
    "code_fetch_cycles",
    "call_cycles",
    "ub_access_cycles",
    "vector_latency_cycles",
    "vector_slowdown",
    "read_latency_ns",
    "write_latency_ns",
    "row_cycles",
    "unaligned_row_cycles",
    "hbm_turnaround",
)
# Against 1 for a duration: a pipe's time, and the pull of each parameter to its nominal value.
PIPE_WEIGHT = 0.25
NOMINAL_WEIGHT = 0.1
# Errors past this count less than their square: boards scatter by as much between launches.
TYPICAL_ERROR = 0.1


def predict(case: Case, parameters: Parameters) -> tuple[float, dict[str, float]]:
    """The duration, and the time of each pipe that the source gives, as msprof would count it."""
    timing = time_launch(case.workload, case.chip, parameters)
    if not case.published_pipes_us:
        return timing.duration_us, {}
    pipes = Activity(case.workload, with_contention(case.workload, timing)).pipes()
    waves = case.workload.blocks.total() / timing.dealt.cores
    times = {name: (pipe.time_us or 0) * math.ceil(waves) / waves for name, pipe in pipes.items()}
    return timing.duration_us, times


def fit(cases: Sequence[Case]) -> Parameters:
    nominal = np.array([getattr(Parameters(), name) for name in FITTED])

    def parameters(logs: np.ndarray) -> Parameters:
        values = (nominal * np.exp(logs - 1)).tolist()
        return Parameters(**dict(zip(FITTED, values, strict=True)))

    def residuals(logs: np.ndarray) -> list[float]:
        errors = list(NOMINAL_WEIGHT * (logs - 1))
        for case in cases:
            duration, pipes = predict(case, parameters(logs))
            errors.append(math.log(duration / case.published_us))
            for name, published_us in case.published_pipes_us.items():
                errors.append(PIPE_WEIGHT * math.log(pipes[name] / published_us))
        return errors

    # The logs are held plus one, because the solver's steps are relative to them.
    start = np.ones(len(FITTED))
    options = {"diff_step": 0.01, "ftol": 1e-3, "max_nfev": 15}
    best = least_squares(residuals, start, loss="soft_l1", f_scale=TYPICAL_ERROR, **options)
    found = parameters(best.x)
    return Parameters(**{name: float(f"{getattr(found, name):.3g}") for name in FITTED})


def roofline_us(case: Case) -> float:
    """Each tensor once at HBM's peak, or the vector work on all cores at its tabulated rate."""
    steps = case.workload.steps
    cycles = sum(step.cycles * times for step, times in steps.items() if step.unit == Unit.V)
    computing = cycles / case.chip.vector_cores / case.chip.clock_mhz
    return max(case.tensor_bytes / case.chip.hbm_gb_per_s / 1000, computing)


def outcome(case: Case, held_out: Parameters, fitted: Parameters) -> accuracy.BoardTiming:
    duration, pipes = predict(case, held_out)
    times = (duration, predict(case, fitted)[0], roofline_us(case))
    return accuracy.BoardTiming(
        case.id,
        case.source,
        case.chip.name,
        case.published_us,
        *(float(f"{time:.5g}") for time in times),
        case.pair,
        *(max(each, key=each.get, default=None) for each in (case.published_pipes_us, pipes)),
    )


def factors(rows: Sequence[accuracy.BoardTiming], column: str) -> list[float]:
    ratios = (getattr(row, column) / row.published_us for row in rows)
    return [max(ratio, 1 / ratio) for ratio in ratios]


def errors(rows: Sequence[accuracy.BoardTiming], column: str) -> accuracy.Errors:
    pairs = [
        sorted((row for row in rows if row.pair == pair), key=lambda row: row.published_us)
        for pair in {row.pair for row in rows if row.pair}
    ]
    return accuracy.Errors(
        len(rows),
        round(statistics.median(abs(getattr(r, column) / r.published_us - 1) for r in rows), 3),
        round(max(factors(rows, column)), 2),
        round(statistics.mean(factor <= 2 for factor in factors(rows, column)), 3),
        sum(getattr(fast, column) < getattr(slow, column) for fast, slow in pairs),
        len(pairs),
    )


def calibrate(cases: Sequence[Case]) -> accuracy.Calibration:
    sources = sorted({case.source for case in cases})
    fitted = fit(cases)
    without = {source: fit([c for c in cases if c.source != source]) for source in sources}
    rows = tuple(outcome(case, without[case.source], fitted) for case in cases)
    with_pipes = [row for row in rows if row.published_busiest]
    return accuracy.Calibration(
        choice.find().version,
        {name: getattr(fitted, name) for name in FITTED},
        rows,
        errors(rows, "held_out_us"),
        errors(rows, "fitted_us"),
        errors(rows, "roofline_us"),
        {s: errors([row for row in rows if row.source == s], "held_out_us") for s in sources},
        sum(row.held_out_busiest == row.published_busiest for row in with_pipes),
        len(with_pipes),
        round(float(np.quantile(factors(rows, "held_out_us"), 0.95, method="higher")), 2),
    )


def show(result: accuracy.Calibration) -> None:
    print(f"{'µs':36}{'published':>10}{'held out':>10}{'fitted':>10}{'roofline':>10}")
    for row in result.cases:
        times = (row.published_us, row.held_out_us, row.fitted_us, row.roofline_us)
        wrong = f"  busiest: {row.held_out_busiest}, not {row.published_busiest}"
        note = wrong if row.held_out_busiest != row.published_busiest else ""
        print(f"{row.id:36}{''.join(f'{time:10.2f}' for time in times)}{note}")
    for name, value in result.parameters.items():
        print(f"{name:36}{value:10g}  (nominal {getattr(Parameters(), name):g})")
    summaries = {"held out": result.held_out, "fitted": result.fitted, "roofline": result.roofline}
    for name, summary in {**summaries, **result.held_out_by_source}.items():
        print(name, dataclasses.asdict(summary))
    print(f"busiest pipe right: {result.busiest_pipe_right} of {result.busiest_pipe_published}")
    print(f"band: {result.band_factor}× either way")
    print("goal, held out: median error 0.2, 0.9 within 2×, every pair and every busiest pipe")


def as_text(document: dict) -> str:
    """A case a line."""
    return json.dumps(document).replace('{"id"', '\n {"id"').replace(", \n", ",\n") + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--write", action="store_true", help="put the result into the package")
    arguments = parser.parse_args()
    result = calibrate([build(row) for row in published()])
    show(result)
    if arguments.write:
        document = {"format": accuracy.FORMAT, **plain(result)}
        write_atomically(accuracy.FILE, as_text(document))


if __name__ == "__main__":
    main()
