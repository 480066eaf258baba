"""How the blocks of a grid are dealt over the cores."""

import math

from markupsafe import Markup

from npulab.chips import match_chip
from npulab.figures import wording
from npulab.language import _, sentences
from npulab.results import Profile
from npulab.views import parts
from npulab.views.markup import View, captioned, join, legend, note, percent, picture, tag

# Beyond this many, the middle waves are drawn as one band.
MOST_WAVES = 32


def blocks(result: parts.Result) -> View:
    """A column for each core and a row for each wave, with the cores that sit idle."""
    return parts.each_launch(result, _blocks)


def _blocks(profile: Profile) -> View:
    chip, count = match_chip(profile.chip), profile.block_dim
    if not count:
        return parts.lacks(profile, _("block count"), simulator_has_it=False)
    if chip is None:
        why = _(
            '{kernel}: the cores of this device are not known. Profile with target="cpu".',
            kernel=profile.kernel,
        )
        return View(join(note(why).body, _core_times(profile)), why)
    on_cube = profile.kind in ("cube", "mix") or (profile.kind is None and "cube" in profile.pipes)
    cores = chip.cube_cores if on_cube else chip.vector_cores
    kind = _("cube cores") if on_cube else _("vector cores")
    waves = math.ceil(count / cores)
    idle = waves * cores - count
    dealt = _(
        "Blocks: {count}, on {cores} {kind}. Waves: {waves}.",
        count=count,
        cores=cores,
        kind=kind,
        waves=waves,
    )
    last = _("Idle cores in the last wave: {count}.", count=idle) if idle else _("No core is idle.")
    alt = sentences(dealt, last)
    ticks = (
        tag("span", core, style=f"left:{percent((core + 0.5) / cores)}")
        for core in (0, cores // 2 - 1, cores - 1)
    )
    cells = [_waves(count, cores, waves), tag("span.small", kind), tag("div.axis", ticks)]
    keys = [(parts.ACCENT, _("a block")), ("var(--warning)", _("an idle core"))]
    return captioned(
        alt,
        parts.heading(_("Blocks over cores"), profile),
        picture(alt, tag("div.lanes.tight", cells)),
        legend(keys[: 1 + bool(idle)]),
        tag("div.small", _("Blocks are drawn as dealt in turn; a board may deal them otherwise.")),
        _core_times(profile),
        parts.conditions(profile),
    )


def _waves(count: int, cores: int, waves: int) -> list[Markup]:
    shown: list[int | None] = list(range(waves))
    if waves > MOST_WAVES:
        shown = [*range(8), None, *range(waves - 4, waves)]
    cells = []
    for wave in shown:
        if wave is None:
            cells += [
                tag("span"),
                tag("div.note.centre", _("{count} more waves", count=waves - 12)),
            ]
            continue
        first, busy = wave * cores, min(cores, count - wave * cores)
        named = waves <= 8 or wave in (0, waves - 1) or wave % 5 == 4
        squares = [
            tag("i", style=f"flex:{busy};--cells:{busy}", title=f"{first}–{first + busy - 1}"),
            tag("i.idle", style=f"flex:{cores - busy};--cells:{cores - busy}")
            if busy < cores
            else None,
        ]
        cells += [
            tag("span.wave", _("wave {number}", number=wave + 1) if named else None),
            tag("div.cells", squares, style=f"height:{22 if waves <= 8 else 10}px"),
        ]
    return cells


def _core_times(profile: Profile) -> Markup | None:
    times = [(core.name, core.time_us) for core in profile.cores if core.time_us]
    if len(times) < 2:
        return None
    shortest, longest = min(t for _name, t in times), max(t for _name, t in times)
    spread = _(
        "Time on each core: {low} to {high}", low=wording.time(shortest), high=wording.time(longest)
    )
    columns = (
        tag("i", style=f"height:{percent(time / longest)}", title=f"{name}: {wording.time(time)}")
        for name, time in times
    )
    title = tag("div.label", spread, parts.badge(profile))
    return join(title, picture(spread, tag("div.skyline", columns)))
