"""What profiling gives: plain data. What a source lacks is None or empty, never zero.

Field names are the keys of the saved JSON, so they may be added to but never renamed.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from npulab.chips import match_chip
from npulab.language import _

Provenance = Literal["measured", "simulated", "estimated", "published"]
Severity = Literal["error", "warning", "hint"]
KernelKind = Literal["vector", "cube", "mix"]
# What widens an estimate's band; figures/wording.py puts each in words.
Caveat = Literal[
    "guessed",
    "scalar-gm",
    "assumed-rates",
    "few-handovers",
    "idle-cube",
    "padded-arguments",
    "sampled",
]
Verdict = Literal["memory", "compute", "latency"]

# In a mix kernel `scalar` and `mte2` are the vector cores'; the cube cores' own are named apart.
PIPES = ("scalar", "mte2", "vector", "mte3", "cube_scalar", "cube_mte2", "mte1", "cube", "fixpipe")
# Published timings show blocks starting twice as fast when their arguments take no more than this.
SHORT_ARGUMENT_BYTES = 64
# A saved profile tells of a GPU by its target alone.
_GPU_TARGETS = ("cuda",)


@dataclass(frozen=True, slots=True)
class Location:
    """A line of the learner's code."""

    file: str
    line: int
    text: str = ""

    @property
    def short_file(self) -> str:
        """The file's name, or "cell" for the throw-away file behind a notebook cell."""
        if "ipykernel" in self.file or self.file.startswith(("<ipython-input", "<cell")):
            return _("cell")
        return self.file.replace("\\", "/").rpartition("/")[2]

    def __str__(self) -> str:
        return f"{self.short_file}:{self.line}"


@dataclass(frozen=True, slots=True)
class Pipe:
    """Busy time of one pipe, and its share (0 to 1) of a core's time; the mean over cores."""

    time_us: float | None = None
    ratio: float | None = None


@dataclass(frozen=True, slots=True)
class Core:
    """One row of a per-core table."""

    name: str
    time_us: float | None = None
    blocks: int | None = None
    pipes: dict[str, Pipe] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Event:
    """One bar of a timeline."""

    pipe: str
    name: str
    start_us: float
    duration_us: float
    core: str = ""
    block: int | None = None
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class LineCost:
    """Busy time that one source line causes on a core. `pipes` splits it where that is known."""

    file: str
    line: int
    time_us: float
    pipes: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Buffer:
    """A piece of on-chip memory. Two offsets mean double buffering. Buffers may share space."""

    size_bytes: int
    offsets: tuple[int, ...]
    description: str
    space: str = "ub"
    lifetime: tuple[int, int] | None = None
    location: Location | None = None


@dataclass(frozen=True, slots=True)
class Transfer:
    """All that one load or store moves between GM and a core, summed over the grid."""

    direction: Literal["read", "write"]
    count: int
    total_bytes: int
    # The typical unbroken stretch of GM in one transfer; below its size when strided.
    run_bytes: int
    element_bytes: int
    aligned: bool = True
    # Done by the scalar unit, or an element at a time inside the library call.
    elementwise: bool = False
    argument: str | None = None
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class ScalarLoop:
    """Tensor work that the compiler runs an element at a time. Figures are for one core."""

    operation: str
    dtype: str
    elements: int
    time_us: float
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Overrun:
    """A compiled transfer that reaches outside its tensor, in elements from the pointer."""

    direction: Literal["read", "write"]
    argument: str
    first: int
    last: int
    elements: int
    block: int
    file: str | None = None
    line: int | None = None


@dataclass(frozen=True, slots=True)
class TensorUse:
    """A tensor argument. Within one Trace, equal `storage` numbers mean the same memory."""

    name: str
    shape: tuple[int, ...]
    dtype: str
    size_bytes: int | None = None
    access: Literal["read", "write", "both"] | None = None
    storage: int | None = None


@dataclass(frozen=True, slots=True)
class Access:
    """The elements that one load or store of one program touched, counted from the pointer."""

    argument: str
    direction: Literal["read", "write"]
    program: tuple[int, int, int]
    offsets: tuple[int, ...]
    masked_off: tuple[int, ...] = ()
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Evidence:
    """A number behind a finding. File and column are set where it was read from a table."""

    name: str
    value: float | str
    file: str | None = None
    column: str | None = None


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    severity: Severity
    message: str
    fix: str = ""
    line: int | None = None
    file: str | None = None
    evidence: tuple[Evidence, ...] = ()
    # A speed-up factor, always an estimate: what `settings` gave, or else the fix's bound.
    expected_gain: float | None = None
    chapter: int | None = None
    # Constexprs and launch options that were tried: they compile, and give the same values.
    settings: dict[str, int | bool] = field(default_factory=dict, hash=False)


