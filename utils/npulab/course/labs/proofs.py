"""What the compiled program must show in the timed case. These hold whatever the model's error."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from npulab.chips import KIB
from npulab.language import _
from npulab.results import Location, Trace

_SHOWN_LINES = 3


@dataclass(frozen=True)
class Proof:
    name: str
    # In words, for the task's page. A function, so that it follows the language.
    demand: Callable[[], str]
    # Given the learner's trace and the solution's: what is wrong, or None.
    objection: Callable[[Trace, Trace], str | None]


def no_scalar_loops() -> Proof:
    def objection(yours: Trace, ours: Trace) -> str | None:
        loops = [loop for profile in yours for loop in profile.scalar_loops]
        if not loops:
            return None
        return _(
            "The compiled code works through {count} elements one at a time on a core.",
            count=sum(loop.elements for loop in loops),
        )

    return Proof("scalar-loops", lambda: _("no tensor work on the scalar unit"), objection)


def double_buffered() -> Proof:
    def objection(yours: Trace, ours: Trace) -> str | None:
        longest = max(yours, key=lambda profile: profile.duration_us or 0)
        if longest.double_buffering == "on":
            return None
        return _("{kernel} compiles without double buffering.", kernel=longest.kernel)

    return Proof("double-buffering", lambda: _("double buffering on"), objection)


def no_elementwise_transfers() -> Proof:
    def objection(yours: Trace, ours: Trace) -> str | None:
        slow = {t.argument or "?" for p in yours for t in p.transfers if t.elementwise}
        if not slow:
            return None
        return _("These are moved an element at a time: {names}.", names=", ".join(sorted(slow)))

    return Proof("elementwise", lambda: _("no transfer of single elements"), objection)


def blocks_within(factor: float) -> Proof:
    """Relative to the solution, so that it holds on a chip with any number of cores."""

    def objection(yours: Trace, ours: Trace) -> str | None:
        blocks, needed = (max(p.block_dim or 0 for p in trace) for trace in (yours, ours))
        if blocks <= factor * needed:
            return None
        return _("A launch has {blocks} blocks, more than this task allows.", blocks=blocks)

    def demand() -> str:
        return _("at most {factor:g}× the solution's blocks", factor=factor)

    return Proof("blocks", demand, objection)


def bytes_within(factor: float) -> Proof:
    def objection(yours: Trace, ours: Trace) -> str | None:
        moved, needed = (
            sum((p.bytes_read or 0) + (p.bytes_written or 0) for p in trace)
            for trace in (yours, ours)
        )
        if moved <= factor * needed:
            return None
        excess = _(
            "{moved:,.0f} KiB move to and from GM, where {needed:,.0f} KiB are enough.",
            moved=moved / KIB,
            needed=needed / KIB,
        )
        return "\n".join([excess, *_heaviest_lines(yours)])

    def demand() -> str:
        return _("at most {factor:g}× the solution's GM traffic", factor=factor)

    return Proof("bytes", demand, objection)


def _heaviest_lines(trace: Trace) -> list[str]:
    """Several, since the heaviest may move only what it must."""
    moved = Counter[Location]()
    for transfer in (transfer for profile in trace for transfer in profile.transfers):
        if transfer.file and transfer.line:
            moved[Location(transfer.file, transfer.line)] += transfer.total_bytes
    return [
        _("{place} moves {moved:,.0f} KiB.", place=place, moved=size / KIB)
        for place, size in moved.most_common(_SHOWN_LINES)
    ]


def launches_at_most(limit: int) -> Proof:
    def objection(yours: Trace, ours: Trace) -> str | None:
        if len(yours) <= limit:
            return None
        return _("One call makes {count} launches.", count=len(yours))

    return Proof("launches", lambda: _("launches a call: at most {limit}", limit=limit), objection)


def no_filled_loads() -> Proof:
    def objection(yours: Trace, ours: Trace) -> str | None:
        from npulab.diagnose.rules.padding import always_filled

        for file, line in filter(None, map(always_filled, yours)):
            return _(
                "{place}: in the compiled code, the vector unit fills this load's buffer first on "
                "most turns.",
                place=Location(file or "", line or 0),
            )
        return None

    def demand() -> str:
        return _("no load that waits for its buffer to be filled")

    return Proof("filled-loads", demand, objection)


def no_finding(rule: str) -> Proof:
    def objection(yours: Trace, ours: Trace) -> str | None:
        return next((f.message for f in yours.findings if f.rule == rule), None)

    return Proof(rule, lambda: _("no `{rule}` finding", rule=rule), objection)
