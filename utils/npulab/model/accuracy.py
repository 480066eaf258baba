"""How far the model's estimates were from published board timings that it was not fitted to.

benchmarks/calibration/fit.py writes the file behind this.
"""

import functools
import json
from dataclasses import dataclass, field
from pathlib import Path

from npulab.results import Caveat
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
    kind: str = "vector"
    kernel: str = ""
    # Shared by the settings of one kernel on one problem.
    sweep: str | None = None
    caveats: tuple[Caveat, ...] = ()


@dataclass(frozen=True)
class Errors:
    """An error is the distance from the published time, as a share of it."""

    cases: int
    median_error: float
    worst_factor: float
    share_within_2x: float
    pairs_in_order: int
    pairs: int
    share_within_1_6x: float = 0


@dataclass(frozen=True)
class Kind:
    """Vector, cube or mix kernels."""

    held_out: Errors
    roofline: Errors
    # A new kernel's estimate is expected within this factor of the board nine times in ten.
    band_factor: float
    # The timings inside a band that was set without their source; and the same of `checks`.
    in_band: int
    checks_in_band: int
    checks: int


@dataclass(frozen=True)
class Calibration:
    compiler: str
    parameters: dict[str, float]
    cases: tuple[BoardTiming, ...]
    held_out: Errors
    fitted: Errors
    roofline: Errors
    # The five largest of `sources`: the released trust page has five markers to draw them with.
    held_out_by_source: dict[str, Errors]
    busiest_pipe_right: int
    busiest_pipe_published: int
    # That of vector kernels.
    band_factor: float
    sources: dict[str, Errors] = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    # Timings of low confidence, which set neither a parameter nor a band.
    checks: tuple[BoardTiming, ...] = ()
    # For each sweep, the board's time at the model's favourite setting, over the board's best.
    sweeps: dict[str, float] = field(default_factory=dict)


@functools.cache
def load() -> Calibration:
    import pydantic

    saved = json.loads(FILE.read_text("utf-8"))
    refuse_newer(FILE, saved.pop("format"), FORMAT)
    return pydantic.TypeAdapter(Calibration).validate_python(saved)
