"""Tunes one launch: under its launcher's grid, and under one that follows the tiles."""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from npulab.diagnose import diagnose
from npulab.errors import KernelError, MemoryOverflow, our_work
from npulab.language import _, sentences
from npulab.launching import grids
from npulab.launching.launch import Launch
from npulab.targets import Target
from npulab.targets.cpu import Cpu
from npulab.targets.support.trials import Reference
from npulab.tuning.outcome import Choice, Tuned
from npulab.tuning.search import Candidate, Search

SHOWN = 3
# Another grid is a change to the launcher, so it has to be clearly better.
REGRID_GAIN = 1.05
# The rest is kept for checking the runners-up's values.
_SEARCH_SHARE = 0.85


def other_grid(launch: Launch, target: Target) -> Launch | None:
    """The launch under a grid that its launcher could have: a function, or one block a core."""
    if rule := grids.inferred_rule(launch):
        return launch.with_settings({}, rule)
    text = grids.text_of(launch)
    cores = target.chip.cube_cores if text.calls("dot") else target.chip.vector_cores
    is_fixed_line = not callable(launch.launcher.grid) and launch.blocks == launch.grid[0]
    if is_fixed_line and text.calls("num_programs") and launch.blocks != cores:
        return launch.with_settings({}, grids.GridRule(((cores, ()),)))
    return None


@our_work()
def tune_launch(
    launch: Launch, target: Target, seconds: float, progress: Callable[[int, float], None]
) -> Tuned:
    """`launch` has not run, and is left so. `progress` is told the tries and the best time."""
    model = Cpu(target.chip, target.cann)
    refusal, began = _refusal(launch, model), time.monotonic()
    reference = Reference(launch, began + seconds)
    searches: list[Search] = []

    def told(_search: Search) -> None:
        progress(sum(len(s.tried) for s in searches), min(s.best.us for s in searches))

    freed = other_grid(launch, target)
    for each in filter(None, (freed, launch)):
        share = _SEARCH_SHARE * (0.7 if each is freed else 1)
        searches.append(Search(each, model, reference, began + share * seconds, progress=told))
        searches[-1].run()
    own = searches[-1]
    found = own.leaders(SHOWN)
    beyond = (
        [c for c in _regridded(searches[0]) if c.us * REGRID_GAIN < own.best.us] if freed else []
    )
    if refusal and not (found or beyond):
        raise refusal
    if beyond and own.best.us * REGRID_GAIN > own.start.us:
        found = []
    standing = [own.start] * bool(own.start.profile)
    choices = _choices(target, [*standing, *found], beyond)
    before = choices.pop(0) if standing else None
    ranked = sorted(filter(None, choices), key=lambda choice: choice.duration_us)
    faster = [c for c in ranked if not before or c.duration_us < before.duration_us]
    return Tuned(
        launch.name,
        own.start.tiles,
        before,
        tuple(choice for choice in faster if not choice.grid),
        tuple(choice for choice in faster if choice.grid),
        _key(launch, searches),
        sum(len(search.tried) for search in searches),
        tuple(dict.fromkeys(_notes(searches, refusal, seconds))),
    )


def _refusal(launch: Launch, model: Cpu) -> KernelError | None:
    """Raises one that other tiles cannot cure, or would only hide."""
    try:
        model.check(launch)
    except KernelError as error:
        if error.fault == "ub-wrap" or not (
            isinstance(error, MemoryOverflow) or error.fault == "grid-limit"
        ):
            raise
        return error
    return None


def _regridded(search: Search) -> list[Candidate]:
    """The launch's own tiles count too, where the new grid is all that changes."""
    leaders = search.leaders(SHOWN)
    return leaders or [search.start] * search.agrees(search.start)


def _choices(
    target: Target, same_grid: list[Candidate], regridded: list[Candidate]
) -> list[Choice | None]:
    """None for one that the device refuses."""
    candidates = [*same_grid, *regridded]
    launches = [c.launch for c in candidates if c.launch]
    outcomes = (
        [None] * len(launches)
        if target.estimates
        else target.profile([target.kept(launch) for launch in launches])
    )
    choices: list[Choice | None] = []
    for candidate, launch, outcome in zip(candidates, launches, outcomes, strict=True):
        if candidate.profile is None or isinstance(outcome, KernelError):
            choices.append(None)
            continue
        choice = Choice(candidate.settings, diagnose(candidate.profile)[0], outcome)
        is_regridded = any(candidate is other for other in regridded)
        choices.append(replace(choice, grid=str(launch.launcher.grid)) if is_regridded else choice)
    return choices


def _key(launch: Launch, searches: list[Search]) -> tuple[str, ...]:
    """The lengths that the tiles divide; failing those, every whole number."""
    tiles = [tile.name for search in searches for tile in search.tiles]
    numbers = [name for name in grids.whole_numbers(launch) if name not in tiles]
    text = grids.text_of(launch)
    lengths = {name for tile in tiles for name in text.lengths_of(tile, numbers)}
    return tuple(name for name in numbers if name in lengths or not lengths)


def _notes(searches: list[Search], refusal: KernelError | None, seconds: float) -> Iterator[str]:
    own = searches[-1]
    if refusal:
        why = refusal.message.splitlines()
        yield _("The compiler refuses the launch as it is: {why}", why=why[0])
        if refusal.fault not in ("ub-block", "grid-limit"):
            yield sentences(why[-1], refusal.fix)
    if not any(search.tiles for search in searches):
        yield _(
            "No constexpr of this kernel sets a tile's size, so only launch options were tried. A "
            "size that is written into the kernel has to become a tl.constexpr parameter."
        )
    for tile in searches[0].tiles:
        if tile.may_cover and tile.length and tile.length <= own.start.tiles.get(tile.name, 0):
            yield _(
                "No loop steps by {name}, so it has to cover its data: {length} elements at this "
                "shape.",
                name=tile.name,
                length=tile.length,
            )
    if any(search.unchecked for search in searches):
        yield _(
            "Faster settings were found, but their values could not be checked, so they are left "
            "out. Allow more time, or tune a smaller shape."
        )
    elif any(search.cut_short for search in searches):
        yield _("The search stopped at its limit of {seconds:.0f} s.", seconds=seconds)
