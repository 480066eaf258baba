"""Fits the pipe model's parameters to published board timings, and tests them on each source
left out in turn.

    python benchmarks/calibration/fit.py [--checkouts FOLDER] [--write]

FOLDER holds clones of the repositories whose kernels are not rewritten here. Without it their
timings are left out, and the script names those repositories.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import math
import statistics
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from cases import Case, build_all, published
from solver import FITTED, fit, predict

from npulab.compiler import choice
from npulab.model import accuracy, bands
from npulab.model.accuracy import BoardTiming
from npulab.model.parameters import Parameters
from npulab.model.steps import Unit
from npulab.model.timing import time_launch
from npulab.storage import plain
from npulab.system.files import write_atomically

BAND_HOLDS = 0.9
# With fewer sources than this, a kind's own errors cannot show that it is easier than the others.
ENOUGH_SOURCES = 5


def roofline_us(case: Case) -> float:
    """Each tensor once at HBM's peak, or the vector or cube work at its rate on all cores."""

    def cycles(unit: Unit) -> float:
        steps = (item for workload, _ in case.launches for item in workload.steps.items())
        return sum(step.cycles * times for step, times in steps if step.unit == unit)

    chip = case.chip
    computing = max(cycles(Unit.V) / chip.vector_cores, cycles(Unit.M) / chip.cube_cores)
    return max(case.tensor_bytes / chip.hbm_gb_per_s / 1000, computing / chip.clock_mhz)


def outcome(case: Case, held_out: Parameters, fitted: Parameters) -> BoardTiming:
    duration, pipes = predict(case, held_out)
    times = (duration, predict(case, fitted)[0], roofline_us(case))
    timed = [
        (work, time_launch(work, case.chip, held_out, missed)) for work, missed in case.launches
    ]
    return BoardTiming(
        case.id,
        case.source,
        case.chip.name,
        case.published_us,
        *(float(f"{time:.5g}") for time in times),
        case.pair,
        *(max(each, key=each.get, default=None) for each in (case.published_pipes_us, pipes)),
        kind=case.kind,
        kernel=case.kernel,
        sweep=case.sweep,
        caveats=bands.caveats(*max(timed, key=lambda each: each[1].duration)),
    )


def factor(row: BoardTiming, column: str = "held_out_us") -> float:
    ratio = getattr(row, column) / row.published_us
    return max(ratio, 1 / ratio)


def errors(rows: Sequence[BoardTiming], column: str = "held_out_us") -> accuracy.Errors:
    pairs = [
        sorted((row for row in rows if row.pair == pair), key=lambda row: row.published_us)
        for pair in {row.pair for row in rows if row.pair}
    ]
    factors = [factor(row, column) for row in rows]
    return accuracy.Errors(
        len(rows),
        round(statistics.median(abs(getattr(r, column) / r.published_us - 1) for r in rows), 3),
        round(max(factors), 2),
        round(statistics.mean(each <= 2 for each in factors), 3),
        sum(getattr(fast, column) < getattr(slow, column) for fast, slow in pairs),
        len(pairs),
        round(statistics.mean(each <= 1.6 for each in factors), 3),
    )


def holding(rows: Sequence[BoardTiming]) -> float:
    """The factor that a new kernel stays within nine times in ten.

    A kernel's timings share their error, so each kernel counts once; and the new one counts too,
    as worse than any seen. This is the split conformal bound.
    """
    timings = Counter(row.kernel for row in rows)
    needed, held = BAND_HOLDS * (len(timings) + 1), 0.0
    for row in sorted(rows, key=factor):
        if (held := held + 1 / timings[row.kernel]) >= needed:
            break
    return math.ceil(factor(row) * 20) / 20


def band(rows: Sequence[BoardTiming], kind: str) -> float:
    few = len({row.source for row in rows if row.kind == kind}) < ENOUGH_SOURCES
    kinds = {row.kind for row in rows} if few else {kind}
    return max(holding([row for row in rows if row.kind == each]) for each in kinds)


def is_inside(row: BoardTiming, rows: Sequence[BoardTiming]) -> bool:
    """Whether a band that was set without this row's source holds it."""
    others = [other for other in rows if other.source != row.source]
    return factor(row) <= bands.factor(band(others, row.kind), row.caveats)


