"""Rules about the unified buffer."""

from collections.abc import Iterator

from npulab.diagnose.case import Case
from npulab.figures import derived
from npulab.figures.pipes import COMPUTE_PIPES
from npulab.figures.wording import listed, marked, share, size
from npulab.language import _, sentences
from npulab.results import Buffer, Evidence, Finding, Location

NEARLY_FULL = 0.95
BARELY_USED = 0.1
MANY_TILES = 8
BUFFERS_NAMED = 3


def _footprint(buffer: Buffer) -> int:
    return buffer.size_bytes * max(len(buffer.offsets), 1)


def _largest(case: Case) -> list[Buffer]:
    buffers = (buffer for buffer in case.profile.buffers if buffer.space == "ub")
    return sorted(buffers, key=_footprint, reverse=True)[:BUFFERS_NAMED]


def _name(buffer: Buffer) -> str:
    copies = f"{len(buffer.offsets)} × " if len(buffer.offsets) > 1 else ""
    where = [str(buffer.location)] if buffer.location else []
    details = listed([copies + size(buffer.size_bytes), *where])
    return marked(buffer.description, details)


def _name_largest(case: Case) -> str:
    names = [_name(buffer) for buffer in _largest(case)]
    return _("The largest buffers: {buffers}.", buffers=listed(names)) if names else ""


def _blame(case: Case) -> Location | None:
    return next((buffer.location for buffer in _largest(case) if buffer.location), None)


def _cite(case: Case) -> tuple[Evidence, ...]:
    used = case.profile.ub_bytes
    return (case.cite("ub_bytes", _("UB in use (bytes)"), used),) if used else ()


def ub_nearly_full(case: Case) -> Iterator[Finding]:
    used, capacity = case.profile.ub_bytes, derived.capacity(case.profile.chip)
    if not used or not capacity or used <= NEARLY_FULL * capacity:
        return
    where = _blame(case)
    message = _(
        "The kernel uses {used} of UB's {capacity}, or {share}.",
        used=size(used),
        capacity=size(capacity),
        share=share(used / capacity),
    )
    yield Finding(
        "ub-nearly-full",
        "hint",
        sentences(message, _name_largest(case)),
        _(
            "This costs no time, but a wider dtype, one more temporary or another compiler version "
            "may overflow. For a margin, shrink the sub-block."
        ),
        where.line if where else None,
        where.file if where else None,
        _cite(case),
        chapter=4,
    )


def ub_barely_used(case: Case) -> Iterator[Finding]:
    used, capacity = case.profile.ub_bytes, derived.capacity(case.profile.chip)
    if not used or not capacity or used >= BARELY_USED * capacity or case.on_cube:
        return
    # Small tiles are right when there is little data to put in them.
    if case.bytes_moved and case.bytes_moved / case.active_cores < MANY_TILES * used:
        return
    gain = case.gain(case.duration_us - case.scalar_loops_us, *COMPUTE_PIPES)
    if case.severity(gain) == "warning":
        where = _blame(case)
        yield Finding(
            "ub-barely-used",
            "hint",
            _(
                "The kernel uses only {used} of UB's {capacity}, so it works in many small steps.",
                used=size(used),
                capacity=size(capacity),
            ),
            _("There is room for a larger tile."),
            where.line if where else None,
            where.file if where else None,
            (*_cite(case), case.cite_duration()),
            case.retiling_gain(gain) if case.floor_us else None,
            chapter=4,
        )


def _lost_in_l1(case: Case) -> Finding:
    loads = case.busy_us("mte2")
    hideable_us = min(loads, case.compute_us)
    return Finding(
        "double-buffering-lost",
        "warning",
        _(
            "Two copies of the input tiles do not fit L1, so the compiler dropped double "
            "buffering: loading and multiplying now take turns."
        ),
        _("Shorten the step along K until the tiles fit twice."),
        evidence=tuple(case.cite_pipes("mte2", "cube")),
        expected_gain=case.gain(hideable_us) if hideable_us else None,
        chapter=7,
    )


def double_buffering_lost(case: Case) -> Iterator[Finding]:
    if case.profile.double_buffering != "lost":
        return
    if case.profile.kind == "cube":
        yield _lost_in_l1(case)
        return
    where = _blame(case)
    loads, stores = case.busy_us("mte2"), case.busy_us("mte3")
    hideable_us = loads + stores + case.compute_us - max(loads, stores, case.compute_us)
    message = _(
        "Two copies of the tile do not fit UB, so the compiler dropped double buffering: loads, "
        "arithmetic and stores now take turns. The compilers of CANN 8.5 and 9.0 do not retry like "
        "this, and refuse such a kernel with a UB overflow."
    )
    yield Finding(
        "double-buffering-lost",
        "warning",
        sentences(message, _name_largest(case)),
        _("Shrink the sub-block until it fits twice."),
        where.line if where else None,
        where.file if where else None,
        (*_cite(case), *case.cite_pipes("mte2", "vector", "mte3")),
        case.gain(hideable_us) if hideable_us else None,
        chapter=4,
    )
