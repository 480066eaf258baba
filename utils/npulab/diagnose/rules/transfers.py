"""Rules about how data moves between GM and a core."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from npulab.diagnose.case import Case
from npulab.diagnose.rules.scalar import LOOP_SHARE, LOOP_US
from npulab.figures.pipes import COMPUTE_PIPES, SCALAR_PIPES, TRANSFER_PIPES
from npulab.figures.wording import enumerated, share, size
from npulab.language import _, sentences
from npulab.results import Evidence, Finding, Transfer

# One core's published bandwidth curve: each transfer costs about this long to start, so one of
# 8 KiB reaches half of the peak or less.
START_UP_US = 0.12
SMALL_BYTES = 8192
SHORT_RUN_BYTES, SHORT_CUBE_RUN_BYTES = 512, 128
LOW_L2_HITS = 0.3
REREAD = 1.5
# What a hit saves: reads from L2 were published at 2.6 TB/s, and from HBM at 1.54.
L2_SAVING = 0.4


def _each(transfer: Transfer) -> float:
    return transfer.total_bytes / max(transfer.count, 1)


def _is_strided(transfer: Transfer) -> bool:
    return 2 * transfer.run_bytes <= _each(transfer)


def _is_short(case: Case, transfer: Transfer) -> bool:
    return transfer.run_bytes < (SHORT_CUBE_RUN_BYTES if case.on_cube else SHORT_RUN_BYTES)


def _subject(transfer: Transfer) -> str:
    if transfer.argument is None:
        return _("The load") if transfer.direction == "read" else _("The store")
    if transfer.direction == "read":
        return _("The load of `{name}`", name=transfer.argument)
    return _("The store to `{name}`", name=transfer.argument)


def _cost_us(case: Case, transfer: Transfer) -> float:
    """One core's time on this transfer: from its line's cost, or else its share of the pieces."""
    pipes = ("mte2", "cube_mte2") if transfer.direction == "read" else ("mte3", "fixpipe")
    charged = (*pipes, *SCALAR_PIPES) if transfer.elementwise else pipes
    peers = [t for t in case.profile.transfers if t.direction == transfer.direction]
    place = (transfer.file, transfer.line)
    cost = next((c for c in case.profile.lines if (c.file, c.line) == place and c.pipes), None)
    if cost:
        peers = [t for t in peers if (t.file, t.line) == place]
        time_us = sum(cost.pipes.get(pipe, 0.0) for pipe in charged)
    else:
        time_us = max(map(case.busy_us, charged))
    return time_us * _pieces(transfer) / sum(map(_pieces, peers))


def _pieces(transfer: Transfer) -> float:
    return max(transfer.total_bytes / max(transfer.run_bytes, 1), 1.0)


def _cite(case: Case, transfer: Transfer) -> tuple[Evidence, ...]:
    return (
        case.cite("transfers", _("Transfers"), transfer.count),
        case.cite("transfers", _("Bytes in each transfer"), round(_each(transfer))),
        case.cite("transfers", _("Contiguous bytes"), transfer.run_bytes),
    )


def _atomic_fix(case: Case, transfer: Transfer) -> str | None:
    """Larger tiles are no cure for an atomic that goes a lane at a time."""
    code = case.code(transfer.file, transfer.line)
    if "atomic_" not in code or _each(transfer) > transfer.element_bytes:
        return None
    return _(
        "This atomic updates one element at a time. Combine the lanes inside the program first, "
        "as with tl.sum or tl.histogram, and update a contiguous range once."
    )


def _report(
    case: Case,
    rule: str,
    costs: list[tuple[float, Transfer]],
    describe: Callable[[Transfer], str],
    fix: str,
    chapter: int,
) -> Iterator[Finding]:
    """One finding, at the costliest of the transfers, that also names the others' lines."""
    gain = case.gain(sum(cost for cost, _transfer in costs), *COMPUTE_PIPES)
    if not costs or not (severity := case.severity(gain)):
        return
    worst = max(costs, key=lambda pair: pair[0])[1]
    lines = sorted({t.line for _cost, t in costs if t.line and t.line != worst.line})
    others = _("Other lines like it: {lines}.", lines=enumerated(lines))
    message = sentences(describe(worst), others if lines else "")
    evidence = (*_cite(case, worst), case.cite_duration())
    fix = _atomic_fix(case, worst) or fix
    yield Finding(rule, severity, message, fix, worst.line, worst.file, evidence, gain, chapter)


