"""One Profile under examination: the figures that rules share, and how they cite them."""

from functools import cached_property
from statistics import fmean

from npulab.chips import Chip, candidates, known_chips, match_chip
from npulab.figures import derived, wording
from npulab.figures.pipes import COMPUTE_PIPES, pipe_label
from npulab.language import _
from npulab.results import SHORT_ARGUMENT_BYTES, Evidence, Profile, Severity, transfer_floor_of

# The smallest kernels published take this long on a board, whatever they do.
LAUNCH_US = 2.2
# Published timings of large grids fit about this cost for each block, chip-wide; and twice this
# for mix kernels and those with long arguments.
DISPATCH_US = 0.037
QUEUE_SHARE = 0.85
# The best tiles keep the cube about this busy.
CUBE_AT_BEST = 0.8
# A fix is worth a hint, or a warning, when it could give this factor and save this much time.
HINT_GAIN, HINT_SAVING_US = 1.15, 1.5
WARNING_GAIN, WARNING_SAVING_US = 1.3, 2.5


class Case:
    def __init__(self, profile: Profile) -> None:
        self.profile = profile
        self.source = wording.source_of(profile)
        self.duration_us = profile.duration_us or 0.0
        self.core_us = profile.core_time_us or self.duration_us
        self.bytes_moved, self.floor_us = derived.bytes_moved(profile), profile.floor_us
        self.transfer_floor_us = transfer_floor_of(profile)
        self.on_cube = profile.kind in ("cube", "mix")

    @cached_property
    def chip(self) -> Chip | None:
        return match_chip(self.profile.chip)

    @cached_property
    def stranger(self) -> bool:
        """The chip is named, and is none that we know: no figure of the 910B holds for it."""
        return not candidates(self.profile.chip)

    @cached_property
    def launch_us(self) -> float:
        """What any launch costs. On a stranger, the time in which none of this one's cores ran."""
        if not self.stranger:
            return LAUNCH_US
        longest_us = max((core.time_us or 0.0 for core in self.profile.cores), default=self.core_us)
        return max(self.duration_us - longest_us, 0.0)

    @cached_property
    def core_range(self) -> tuple[int, int]:
        """The fewest and the most cores that could have taken this kernel's blocks."""
        chips = candidates(self.profile.chip) or known_chips().values()
        cube, vector = [c.cube_cores for c in chips], [c.vector_cores for c in chips]
        counts = cube + vector if self.profile.kind is None else cube if self.on_cube else vector
        return min(counts), max(counts)

    @property
    def active_cores(self) -> int:
        return min(self.profile.block_dim or self.core_range[1], self.core_range[1])

    @property
    def _each_block_us(self) -> float:
        if self.stranger:
            return 0.0
        return DISPATCH_US * (2 if self.has_long_arguments or self.profile.kind == "mix" else 1)

    @property
    def dispatch_us(self) -> float:
        """What the blocks beyond one for each core cost to start."""
        return max((self.profile.block_dim or 0) - self.core_range[1], 0) * self._each_block_us

    @property
    def waits_for_signals(self) -> bool:
        """The chip's queue sets the time, and mostly with hand-overs."""
        queue_us = self.profile.queue_us or 0.0
        is_full = queue_us >= QUEUE_SHARE * self.duration_us
        return bool(self.profile.handovers) and is_full and self.dispatch_us <= queue_us / 2

    @property
    def has_long_arguments(self) -> bool:
        return (self.profile.argument_bytes or 0) > SHORT_ARGUMENT_BYTES

    @property
    def imbalance(self) -> float:
        """The busiest core's time over the mean. Figures for one core are means over cores."""
        times = [core.time_us for core in self.profile.cores if core.time_us]
        return max(times) / fmean(times) if times else 1.0

    @property
    def in_family(self) -> bool:
        """Is this surely a large chip? Only those have counters for separate vector cores."""
        if self.profile.chip:
            return not self.stranger
        return any(origin.column.startswith("aiv_") for origin in self.profile.origins.values())

    def ratio(self, pipe: str) -> float:
        """A pipe's share of its core's time; zero where the source does not say."""
        figures = self.profile.pipes.get(pipe)
        if figures is None:
            return 0.0
        if figures.ratio is not None:
            return figures.ratio
        return figures.time_us / self.core_us if figures.time_us and self.core_us else 0.0

    def busy_us(self, pipe: str) -> float:
        figures = self.profile.pipes.get(pipe)
        if figures is not None and figures.time_us is not None:
            return figures.time_us
        return self.ratio(pipe) * self.core_us

    @property
    def transfer_us(self) -> float:
        """Time in which data moved. Loads and stores share GM's bandwidth, so theirs adds up."""
        others = (self.busy_us(pipe) for pipe in ("cube_mte2", "mte1", "fixpipe"))
        return min(max(self.busy_us("mte2") + self.busy_us("mte3"), *others), self.core_us)

    @property
    def compute_us(self) -> float:
        return max(map(self.busy_us, COMPUTE_PIPES))

    @property
    def scalar_loops_us(self) -> float:
        return sum(loop.time_us for loop in self.profile.scalar_loops)

    @property
    def _products_us(self) -> float:
        return (self.profile.cube_floor_us or 0.0) / CUBE_AT_BEST

    @property
    def has_room_to_double(self) -> bool:
        """In UB. True where the source does not say."""
        capacity = derived.capacity(self.profile.chip)
        return not capacity or 2 * (self.profile.ub_bytes or 0) <= capacity

    def gain(self, saved_us: float, *remaining: str) -> float:
        """The speed-up from saving this time, held back by the floor and the `remaining` pipes."""
        work = max(self.floor_us or 0.0, self._products_us, *map(self.busy_us, remaining))
        after = max(self.duration_us - saved_us, self.launch_us + work)
        return round(max(self.duration_us / after, 1.0), 2) if after else 1.0

    def retiling_gain(self, gain: float) -> float:
        """Larger tiles save start-ups and re-reads. The ideal time and the arithmetic are left."""
        # No mix kernel comes near that: its two kinds of core wait for each other.
        if self.profile.kind == "mix" or not (ideal_us := derived.ideal_us(self.profile)):
            return gain
        is_estimate = self.profile.vector_floor_us is not None
        vector_us = self.profile.vector_floor_us if is_estimate else self.busy_us("vector")
        arithmetic_us = (vector_us or 0.0) + self.scalar_loops_us
        left_us = self.launch_us + max(ideal_us, arithmetic_us, self._products_us)
        return max(round(self.duration_us / left_us, 2), gain)

    def severity(self, gain: float) -> Severity | None:
        """None when the fix could not give enough to be worth a reader's time."""
        # One block for each core has to be started in any case.
        least_us = self.launch_us + self.active_cores * self._each_block_us
        saved_us = min(self.duration_us * (1 - 1 / gain), self.duration_us - least_us)
        if gain >= WARNING_GAIN and saved_us >= WARNING_SAVING_US:
            return "warning"
        return "hint" if gain >= HINT_GAIN and saved_us >= HINT_SAVING_US else None

    def code(self, file: str | None, line: int | None) -> str:
        """The text of a source line, where the profile has it."""
        places = self.profile.source
        return next((p.text.strip() for p in places if (p.file, p.line) == (file, line)), "")

    def time(self, us: float) -> str:
        return wording.timed(us, self.source)

    def share(self, ratio: float) -> str:
        return wording.marked(wording.share(ratio), self.source)

    def cite(self, field: str, name: str, value: float | str) -> Evidence:
        """A figure, with the file and column behind the Profile's `field` if it was read."""
        origin = self.profile.origins.get(field)
        shown = value
        if isinstance(value, float):
            # A figure from a file keeps the digits by which a reader will find it there.
            shown = round(value, 4) if origin or abs(value) < 1 else float(wording.number(value))
        return (
            Evidence(name, shown, origin.file, origin.column) if origin else Evidence(name, shown)
        )

    def cite_duration(self) -> Evidence:
        return self.cite("duration_us", _("Duration (µs)"), self.duration_us)

    def cite_blocks(self) -> Evidence:
        return self.cite("block_dim", _("Blocks"), self.profile.block_dim or 0)

    def cite_pipes(self, *pipes: str) -> tuple[Evidence, ...]:
        return tuple(
            self.cite(f"pipes.{p}.ratio", _("{pipe} ratio", pipe=pipe_label(p)), self.ratio(p))
            for p in pipes
            if p in self.profile.pipes
        )

    def cite_bytes(self) -> tuple[Evidence, ...]:
        figures = (
            ("bytes_read", _("Bytes read"), self.profile.bytes_read),
            ("bytes_written", _("Bytes written"), self.profile.bytes_written),
        )
        return tuple(self.cite(field, name, value) for field, name, value in figures if value)
