"""Rules about the scalar unit."""

import re
from collections import defaultdict
from collections.abc import Iterator

from npulab.diagnose.case import Case
from npulab.diagnose.verdict import busiest_worker, scalar_in_the_way
from npulab.figures.pipes import COMPUTE_PIPES, TRANSFER_PIPES
from npulab.figures.wording import share
from npulab.language import _, sentences
from npulab.results import Evidence, Finding, ScalarLoop

LOOP_SHARE, LOOP_US = 0.03, 0.25

# The first pattern that matches an operation's name, plain or MLIR's, gives its family.
FAMILIES = {
    "access": r"load|store|gather|scatter|copy|atomic",
    "remainder": r"rem|mod|%",
    "divide": r"div|//",
    "compare": r"cmp|compar",
    "scan": r"cum|scan",
    "shift": r"shift|shl|shr",
    "bits": r"^(arith\.)?(and|x?or|not)i?$",
}
# A compiled scan is a loop of plain additions, so only the source line tells it apart.
SCAN_CALL = r"cumsum|cumprod|associative_scan"
RANDOM_CALL = r"\btl\.(?:rand(?:n|int)?(?:4x)?|philox)\("


def family(operation: str) -> str | None:
    return next((name for name, ops in FAMILIES.items() if re.search(ops, operation.lower())), None)


def _operation_label(operation: str) -> str:
    labels = {
        "compare": _("compare"),
        "remainder": _("remainder"),
        "divide": _("division"),
        "add": _("addition"),
        "subtract": _("subtraction"),
        "multiply": _("multiplication"),
        "select": _("selection"),
        "cast": _("cast"),
        "maximum": _("maximum"),
        "minimum": _("minimum"),
        "shift": _("shift"),
        "copy": _("copy"),
        "load": _("load"),
        "store": _("store"),
    }
    return labels.get(operation) or labels.get(family(operation) or "") or operation


def _fix(loop: ScalarLoop, code: str) -> str:
    kind, wide = family(loop.operation), "64" in loop.dtype
    integer = loop.dtype.startswith(("i", "u"))
    narrow = _("If the values fit 32 bits, cast them with `.to(tl.int32)` first.") if wide else ""
    if re.search(RANDOM_CALL, code):
        return _(
            "Triton's random numbers need 64-bit products, which the vector unit lacks. Draw them "
            "with torch before the launch, and load them."
        )
    if kind == "remainder" and re.search(r"\brint\(", code):
        return _(
            "`rint` takes that remainder to round halves to even. `tl.floor(x + 0.5)` stays on the "
            "vector unit, and rounds halves up."
        )
    if kind == "compare" and integer:
        return _(
            "Cast both sides with `.to(tl.float32)` before comparing. That is exact only below "
            "2^24 (16,777,216); for larger indices, subtract the tile's start as a scalar first, "
            "and compare the small offsets."
        )
    if kind == "remainder" and integer:
        return _(
            "For a power-of-two divisor and values that are not negative, use `a & (b - 1)` on "
            "int32. For an index, build row and column from two `tl.arange` calls and need no `%`. "
            "Otherwise `a - a // b * b` on int32 is vectorised, but its `//` goes through float32 "
            "and is exact only below 2^24 (16,777,216)."
        )
    if kind == "divide" and integer:
        return sentences(
            narrow,
            _(
                "A vector int32 `//` goes through float32, so it is exact only below 2^24 "
                "(16,777,216). For a power-of-two divisor and values that are not negative, use "
                "`>>`; or divide once, as a scalar, outside the tile."
            ),
        )
    if kind == "scan" or re.search(SCAN_CALL, code):
        return _(
            "A scan along the last axis is not vectorised. Lay the tile out so that the scan runs "
            "along the first axis, where each step handles a whole row."
        )
    if kind == "shift":
        return sentences(
            narrow,
            _(
                "The vector unit shifts every lane by the same amount only. To pick out bits, make "
                "`weights = 1 << tl.arange(0, 32)` once, before the loop, and test "
                "`(words[:, None] & weights[None, :]) != 0`. For wider fields, shift by one "
                "constant for each field."
            ),
        )
    if wide and integer:
        return _(
            "Keep tensors of indices in int32. Where an offset needs 64 bits, add its large part "
            "to the pointer as a scalar, and keep only the offsets within the tile as a tensor."
        )
    # float32 cannot hold a word of bits.
    if integer and kind not in ("access", "bits"):
        return _(
            "The vector unit has no such instruction for this type. Compute in float32, where "
            "integers are exact only below 2^24 (16,777,216), or move it out of the loop."
        )
    return _(
        "The compiler found no vector instruction for this layout. Make the tile's last axis the "
        "long, contiguous one, and work on whole rows."
    )


