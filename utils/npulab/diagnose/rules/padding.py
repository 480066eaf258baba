"""What a tile that is larger than its data costs. Only an estimate shows it."""

import math
import re
from collections import Counter
from collections.abc import Iterator

from npulab.diagnose.case import Case
from npulab.figures.wording import share, size
from npulab.language import _
from npulab.results import Finding, Profile, Transfer

# The library call that sets a whole buffer to one number.
FILL = "broadcast_scalar"
FEWEST_FILLS = 3
# Loads and arithmetic that overlap have ratios that add up to more than this.
IN_TURN = 1.05
PADDING = 0.25
_TILE = re.compile(r"((?:\d+x)+)[a-z]+(\d+)")


def loads_wait_for_fills(case: Case) -> Finding | None:
    """A cause, which `no-overlap` names in place of its general advice."""
    loads, arithmetic = case.ratio("mte2"), case.ratio("vector")
    if case.on_cube or case.profile.double_buffering != "on" or loads + arithmetic > IN_TURN:
        return None
    if not (place := always_filled(case.profile)):
        return None
    hideable_us = min(case.busy_us("mte2"), case.busy_us("vector"))
    if not (severity := case.severity(case.gain(hideable_us, "mte2", "vector", "mte3"))):
        return None
    file, line = place
    return Finding(
        "no-overlap",
        severity,
        _(
            "This masked load is shorter than its tile on most turns, so the vector unit fills the "
            "buffer first, and the load waits for the last turn's arithmetic. Loads work for "
            "{loads} of a core's time and arithmetic for {arithmetic}, in turn ({source}).",
            loads=share(loads),
            arithmetic=share(arithmetic),
            source=case.source,
        ),
        _(
            "Make the tile exactly as long as the data: it need not be a power of two. Or, where "
            "the padding cannot reach a result, load with `care_padding=False` and no `other`."
        ),
        line,
        file,
        case.cite_pipes("mte2", "vector"),
        case.gain(case.duration_us, "mte2", "vector", "mte3"),
        chapter=9,
    )


def always_filled(profile: Profile) -> tuple[str | None, int | None] | None:
    """The line whose loads, in one block's loop, mostly come straight after a fill of its own."""
    timeline = profile.timeline
    events = [e for e in timeline if e.block == timeline[0].block and e.line]
    loads = Counter((e.file, e.line) for e in events if e.pipe == "mte2")
    filled: Counter[tuple[str | None, int | None]] = Counter()
    last_on_vector: dict[tuple[str | None, int | None], str] = {}
    for event in events:
        place = (event.file, event.line)
        if event.pipe == "vector":
            last_on_vector[place] = event.name
        elif event.pipe == "mte2" and last_on_vector.pop(place, "").startswith(FILL):
            filled[place] += 1
    often = (place for place, n in filled.most_common() if n >= max(FEWEST_FILLS, loads[place] / 2))
    return next(often, None)


def padded_tile(case: Case) -> Iterator[Finding]:
    reads = (t for t in case.profile.transfers if t.direction == "read" and not t.elementwise)
    load = max(reads, key=lambda transfer: transfer.total_bytes, default=None)
    if case.on_cube or load is None or not (tile := _tile_bytes(case, load)):
        return
    data = load.total_bytes // load.count
    if data > (1 - PADDING) * tile:
        return
    wasted_us = case.busy_us("vector") * (1 - data / tile)
    if always_filled(case.profile):
        wasted_us += min(case.busy_us("mte2"), case.busy_us("vector") - wasted_us)
    if not (severity := case.severity(gain := case.gain(wasted_us))):
        return
    yield Finding(
        "padded-tile",
        severity,
        _(
            "This load brings {data} into a tile of {tile}. The other {share} is padding, which "
            "the vector unit works on like data: it is busy for {time}.",
            data=size(data),
            tile=size(tile),
            share=share(1 - data / tile),
            time=case.time(case.busy_us("vector")),
        ),
        _(
            "Cut the tile down to the data along the masked axis: it need not be a power of two. "
            "If that leaves it small, take several rows at once."
        ),
        load.line,
        load.file,
        (case.cite_duration(), *case.cite_pipes("vector")),
        max(gain, case.gain(case.duration_us * (1 - data / tile))),
        chapter=9,
    )


def _tile_bytes(case: Case, load: Transfer) -> int | None:
    """Of the line's buffers that could hold the load, the smallest: the kindest to the kernel."""
    sizes = []
    for buffer in case.profile.buffers:
        at, tile = buffer.location, _TILE.fullmatch(buffer.description)
        if at and tile and (at.file, at.line) == (load.file, load.line):
            elements = math.prod(map(int, tile[1].split("x")[:-1]))
            if int(tile[2]) == 8 * load.element_bytes:
                sizes.append(elements * load.element_bytes)
    return min((n for n in sizes if n * load.count >= load.total_bytes), default=None)