def _bulk(case: Case) -> list[Transfer]:
    """Traffic through the workspace is the compiler's hand-over between cube and vector cores."""
    own = (t for t in case.profile.transfers if t.argument != "workspace")
    return [t for t in own if t.count and not t.elementwise]


def small_transfers(case: Case) -> Iterator[Finding]:
    if not case.has_room_to_double:
        return  # Larger ones would not fit. What fills UB is the thing to name.
    # A core's first transfer from each line cannot be saved.
    costs = [
        (min((t.count / case.active_cores - 1) * START_UP_US, _cost_us(case, t) or math.inf), t)
        for t in _bulk(case)
        if _each(t) < SMALL_BYTES and t.count > case.active_cores
    ]
    found = _report(
        case,
        "small-transfers",
        costs,
        lambda t: _(
            "{subject} moves {size} at a time, {count} times. A transfer this small spends most of "
            "its time starting.",
            subject=_subject(t),
            size=size(_each(t)),
            count=t.count,
        ),
        _(
            "Move more in each transfer: use a larger sub-block, or take several rows in one 2-D "
            "tile. Load what every row shares once, before the loop."
        ),
        chapter=4,
    )
    yield from (replace(f, expected_gain=case.retiling_gain(f.expected_gain or 1)) for f in found)


def _unaligned_matrix_rows(case: Case) -> Iterator[Finding]:
    """However long they are: the cube's loader takes each such row by itself."""
    loads = (t for t in _bulk(case) if t.direction == "read" and not _is_short(case, t))
    if not (ragged := [t for t in loads if not t.aligned and _is_strided(t)]):
        return
    from npulab.model import parameters

    prices = parameters.fitted()
    avoidable = 1 - prices.cube_row_cycles / prices.unaligned_row_cycles
    costs = [(avoidable * _cost_us(case, t), t) for t in ragged]
    yield from _report(
        case,
        "unaligned-transfers",
        costs,
        lambda t: _(
            "{subject} takes matrix rows that do not start on 32-byte boundaries, which the model "
            "prices at several times an aligned row.",
            subject=_subject(t),
        ),
        _(
            "No tile size cures this. Store the matrix with its rows padded to a multiple of 32 "
            "bytes, pass that row stride, and keep the masks at the true size."
        ),
        chapter=7,
    )


def unaligned_transfers(case: Case) -> Iterator[Finding]:
    if case.on_cube:
        yield from _unaligned_matrix_rows(case)
    # In a long run, one ragged end costs nothing that can be seen.
    costs = [
        (_cost_us(case, t), t)
        for t in _bulk(case)
        if not t.aligned and _is_short(case, t) and t.run_bytes > t.element_bytes
    ]
    yield from _report(
        case,
        "unaligned-transfers",
        costs,
        lambda t: _(
            "{subject} moves runs of {size} that do not fall on 32-byte boundaries. Each is padded "
            "to whole 32-byte blocks in UB.",
            subject=_subject(t),
            size=size(t.run_bytes),
        ),
        _(
            "Make the last axis a multiple of 32 bytes. If the rows lie end to end, load them as "
            "one flat run; otherwise pad the tensor, or put a longer axis last."
        ),
        chapter=10,
    )


