"""How far the model's estimates were from published board timings that it was not fitted to.

benchmarks/calibration/fit.py writes the file behind this.
"""

import functools
import json
from dataclasses import dataclass
from pathlib import Path

from npulab.system.files import refuse_newer

FILE = Path(__file__).with_name("calibration.json")
FORMAT = 1
# For estimates that rest on nominal or assumed costs. A judgement: no timing has tested it.
UNTESTED_FACTOR = 3.0


@dataclass(frozen=True)
class BoardTiming:
    """One published timing. `held_out_us` comes from a fit that saw nothing of its source."""

    id: str
    source: str
    chip: str
    published_us: float
    held_out_us: float
    fitted_us: float
    roofline_us: float
    # Shared by the two cases of a published before and after.
    pair: str | None = None
    published_busiest: str | None = None
    held_out_busiest: str | None = None


@dataclass(frozen=True)
class Errors:
    """An error is the distance from the published time, as a share of it."""

    cases: int
    median_error: float
    worst_factor: float
    share_within_2x: float
    pairs_in_order: int
    pairs: int


@dataclass(frozen=True)
class Calibration:
    compiler: str
    parameters: dict[str, float]
    cases: tuple[BoardTiming, ...]
    held_out: Errors
    fitted: Errors
    roofline: Errors
    held_out_by_source: dict[str, Errors]
    busiest_pipe_right: int
    busiest_pipe_published: int
    # Nineteen in twenty held-out estimates were within this factor of the board, either way.
    band_factor: float


@functools.cache
def load() -> Calibration:
    import pydantic

    saved = json.loads(FILE.read_text("utf-8"))
    refuse_newer(FILE, saved.pop("format"), FORMAT)
    return pydantic.TypeAdapter(Calibration).validate_python(saved)