def _culprits(loops: list[ScalarLoop]) -> list[ScalarLoop]:
    """Costliest first. The compare beside a division is the compiler's own, not the learner's."""
    if any(family(loop.operation) in ("remainder", "divide") for loop in loops):
        loops = [loop for loop in loops if family(loop.operation) != "compare"]
    return sorted(loops, key=lambda loop: -loop.time_us)


def scalar_fallback(case: Case) -> Iterator[Finding]:
    """One finding a line. Loops that only move data are `elementwise-access`."""
    moved = {(t.file, t.line) for t in case.profile.transfers if t.elementwise}
    by_line: dict[tuple[str | None, int | None], list[ScalarLoop]] = defaultdict(list)
    for loop in case.profile.scalar_loops:
        if family(loop.operation) != "access" or (loop.file, loop.line) not in moved:
            by_line[loop.file, loop.line].append(loop)
    for (file, line), on_line in by_line.items():
        time_us = sum(loop.time_us for loop in on_line)
        if time_us < max(LOOP_SHARE * case.duration_us, LOOP_US):
            continue
        loops = _culprits(on_line)
        names = (
            _("{dtype} {operation}", dtype=loop.dtype, operation=_operation_label(loop.operation))
            for loop in loops
        )
        gain = case.gain(time_us * case.imbalance, *COMPUTE_PIPES, *TRANSFER_PIPES)
        # Several lines can share the blame, none of them large alone.
        together = case.gain(case.scalar_loops_us) if time_us > 0.1 * case.duration_us else gain
        yield Finding(
            "scalar-fallback",
            case.severity(together) or "hint",
            _(
                "This line's {operations} falls back to the scalar unit, one element at a time: "
                "{elements} elements and {time} on each core.",
                operations=" + ".join(dict.fromkeys(names)),
                elements=max(loop.elements for loop in loops),
                time=case.time(time_us),
            ),
            _fix(loops[0], case.code(file, line)),
            line,
            file,
            (
                Evidence(_("Operation"), loops[0].operation),
                Evidence(_("Data type"), loops[0].dtype),
                case.cite("scalar_loops", _("Scalar loop (µs)"), time_us),
                case.cite_duration(),
            ),
            gain,
            chapter=5,
        )


def scalar_bound(case: Case) -> Iterator[Finding]:
    pipe, rival = scalar_in_the_way(case), busiest_worker(case)
    if pipe is None:
        return
    gain = case.gain(case.busy_us(pipe), rival)
    # A simulator's table can have ratios and no duration, and then no gain can be worked out.
    severity = case.severity(gain) if case.duration_us else "hint"
    if severity is None:
        return
    lines = [cost for cost in case.profile.lines if cost.pipes.get(pipe) and cost.line]
    hottest = max(lines, key=lambda cost: cost.pipes[pipe], default=None)
    yield Finding(
        "scalar-bound",
        severity,
        _(
            "The scalar unit is busy for {scalar} of a core's time, and no other pipe for more "
            "than {rival} ({source}).",
            scalar=share(case.ratio(pipe)),
            rival=share(case.ratio(rival)),
            source=case.source,
        ),
        sentences(
            _(
                "Look for int64 arithmetic, integer compares and `%` on tensors, loads of single "
                "elements, and loops over very small tiles."
            ),
            ""
            if case.profile.lines
            else _("For a Triton kernel, `npulab profile SCRIPT --target cpu` names the line."),
        ),
        hottest.line if hottest else None,
        hottest.file if hottest else None,
        case.cite_pipes(pipe, rival),
        gain if case.duration_us else None,
        chapter=5,
    )