@dataclass(frozen=True, slots=True)
class Trial:
    """The launch with other settings, which compile and give the same values."""

    settings: dict[str, int | bool]
    duration_us: float
    # The speed rules that still fire with them.
    remaining: tuple[str, ...] = ()
    # Python for the grid that they need, where it is not the launcher's.
    grid: str | None = None


@dataclass(frozen=True, slots=True)
class Origin:
    """Where a figure was read."""

    file: str
    column: str


@dataclass(frozen=True, slots=True, repr=False)
class Profile:
    """One launch of one kernel, from any source."""

    kernel: str
    provenance: Provenance
    chip: str | None = None
    duration_us: float | None = None
    block_dim: int | None = None
    ub_bytes: int | None = None
    pipes: dict[str, Pipe] = field(default_factory=dict)
    findings: tuple[Finding, ...] = ()
    verdict: Verdict | None = None

    target: str | None = None
    tools: dict[str, str] = field(default_factory=dict)
    kind: KernelKind | None = None
    operator_type: str | None = None
    # Set where a table's row sums several launches; `duration_us` is then their total.
    launches: int | None = None
    longest_launch_us: float | None = None
    start_us: float | None = None
    core_time_us: float | None = None
    clock_mhz: float | None = None
    grid: tuple[int, ...] = ()
    constants: dict[str, str] = field(default_factory=dict)
    tensors: tuple[TensorUse, ...] = ()

    bytes_read: int | None = None
    bytes_written: int | None = None
    # The least time for this kernel's own transfers, repeats and all, and for its matrix products.
    transfer_floor_us: float | None = None
    cube_floor_us: float | None = None
    cube_flops: int | None = None
    l2_hit_ratio: float | None = None
    bank_conflict_ratio: float | None = None

    # "lost": it was asked for, and the compiler dropped it to fit UB. "off": nothing is doubled.
    double_buffering: Literal["on", "lost", "off"] | None = None
    buffers: tuple[Buffer, ...] = ()
    cores: tuple[Core, ...] = ()
    # The start of the busiest core's work; a long kernel's timeline stops early.
    timeline: tuple[Event, ...] = ()
    lines: tuple[LineCost, ...] = ()
    source: tuple[Location, ...] = ()
    transfers: tuple[Transfer, ...] = ()
    scalar_loops: tuple[ScalarLoop, ...] = ()
    overruns: tuple[Overrun, ...] = ()

    # Estimates only: the range in which a board's time is expected, from held-out error. It is
    # around `cold_us` where there is one.
    band_us: tuple[float, float] | None = None
    # False for a kernel unlike all that the model was fitted to. `caveats` says how.
    calibrated: bool | None = None
    unknown_operations: tuple[str, ...] = ()
    unknown_trip_counts: tuple[Location, ...] = ()

    # Keyed by field, as in "duration_us" or "pipes.vector.ratio".
    origins: dict[str, Origin] = field(default_factory=dict)
    # Counters that cannot be true and were left out, with the value as read.
    rejected: tuple[Evidence, ...] = ()

    # A new field goes last, since a program may give these by position.
    # Whether `duration_us` finds the inputs in L2 as a repeat leaves them, or L2 was cleared first.
    l2: Literal["warm", "cold"] | None = None
    # From the short JSON: the detail is gone, and the findings are kept as they were saved.
    abridged: bool | None = None

    # Estimates only. The time with L2 cleared first, which is how `msprof op` measures.
    cold_us: float | None = None
    caveats: tuple[Caveat, ...] = ()
    # The launch's arguments, the launcher's own included; the signals from cube to vector cores;
    # and the time that blocks and signals need of the one queue which the model infers for them.
    argument_bytes: int | None = None
    handovers: int | None = None
    queue_us: float | None = None
    # Whether this is one of CANN's operators, where someone has said. Otherwise its name decides.
    library: bool | None = None
    # Estimates only: the tensor arguments whose values the pipe model looked at.
    steered_by: tuple[str, ...] = ()
    # Estimates only: lines whose mask, condition or size the model could not work out.
    unknown_values: tuple[Location, ...] = ()
    # Estimates only: a core's vector arithmetic if no instruction had to wait for another.
    vector_floor_us: float | None = None
    trial: Trial | None = None

    @property
    def on_gpu(self) -> bool:
        return self.target in _GPU_TARGETS

    @property
    def busiest_pipe(self) -> str | None:
        ratios = {name: pipe.ratio for name, pipe in self.pipes.items() if pipe.ratio is not None}
        return max(ratios, key=ratios.__getitem__) if ratios else None

    @property
    def floor_us(self) -> float | None:
        floors = [t for t in (transfer_floor_of(self), self.cube_floor_us) if t is not None]
        return max(floors, default=None)

    def __repr__(self) -> str:
        time = "" if self.duration_us is None else f"{self.duration_us:.2f} µs, "
        return f"<Profile {self.kernel}: {time}{self.provenance}>"