def strided_transfers(case: Case) -> Iterator[Finding]:
    costs = [
        (_cost_us(case, t), t)
        for t in _bulk(case)
        if _is_strided(t) and _is_short(case, t) and (t.aligned or t.run_bytes <= t.element_bytes)
    ]
    yield from _report(
        case,
        "strided-transfers",
        costs,
        lambda t: _(
            "{subject} is strided: of the {size} in each transfer, only {run} lie together in GM.",
            subject=_subject(t),
            size=size(_each(t)),
            run=size(t.run_bytes),
        ),
        _(
            "Let the tile's last axis be the one with stride 1, and make it 512 bytes or longer. "
            "Or move whole rows, and pick or transpose the elements in UB."
        ),
        chapter=10,
    )


def elementwise_access(case: Case) -> Iterator[Finding]:
    by_line: dict[tuple[str | None, int | None], list[Transfer]] = defaultdict(list)
    for transfer in case.profile.transfers:
        if transfer.elementwise:
            by_line[transfer.file, transfer.line].append(transfer)
    for (file, line), transfers in by_line.items():
        time_us = sum(_cost_us(case, t) for t in transfers)
        worst = max(transfers, key=_pieces)
        elements = worst.total_bytes // max(worst.element_bytes, 1)
        gain = case.gain(time_us, *COMPUTE_PIPES)
        severity = case.severity(gain)
        # A scalar or two for each block, such as a row's length, is how Triton is meant to be used.
        is_bulk = elements >= 32 * (case.profile.block_dim or 1)
        if not severity and not (is_bulk and time_us > max(LOOP_SHARE * case.duration_us, LOOP_US)):
            continue
        yield Finding(
            "elementwise-access",
            severity or "hint",
            _(
                "{subject} goes one element at a time: {elements} elements in all, and {time} on "
                "each core.",
                subject=_subject(worst),
                elements=elements,
                time=case.time(time_us),
            ),
            _atomic_fix(case, worst)
            or _(
                "The compiler makes one transfer only of addresses of the form base + stride × "
                "`tl.arange`, under a mask such as `offsets < n`. Take `//`, `%` and loaded "
                "indices out of the last axis, or move a contiguous range and use `tl.gather` in "
                "UB."
            ),
            line,
            file,
            (case.cite("transfers", _("Elements"), elements), case.cite_duration()),
            gain,
            chapter=10,
        )


def low_l2_hits(case: Case) -> Iterator[Finding]:
    profile, hits = case.profile, case.profile.l2_hit_ratio
    if hits is None or hits >= LOW_L2_HITS:
        return
    if profile.pipes and max(map(case.ratio, TRANSFER_PIPES)) < 0.5:
        return
    # Data that is read once has to come from HBM, so misses are a fault only on a second read.
    footprint = sum(t.size_bytes or 0 for t in profile.tensors if t.access != "write")
    known = bool(footprint and profile.bytes_read)
    if known and (profile.bytes_read or 0) < REREAD * footprint:
        return
    saved_us = (case.transfer_us or case.core_us) * (1 - hits) * L2_SAVING
    # Hits are not held to the floor, which is for HBM.
    gain = round(case.duration_us / max(case.duration_us - saved_us, case.compute_us, 1e-9), 2)
    if gain > 1 and (severity := case.severity(gain)):
        yield Finding(
            "low-l2-hits",
            severity if known else "hint",
            sentences(
                _(
                    "Only {share} of accesses hit the L2 cache ({source}).",
                    share=share(hits),
                    source=case.source,
                ),
                _("The kernel reads its inputs more than once, and pays for HBM each time.")
                if known
                else _("That is as it should be if each byte is read only once."),
            ),
            _(
                "Where data is read again, read it again soon: finish one tile's passes before the "
                "next tile, and give neighbouring blocks the tiles that share an operand."
            ),
            evidence=(case.cite("l2_hit_ratio", _("L2 hit ratio"), hits), *case.cite_bytes()),
            expected_gain=gain,
            chapter=6,
        )
