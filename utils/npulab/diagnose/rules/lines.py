"""Rules that start from the line that costs most."""

import re
from collections.abc import Iterator

from npulab.diagnose.case import Case
from npulab.figures.pipes import COMPUTE_PIPES, SCALAR_PIPES, pipe_label
from npulab.language import _, sentences
from npulab.results import Finding, LineCost

MOST_OF_THE_TIME = 0.5
# Nearer its floor than this, some line has to take the time, and nothing can be done about it.
ABOVE_FLOOR = 1.5
WORK_US = 5.0
# Of the vector unit's time. Below this, it mostly waits for short instructions to start and end.
AT_FULL_RATE = 0.5
_BLOCK_BITS = 256
# As in 1x256x8xf32: one row of 256 elements, each widened to a whole block.
_COLUMN = re.compile(r"1x(\d+)x(\d+)x[a-z]+(\d+)")
_SHORTEST_COLUMN = 32


def _time_us(cost: LineCost) -> float:
    """Pipes work side by side, except that the scalar unit issues what the others then run."""
    issuing = max(cost.pipes.get(pipe, 0.0) for pipe in SCALAR_PIPES)
    working = max((us for pipe, us in cost.pipes.items() if pipe not in SCALAR_PIPES), default=0.0)
    return issuing + working if cost.pipes else cost.time_us


def _costliest(case: Case) -> LineCost | None:
    return max((cost for cost in case.profile.lines if cost.line), key=_time_us, default=None)


def _share(case: Case, cost: LineCost) -> str:
    part = min(_time_us(cost) / case.core_us, 1.0)
    return _("This line takes {share} of a core's time.", share=case.share(part))


def _is_far_off(case: Case) -> bool:
    least_us = case.launch_us + (case.floor_us or 0.0)
    return case.duration_us >= max(ABOVE_FLOOR * least_us, least_us + WORK_US)


def one_row_tile(case: Case) -> Iterator[Finding]:
    shapes = (_COLUMN.fullmatch(buffer.description) for buffer in case.profile.buffers)
    columns = [int(s[1]) for s in shapes if s and int(s[2]) * int(s[3]) == _BLOCK_BITS]
    if max(columns, default=0) < _SHORTEST_COLUMN or not _is_far_off(case):
        return
    # A tile that is really of that shape is still moved in runs.
    singly = (t for t in case.profile.transfers if t.run_bytes <= t.element_bytes)
    is_spread = any(t.total_bytes >= _SHORTEST_COLUMN * t.count * t.element_bytes for t in singly)
    if not is_spread or not (cost := _costliest(case)):
        return
    why = _(
        "The compiler has laid a 2-D tile of one row out as a column of {length}, with each "
        "element alone in a 32-byte block. The vector unit then takes one element a step.",
        length=max(columns),
    )
    yield Finding(
        "one-row-tile",
        "warning",
        sentences(_share(case, cost), why),
        _("Take two rows or more in the tile, or make the tile 1-D."),
        cost.line,
        cost.file,
        (case.cite_duration(), *case.cite_pipes("vector", "scalar")),
        chapter=9,
    )


def _cure(case: Case, pipe: str) -> str:
    floor_us = case.profile.vector_floor_us
    if pipe == "vector" and floor_us and floor_us < AT_FULL_RATE * case.busy_us("vector"):
        return _(
            "The kernel's vector instructions are short, so they spend longer starting than "
            "working. Give each more elements: take several rows in one 2-D tile, and work along "
            "its last axis."
        )
    if pipe == "vector":
        return _(
            "This is the line's own arithmetic, which no tile size shortens. Do it on fewer "
            "elements: out of the loop where it repeats, or after a reduction instead of before."
        )
    if pipe in SCALAR_PIPES:
        return _(
            "Run it fewer times: use larger tiles, or take what does not change out of the loop."
        )
    if pipe in (*COMPUTE_PIPES, "mte1", "fixpipe"):
        return _("Use `tl.dot` tiles that are large, full and in multiples of 16, on every core.")
    return _("Move this data in fewer, longer runs, on every core, and each byte only once.")


def costly_line(case: Case) -> Iterator[Finding]:
    cost = _costliest(case)
    if not cost or not cost.pipes or _time_us(cost) < MOST_OF_THE_TIME * case.core_us:
        return
    if not _is_far_off(case):
        return
    pipe = max(cost.pipes, key=cost.pipes.__getitem__)
    where = _("Most of that is on the {pipe} pipe.", pipe=pipe_label(pipe))
    yield Finding(
        "costly-line",
        "hint",
        sentences(_share(case, cost), where),
        _cure(case, pipe),
        cost.line,
        cost.file,
        (case.cite("lines", _("This line (µs)"), _time_us(cost)), case.cite_duration()),
        chapter=5,
    )
