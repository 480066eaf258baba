"""Fits the formulas behind `npulab.baseline`, and tests them on each shape left out in turn.

    python benchmarks/calibration/builtin_operators.py [--write] [--read CANN_BENCH MSOPMODELING]

The published times are kept in the package. --read takes them again from a clone of
hicann/cann-bench and the folder into which msopmodeling 1.0.9 was installed.
"""

from __future__ import annotations

import argparse
import dataclasses
import json
import math
import statistics
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import operator_sources
from scipy.optimize import nnls

from npulab.chips import find_chip
from npulab.operators import published
from npulab.operators.published import Formula, HeldOut, Record, Row
from npulab.system.files import write_atomically

# Shapes this close, in doublings, are left out together: one would give the other away.
SAME_SHAPE = 0.3
FEWEST_TESTED = 5


def fit(rows: Sequence[Row]) -> Formula:
    """Least relative error, with no negative weight. Rows far from the rest count less."""
    terms = np.array([np.array(r.call.terms(find_chip(r.chip))) / r.duration_us for r in rows])
    trust = np.ones(len(rows))
    for _ in range(10):
        weights = nnls(terms * trust[:, None], trust)[0]
        trust = np.hypot((terms @ weights - 1) / 0.15, 1) ** -0.5
    return Formula(tuple(float(f"{weight:.4g}") for weight in weights))


def ratio(row: Row, known: Sequence[Row]) -> float | None:
    """The estimate over the published time. None where no estimate would be given."""
    if not (near := published.neighbours(row.call, known)):
        return None
    return published.estimate_us(row.call, find_chip(row.chip), fit(known), near) / row.duration_us


def tested(rows: Sequence[Row]) -> Formula:
    ratios = defaultdict(list)
    for row in rows:
        if found := ratio(row, [r for r in rows if r.call.distance(row.call) > SAME_SHAPE]):
            ratios[row.source].append(found)
    held_out = {
        source: HeldOut(
            len(each), round(statistics.median(abs(r - 1) for r in each), 3), band(each)
        )
        for source, each in ratios.items()
        if len(each) >= FEWEST_TESTED
    }
    return Formula(fit(rows).weights, held_out)


def band(ratios: Sequence[float]) -> float:
    """The factor that a new shape stays within nine times in ten."""
    factors = sorted(max(each, 1 / each) for each in ratios)
    rank = min(len(factors), math.ceil(0.9 * (len(factors) + 1)))
    return math.ceil(factors[rank - 1] * 20) / 20


def calibrate(rows: Sequence[Row]) -> Record:
    def is_fitted(row: Row) -> bool:
        cold = [r for r in rows if r.is_cold and r.call.family == row.call.family]
        return row.is_cold or all(row.call.distance(r.call) > published.NEAR for r in cold)

    marked = tuple(dataclasses.replace(row, is_fitted=is_fitted(row)) for row in rows)
    formulas = {
        family: tested([row for row in marked if row.is_fitted and row.call.family == family])
        for family in dict.fromkeys(row.call.family for row in marked)
    }
    return Record(operator_sources.SOURCES, formulas, marked)


def show(record: Record) -> None:
    for family, formula in record.formulas.items():
        own = [row for row in record.rows if row.call.family == family]
        known = [row for row in own if row.is_fitted]
        print(f"{family}: {len(known)} rows fitted")
        for source, held in formula.held_out.items():
            verdict = "; no estimates" * (held.median_error > published.MOST_ERROR)
            figures = f"median error {held.median_error:.1%}, band {held.band_factor}×"
            print(f"    {source}, {held.tested} left out in turn: {figures}{verdict}")
        if others := [abs((ratio(row, known) or 0) - 1) for row in own if not row.is_fitted]:
            print(f"    {len(others)} never fitted: {statistics.median(others):.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--read", nargs=2, type=Path, metavar=("CANN_BENCH", "MSOPMODELING"))
    parser.add_argument("--write", action="store_true", help="put the result into the package")
    arguments = parser.parse_args()
    rows = operator_sources.read(*arguments.read) if arguments.read else published.load().rows
    record = calibrate(rows)
    show(record)
    if arguments.write:
        text = json.dumps({"format": published.FORMAT, **dataclasses.asdict(record)})
        write_atomically(published.FILE, text.replace(' {"call"', '\n {"call"') + "\n")


if __name__ == "__main__":
    main()
