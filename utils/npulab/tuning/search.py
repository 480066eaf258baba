"""A local search over a launch's settings. A step is kept only if the values stay the same."""

import itertools
import math
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from npulab.compiler import clock
from npulab.errors import KernelError, MemoryOverflow, NpulabError, OutOfTime
from npulab.launching.launch import Launch
from npulab.results import Profile
from npulab.targets.cpu import Cpu
from npulab.targets.support.trials import Reference
from npulab.tuning.space import Settings, Tile, option_sets, tiles_of

# A smaller gain is far inside the model's error, and not worth a change.
WORTHWHILE = 1.01
# Of UB, for a tile that is grown in one jump.
_FILL = 0.95
_MOST_HALVINGS = 12
# Past this many times the best, a board is unlikely to prefer a setting.
_RUNNER_UP = 1.3


@dataclass(frozen=True)
class Candidate:
    tiles: Settings
    options: Settings
    launch: Launch | None = None
    profile: Profile | None = None
    error: NpulabError | None = None

    @property
    def settings(self) -> Settings:
        return self.tiles | self.options

    @property
    def us(self) -> float:
        return (self.profile and self.profile.duration_us) or math.inf


class Search:
    """`launch` has the grid to be followed. It stops at `deadline`, or after `most` tries."""

    def __init__(
        self,
        launch: Launch,
        target: Cpu,
        reference: Reference,
        deadline: float,
        most: float = math.inf,
        progress: Callable[["Search"], None] = lambda search: None,
    ) -> None:
        self.launch, self._target, self._reference = launch, target, reference
        self._deadline, self._most, self._progress = deadline, most, progress
        self.tiles = tiles_of(launch, target.chip)
        self.tried: dict[str, Candidate] = {}
        # Tiles that gave other values when made smaller, each with the size that did.
        self.too_small: dict[str, int] = {}
        self.cut_short = self.unchecked = self._is_careful = False
        own = {tile.name: launch.constexprs[tile.name] for tile in self.tiles}
        self.start = self.best = self.tried[repr((own, {}))] = self._estimate(own, {}, None)
        is_same = launch.grid == reference.launch.grid
        self._agreed: dict[str, bool | None] = {repr(own): True} if is_same else {}

    def run(self) -> None:
        """The emulator is the slow part. So it first sees only the steps that look suspect and the
        end; if the end is wrong, the search is made again with every step checked."""
        self._descend()
        if self.best is not self.start and not self.agrees(self.best):
            self.best, self._is_careful = self.start, True
            self._descend()

    def _descend(self) -> None:
        if self.best.profile is None:
            self._find_a_fit()
        if self.best.profile:
            self._take_best(self._first_guesses())
        while self.best.profile and not self._is_over():
            before = self.best
            for tile, way in itertools.product(self.tiles, (1, -1)):
                self._walk({tile: way})
            for moves in (self._exact_sizes, self._options, self._pairs):
                if self.best is before:
                    moves()
            if self.best is before:
                return

    def leaders(self, count: int) -> list[Candidate]:
        """The fastest that beat the launch and give its values, with no two of the same tiles."""
        kept: list[Candidate] = []
        slowest_us = min(self.start.us / WORTHWHILE, self.best.us * _RUNNER_UP)
        for candidate in sorted(self.tried.values(), key=lambda c: (c is not self.best, c.us)):
            if len(kept) == count or candidate.us >= slowest_us:
                break
            is_new = all(candidate.tiles != other.tiles for other in kept)
            if is_new and not self._is_too_small(candidate.tiles) and self.agrees(candidate):
                kept.append(candidate)
        return sorted(kept, key=lambda candidate: candidate.us)

    def evaluate(self, points: Iterable[tuple[Settings, Settings]]) -> list[Candidate]:
        wanted = {repr(point): point for point in points if not self._is_too_small(point[0])}
        new = [key for key in wanted if key not in self.tried]
        # Most of the time is the compiler's, which runs in processes of its own.
        workers = os.cpu_count() or 1
        with ThreadPoolExecutor(workers) as pool:
            while new and not self._is_over():
                batch, new = new[: 2 * workers], new[2 * workers :]
                done = pool.map(lambda key: self._estimate(*wanted[key], self._deadline), batch)
                self.tried |= zip(batch, done, strict=True)
                self._progress(self)
        return [self.tried[key] for key in wanted if key in self.tried]

    def agrees(self, candidate: Candidate) -> bool:
        """Options steer the compiler alone, so the emulator has no say on them."""
        if (key := repr(candidate.tiles)) not in self._agreed and candidate.launch:
            self._agreed[key] = self._reference.agrees(candidate.launch)
            self.unchecked |= self._agreed[key] is None
        return bool(self._agreed.get(key))

    def _is_over(self) -> bool:
        self.cut_short |= time.monotonic() >= self._deadline
        return self.cut_short or self.unchecked or len(self.tried) > self._most

    def _is_too_small(self, tiles: Settings) -> bool:
        return any(tiles[name] <= size for name, size in self.too_small.items())

    def _estimate(self, tiles: Settings, options: Settings, deadline: float | None) -> Candidate:
        try:
            with clock.until(deadline):
                launch = self.launch.with_settings(tiles | options)
                self._target.check_grid(launch)
                outcome = self._target.profile([launch])[0]
        except (KernelError, OutOfTime) as error:
            return Candidate(tiles, options, error=error)
        if isinstance(outcome, KernelError):
            return Candidate(tiles, options, launch, error=outcome)
        is_start = deadline is None
        if not is_start and _doubts(outcome) - _doubts(self.start.profile or outcome):
            return Candidate(tiles, options, launch)
        return Candidate(tiles, options, launch, outcome)

    def _changed(self, changes: Iterable[Settings]) -> list[Candidate]:
        return self.evaluate((self.best.tiles | each, self.best.options) for each in changes)

    def _take_best(self, candidates: list[Candidate]) -> bool:
        for candidate in sorted(candidates, key=lambda candidate: candidate.us):
            if candidate.us * WORTHWHILE >= self.best.us or self.unchecked:
                break
            if self._is_too_small(candidate.tiles):
                continue
            if not self._is_suspect(candidate) or self.agrees(candidate):
                self.best = candidate
                self._progress(self)
                return True
            self._learn_from(candidate)
        return False

    def _is_suspect(self, candidate: Candidate) -> bool:
        """Work left undone looks like a gain."""
        now, then = self.best, candidate
        if self._is_careful or not (now.profile and then.profile):
            return True
        shrunk = [tile for tile in self.tiles if then.tiles[tile.name] < now.tiles[tile.name]]
        return _stored(then.profile) < _stored(now.profile) or any(
            tile.may_cover and not tile.length for tile in shrunk
        )

    def _learn_from(self, wrong: Candidate) -> None:
        changed = [t for t in self.tiles if wrong.tiles[t.name] != self.best.tiles[t.name]]
        if len(changed) == 1 and changed[0].may_cover and not self.unchecked:
            name = changed[0].name
            if (size := wrong.tiles[name]) < self.best.tiles[name]:
                self.too_small[name] = size

    def _step(self, ways: dict[Tile, int], steps: int) -> Settings | None:
        """That many rungs from the best, or None past a ladder's end."""
        sizes = {}
        for tile, way in ways.items():
            now = self.best.tiles[tile.name]
            ahead = [size for size in tile.ladder[::way] if (size - now) * way > 0]
            if len(ahead) < steps:
                return None
            sizes[tile.name] = ahead[steps - 1]
        return sizes

    def _walk(self, ways: dict[Tile, int]) -> None:
        """Two rungs at a time, so that one poor rung does not end it."""
        shrinks_a_cover = any(tile.may_cover and way < 0 for tile, way in ways.items())
        reach = (1,) if shrinks_a_cover or len(ways) > 1 else (1, 2)
        while self._take_best(self._changed(filter(None, (self._step(ways, n) for n in reach)))):
            pass

    def _trimmed(self) -> Settings:
        """Each tile that is longer than its data, cut down to it."""
        now = self.best.tiles
        padded = (tile for tile in self.tiles if tile.length and tile.length < now[tile.name])
        fits = {t.name: min(size for size in t.values if size >= (t.length or 0)) for t in padded}
        return {name: size for name, size in fits.items() if size < now[name]}

    def _first_guesses(self) -> list[Candidate]:
        """No padding; one block for each core; and each tile as large as UB seems to allow."""
        now, used = self.best.tiles, self.best.profile and self.best.profile.ub_bytes
        trimmed = [{name: size} for name, size in self._trimmed().items()]
        spread = {
            tile.name: min(
                (size for size in tile.ladder if size >= tile.share), default=now[tile.name]
            )
            for tile in self.tiles
            if tile.share and not tile.is_shape
        }
        room = _FILL * self._target.chip.ub_bytes / used if used else 0
        grown = []
        for tile in (t for t in self.tiles if room >= 4 and t.is_shape and not t.may_cover):
            most = min(room * now[tile.name], 2 * (tile.share or math.inf), *spread.values())
            size = max((size for size in tile.ladder if size <= most), default=now[tile.name])
            grown.append(spread | {tile.name: size})
        return self._changed(trimmed + (grown or [spread]))

    def _exact_sizes(self) -> None:
        for tile in self.tiles:
            now = self.best.tiles[tile.name]
            near = (size for size in tile.exact if now / 3 < size < 3 * now or not tile.is_shape)
            self._take_best(self._changed({tile.name: size} for size in near))

    def _options(self) -> None:
        kind = self.best.profile.kind if self.best.profile else None
        sets, tiles = option_sets(self.launch, kind), self.best.tiles
        points = [(tiles, options) for options in sets]
        # An option may free the memory that a larger tile lacked.
        steps = (self._step({tile: 1}, 1) for tile in self.tiles)
        larger = self._changed(filter(None, steps))
        refused = [c.tiles for c in larger if isinstance(c.error, MemoryOverflow)]
        points += [(each, sets[1]) for each in refused]
        self._take_best(self.evaluate(points))

    def _pairs(self) -> None:
        """One tile at another's cost, or both together where one has to hold the other."""
        for first, second in itertools.combinations(self.tiles, 2):
            for one, other in ((1, -1), (-1, 1), (1, 1), (-1, -1)):
                self._walk({first: one, second: other})

    def _find_a_fit(self) -> None:
        """For a launch that is refused: the nearest smaller tiles that compile and agree."""
        trimmed = self._trimmed()
        free = [tile for tile in self.tiles if tile.is_shape and not tile.may_cover]
        for steps in range(1, _MOST_HALVINGS + 1):
            groups = [{tile: -1} for tile in self.tiles] + [dict.fromkeys(free, -1)]
            shrunk = [trimmed | step for ways in groups if (step := self._step(ways, steps))]
            if self._take_best(self._changed([trimmed, *shrunk])) or self._is_over():
                return


def _stored(profile: Profile) -> int:
    stores = (t for t in profile.transfers if t.direction == "write" and t.argument != "workspace")
    return sum(transfer.total_bytes for transfer in stores)


def _doubts(profile: Profile) -> set[object]:
    """What makes an estimate unfit to compare, or a launch unfit to run."""
    overruns = ((overrun.argument, overrun.line) for overrun in profile.overruns)
    return {
        *overruns,
        *profile.unknown_operations,
        *(at.line for at in profile.unknown_trip_counts),
    }