@dataclass(frozen=True, slots=True)
class Untimed:
    """A torch operator that ran but has no time. It came just before profile number `before`."""

    name: str
    before: int


@dataclass(frozen=True, repr=False)
class Trace:
    """The Profiles of one call, in order. With one launch it answers as that Profile does."""

    profiles: tuple[Profile, ...]
    untimed: tuple[Untimed, ...] = ()
    # About the run as a whole: gaps, format casts, a slow first launch.
    run_findings: tuple[Finding, ...] = ()
    # What a person should know about the files that were read: missing rows, no device kernel.
    notes: tuple[str, ...] = ()
    # What the profiled function returned. Not saved.
    output: Any = field(default=None, compare=False)

    @property
    def duration_us(self) -> float | None:
        """Device time of all launches, without the gaps between them."""
        known = [p.duration_us for p in self.profiles if p.duration_us is not None]
        return sum(known) if known else None

    @property
    def cold_us(self) -> float | None:
        """With L2 cleared before each launch. None unless every launch has such a time."""
        cold = (
            p.duration_us if (p.provenance, p.l2) == ("measured", "cold") else p.cold_us
            for p in self
        )
        known = [time for time in cold if time is not None]
        return sum(known) if known and len(known) == len(self.profiles) else None

    @property
    def provenance(self) -> str:
        return " + ".join(dict.fromkeys(p.provenance for p in self.profiles))

    @property
    def findings(self) -> tuple[Finding, ...]:
        return (*(f for p in self.profiles for f in p.findings), *self.run_findings)

    def __len__(self) -> int:
        return len(self.profiles)

    def __iter__(self) -> Iterator[Profile]:
        return iter(self.profiles)

    def __getitem__(self, index: int) -> Profile:
        return self.profiles[index]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "profiles" or not hasattr(Profile, name):
            raise AttributeError(f"'Trace' object has no attribute {name!r}")
        if len(self.profiles) != 1:
            raise AttributeError(
                _(
                    "This call made {count} launches, each with its own {name}. "
                    "Pick one, as in result[0].{name}.",
                    count=len(self.profiles),
                    name=name,
                )
            )
        return getattr(self.profiles[0], name)

    def __repr__(self) -> str:
        return f"<Trace {', '.join(map(repr, self.profiles[:8]))}{', …' * (len(self) > 8)}>"


def transfer_floor_of(profile: Profile) -> float | None:
    """A profiler counts bytes and gives no floor, so theirs is taken at HBM's peak."""
    moved = (profile.bytes_read or 0) + (profile.bytes_written or 0)
    if profile.transfer_floor_us is None and moved and (chip := match_chip(profile.chip)):
        return moved / chip.hbm_gb_per_s / 1e3
    return profile.transfer_floor_us


def as_trace(result: Profile | Trace) -> Trace:
    return result if isinstance(result, Trace) else Trace((result,))


def provenance_label(provenance: str, target: str | None = None) -> str:
    """The word that stands beside every time that a person sees."""
    if provenance == "measured" and target in _GPU_TARGETS:
        return _("measured (GPU)")
    words = {
        "measured": _("measured"),
        "simulated": _("simulated"),
        "estimated": _("estimated"),
        "published": _("published"),
    }
    return " + ".join(words[part] for part in provenance.split(" + "))
