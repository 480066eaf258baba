"""What cures an overflow. A setting is named only after it has been compiled, and then run beside
the original in the emulator."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from npulab.bootstrap.machine import numbers
from npulab.chips import Chip
from npulab.compiler import fit, overflow, wrapping
from npulab.errors import KernelError, MemoryOverflow, OutOfTime
from npulab.language import _, sentences
from npulab.launching import grids
from npulab.launching.launch import Launch
from npulab.launching.tensors import is_tensor, storage_id
from npulab.targets.support.trials import Reference

_MOST_NAMES = 3
# Copying more than this for the emulator would by itself outlast the deadline.
_MOST_CHECKED_BYTES = 2**28


@dataclass(frozen=True)
class _Fit:
    name: str
    launch: Launch
    # None if it could not be told.
    agrees: bool | None

    @property
    def size(self) -> int:
        return int(self.launch.constexprs[self.name])

    def worth(self) -> tuple[bool, bool, int]:
        """What is known counts for more than what is large."""
        return self.agrees is True, self.agrees is False, self.size


@dataclass(frozen=True)
class _Padding:
    """A tile that seems longer than its data."""

    name: str
    size: int
    bound: str
    length: int

    @property
    def snug(self) -> int:
        return -(-self.length // fit.STEP) * fit.STEP

    @property
    def share(self) -> float:
        return 1 - self.length / self.size

    def as_cause(self, launch: Launch, cure: str) -> overflow.Cause:
        words = _(
            "{share:.0%} of the tile is padding: {name} is {size}, and {bound} only {length}.",
            share=self.share,
            **vars(self),
        )
        ranges = (at for at in launch.source if "arange" in at.text and self.name in at.text)
        return overflow.Cause("ub-padding", next(ranges, None), sentences(words, cure))


class Cures:
    """`attempt` compiles, and raises OutOfTime from `deadline` on."""

    def __init__(
        self,
        error: MemoryOverflow,
        launch: Launch,
        attempt: Callable[[Launch], object],
        deadline: float,
    ) -> None:
        self._error, self._launch, self._attempt = error, launch, attempt
        self._reference = Reference(launch, deadline) if _can_be_run(launch) else None
        self._rule = grids.inferred_rule(launch)
        self._fits: dict[str, _Fit] = {}
        self._remarks: list[str] = []

    def add_to_error(self, chip: Chip) -> None:
        error = self._error
        try:
            self._search(chip)
        except OutOfTime:
            self._remarks.append(_("The search for a tile that fits was cut short, to save time."))
        fits = list(self._fits.values())
        named = [f for f in fits if f.agrees] or [f for f in fits if f.agrees is None]
        error.largest_fit = {each.name: each.size for each in named}
        found = [self._offer(named)] if named else []
        if spoilt := [each.name for each in fits if each.agrees is False]:
            found.append(
                _(
                    "A smaller {names} compiles, but changes the results.",
                    names=_(" or ").join(spoilt),
                )
            )
        # A cause comes before a smaller tile.
        advice = [*found, error.fix] if error.fault == "ub-block" else [error.fix, *found]
        error.fix = sentences(*advice, *self._remarks)

    def _search(self, chip: Chip) -> None:
        error, launch = self._error, self._launch
        if cause := wrapping.cause_of(error, launch, chip, self._attempt):
            overflow.put_down_to(cause, error)
            return  # Any tile that fits would still go an element at a time.
        # From 1.2.0 on, the compiler tries this by itself. It cannot change the values.
        is_early = numbers(error.compiler_version) < (1, 2)
        is_doubled = launch.options.get("multibuffer", True)
        if is_early and is_doubled and self._compiles("multibuffer", False):
            self._remarks.append(
                _("It also fits without double buffering, launched with multibuffer=False.")
            )
        sizes = self._tile_sizes()
        paddings = list(self._paddings(sizes)) if error.space == "ub" else []
        for each in paddings:
            is_open = error.fault == "ub-block"
            if is_open and self._compiles(each.name, each.snug) and self._is_padding(each):
                cure = _(
                    "With {name}={size} it compiles, and gives the same values.",
                    name=each.name,
                    size=each.snug,
                )
                overflow.put_down_to(each.as_cause(launch, cure), error)
                self._fits[each.name] = _Fit(each.name, self._with(each.name, each.snug), True)
        for name, size in sizes.items():
            self._shrink(name, size)
        # Last, since the reference can only start from a launch that compiles.
        for each in paddings if self._fits else ():
            is_telling = each.share >= overflow.TELLING_SHARE
            if error.fault == "ub-block" and is_telling and self._is_padding(each):
                cure = _("Removing it is not enough, so another size must shrink too.")
                overflow.put_down_to(each.as_cause(launch, cure), error)

    def _tile_sizes(self) -> dict[str, int]:
        launch = self._launch
        free = launch.constexprs.keys() - launch.launcher.heuristics.keys()
        shaping = free & grids.text_of(launch).in_shapes()
        sizes = [(n, size) for n, size in grids.whole_numbers(launch).items() if n in shaping]
        sizes.sort(key=lambda pair: -pair[1])
        return {name: size for name, size in sizes[:_MOST_NAMES] if size > 1}

    def _paddings(self, sizes: dict[str, int]) -> Iterator[_Padding]:
        text, lengths = grids.text_of(self._launch), grids.whole_numbers(self._launch)
        for name in (name for name in sizes if not text.loops_over(name)):
            for bound in text.lengths_of(name, lengths.keys() - {name}):
                padding = _Padding(name, sizes[name], bound, lengths[bound])
                if padding.snug < padding.size:
                    yield padding

    def _is_padding(self, padding: _Padding) -> bool:
        """On the same grid, a snug tile gives the same values, and a shorter one does not."""
        with contextlib.suppress(KernelError):
            snug, short = (
                self._with(padding.name, size, self._launch.grid)
                for size in (padding.snug, padding.length - 1)
            )
            return self._agrees(snug) is True and self._agrees(short) is False
        return False

    def _with(self, name: str, value: int, grid: object = None) -> Launch:
        return self._launch.with_settings({name: value}, grid)

    def _shrink(self, name: str, size: int) -> None:
        def attempt(smaller: int) -> object:
            return self._attempt(self._with(name, smaller))

        for smaller in fit.ever_larger_fits(self._error, size, attempt):
            if self._tried(name, smaller) is False:
                # A kernel that has no mask may still take a size that divides the original.
                divisor = next(n for n in range(smaller, 0, -1) if size % n == 0)
                is_new = smaller // 4 < divisor < smaller and not self._fits[name].agrees
                if is_new and self._compiles(name, divisor):
                    self._tried(name, divisor)
                return

    def _tried(self, name: str, size: int) -> bool | None:
        """Runs a size that compiles, on the launcher's grid, or else on one that follows it."""
        trial = self._with(name, size)
        agrees = self._agrees(trial)
        if agrees is False and self._rule and name in self._rule.tiles:
            agrees = self._agrees(trial := self._with(name, size, self._rule))
        if trial.blocks <= max(grids.MOST_PROGRAMS, self._launch.blocks) or agrees is False:
            new = _Fit(name, trial, agrees)
            self._fits[name] = max(self._fits.get(name, new), new, key=_Fit.worth)
        return agrees

    def _agrees(self, trial: Launch) -> bool | None:
        return self._reference.agrees(trial) if self._reference else None

    def _compiles(self, name: str, value: int) -> bool:
        with contextlib.suppress(KernelError):
            self._attempt(self._with(name, value))
            return True
        return False

    def _offer(self, named: list[_Fit]) -> str:
        settings = _(" or ").join(map(self._setting, named))
        if named[0].agrees:
            return _(
                "The largest found that compiles and gives the same values is {settings}.",
                settings=settings,
            )
        return _(
            "The largest found that compiles is {settings}, but its values could not be checked: "
            "make sure that the grid and the tiles still cover the data.",
            settings=settings,
        )

    def _setting(self, each: _Fit) -> str:
        setting, grid = f"{each.name}={each.size}", each.launch.grid
        if grid == self._launch.grid or callable(self._launch.launcher.grid):
            return setting
        return _(
            "{setting} (the grid has to follow, from {old} to {new})",
            setting=setting,
            old=grids.in_words(self._launch),
            new=grids.in_words(each.launch),
        )


def _can_be_run(launch: Launch) -> bool:
    """Not if its tensors are only shapes, as where a kernel is compiled ahead of time."""
    pointers = [v for n, v in launch.runtime_arguments.items() if launch.signature[n][0] == "*"]
    if not all(is_tensor(tensor) and not tensor.is_meta for tensor in pointers):
        return False
    sizes = {storage_id(tensor): tensor.untyped_storage().nbytes() for tensor in pointers}
    return sum(sizes.values()) <= _MOST_CHECKED_BYTES
