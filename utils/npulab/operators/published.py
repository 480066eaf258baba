"""Published times of CANN's operators, and what they say of a call that is not among them.

benchmarks/calibration/builtin_operators.py writes the file behind this.
"""

import functools
import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from npulab.chips import Chip, find_chip
from npulab.operators.calls import Call, Family
from npulab.system.files import refuse_newer

FILE = Path(__file__).with_name("published.json")
FORMAT = 1
# No estimate is given past this held-out error, or this many doublings from every published row.
MOST_ERROR = 0.3
NEAR = 2
_NEIGHBOURS = 3


@dataclass(frozen=True)
class Row:
    call: Call
    chip: str
    duration_us: float
    # As the source gives them.
    operator: str
    shapes: str
    source: str
    # Otherwise the source does not say what L2 held.
    is_cold: bool
    # A time from inside a model only tests the formula, where a cold one is near.
    is_fitted: bool = True


@dataclass(frozen=True)
class HeldOut:
    """Each shape left out in turn. `tested` counts those that had a neighbour left."""

    tested: int
    median_error: float
    band_factor: float


@dataclass(frozen=True)
class Formula:
    weights: tuple[float, ...]
    # By source, so that one's many easy rows do not vouch for another's. Too few rows give none.
    held_out: dict[str, HeldOut] = field(default_factory=dict)

    def time_us(self, call: Call, chip: Chip) -> float:
        return sum(w * term for w, term in zip(self.weights, call.terms(chip), strict=True))


@dataclass(frozen=True)
class Record:
    # By the name that rows use: where the times are, to the file.
    sources: dict[str, str]
    formulas: dict[Family, Formula]
    rows: tuple[Row, ...]


@functools.cache
def load() -> Record:
    import pydantic

    saved = json.loads(FILE.read_text("utf-8"))
    refuse_newer(FILE, saved.pop("format"), FORMAT)
    return pydantic.TypeAdapter(Record).validate_python(saved)


def nearest(call: Call, rows: Sequence[Row]) -> list[Row]:
    """The fitted rows of its family, the most like it first."""
    own = (row for row in rows if row.is_fitted and row.call.family == call.family)
    return sorted(own, key=lambda row: call.distance(row.call))


def neighbours(call: Call, rows: Sequence[Row]) -> list[Row]:
    return [row for row in nearest(call, rows)[:_NEIGHBOURS] if call.distance(row.call) <= NEAR]


def estimate_us(call: Call, chip: Chip, formula: Formula, near: Sequence[Row]) -> float:
    """The formula's time, corrected by how far it is out on the neighbours."""
    shares = [1 / (0.25 + call.distance(row.call)) for row in near]
    misses = (row.duration_us / formula.time_us(row.call, find_chip(row.chip)) for row in near)
    mean = sum(s * math.log(miss) for s, miss in zip(shares, misses, strict=True)) / sum(shares)
    return formula.time_us(call, chip) * math.exp(mean)