def of_kind(kind: str, rows: Sequence[BoardTiming], checks: Sequence[BoardTiming]) -> accuracy.Kind:
    own, checked = ([row for row in each if row.kind == kind] for each in (rows, checks))
    return accuracy.Kind(
        errors(own),
        errors(own, "roofline_us"),
        band(rows, kind),
        sum(is_inside(row, rows) for row in own),
        sum(is_inside(row, rows) for row in checked),
        len(checked),
    )


def regrets(rows: Sequence[BoardTiming]) -> dict[str, float]:
    """For each sweep: the board's time at the model's favourite, over the board's best."""
    found = {}
    for sweep in sorted({row.sweep for row in rows if row.sweep}):
        own = [row for row in rows if row.sweep == sweep]
        favourite = min(own, key=lambda row: row.held_out_us)
        found[sweep] = round(favourite.published_us / min(row.published_us for row in own), 3)
    return found


def calibrate(cases: Sequence[Case]) -> accuracy.Calibration:
    used = [case for case in cases if case.is_fitted]
    sources = sorted({case.source for case in used})
    fitted = fit(used)
    without = {source: fit([c for c in used if c.source != source]) for source in sources}
    rows, checks = (
        tuple(
            outcome(c, without.get(c.source, fitted), fitted) for c in cases if c.is_fitted == is_
        )
        for is_ in (True, False)
    )
    with_pipes = [row for row in rows if row.published_busiest]
    kinds = {kind: of_kind(kind, rows, checks) for kind in dict.fromkeys(r.kind for r in rows)}
    by_source = {name: errors([row for row in rows if row.source == name]) for name in sources}
    return accuracy.Calibration(
        choice.find().version,
        {name: getattr(fitted, name) for name in FITTED},
        rows,
        errors(rows),
        errors(rows, "fitted_us"),
        errors(rows, "roofline_us"),
        dict(sorted(by_source.items(), key=lambda item: -item[1].cases)[:5]),
        sum(row.held_out_busiest == row.published_busiest for row in with_pipes),
        len(with_pipes),
        kinds["vector"].band_factor,
        by_source,
        kinds,
        checks,
        regrets(rows),
    )


def show(result: accuracy.Calibration) -> None:
    print(f"{'µs':36}{'published':>10}{'held out':>10}{'fitted':>10}{'roofline':>10}")
    for row in (*result.cases, *result.checks):
        times = (row.published_us, row.held_out_us, row.fitted_us, row.roofline_us)
        notes = [*["only a check"] * (row in result.checks), *row.caveats]
        if row.held_out_busiest != row.published_busiest:
            notes.append(f"busiest: {row.held_out_busiest}, not {row.published_busiest}")
        print(f"{row.id:36}{''.join(f'{time:10.2f}' for time in times)}  {', '.join(notes)}")
    for name, value in result.parameters.items():
        print(f"{name:36}{value:10g}  (nominal {getattr(Parameters(), name):g})")
    summaries = {"held out": result.held_out, "fitted": result.fitted, "roofline": result.roofline}
    for name, summary in {**summaries, **result.sources, **result.kinds}.items():
        print(name, dataclasses.asdict(summary))
    print(f"busiest pipe right: {result.busiest_pipe_right} of {result.busiest_pipe_published}")
    print("the board's time at the model's favourite, over its best:", result.sweeps)
    print("goals: median error 0.12 (vector) and 0.2 (cube, mix, with 0.9 within 1.6×);")
    print("each band holds 0.9; each favourite is within 1.1 of the best")


def as_text(document: dict) -> str:
    """A case a line."""
    return json.dumps(document).replace('{"id"', '\n {"id"').replace(", \n", ",\n") + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--checkouts", type=Path, metavar="FOLDER")
    parser.add_argument("--write", action="store_true", help="put the result into the package")
    arguments = parser.parse_args()
    cases = build_all(arguments.checkouts)
    if arguments.write and len(cases) < len(published()):
        parser.error("--write needs every timing")
    result = calibrate(cases)
    show(result)
    if arguments.write:
        write_atomically(accuracy.FILE, as_text({"format": accuracy.FORMAT, **plain(result)}))


if __name__ == "__main__":
    main()
