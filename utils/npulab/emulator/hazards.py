"""Faults that give right values here and may give wrong ones on a board.

Suspect lanes are marked where they arise and follow the data. They are reported only when they
reach memory, an address or a branch, so lanes that a mask or `tl.where` drops raise no alarm.
"""

import numpy as np

from npulab.emulator.rewrite import kernel_line
from npulab.emulator.values import Cause, Value
from npulab.errors import KernelError
from npulab.language import _, sentences
from npulab.launching import fresh
from npulab.results import Finding, Location, Severity

PADDING = "mask-no-other"
WRAPPED = "offset-int32"
INEXACT = "inexact-int-division"
RACE = "store-race"
EARLY = "load-race"
FILL = "mask-wrong-other"
COUNT = "narrow-sum"
TICKET = "atomic-return"
PAST_TILE = "out-of-bounds"
WALK = "past-the-view"
SPILL = "block-past-shape"
_DEBUGGING_CHAPTER = 11


def cause_here(rule: str) -> Cause:
    return Cause(rule, *kernel_line())


def spill_fix(axes: tuple[int, ...], direction: str) -> str:
    padding = ', padding_option="zero"' if direction == "read" else ""
    return _(
        "Pass {arguments}. If those lanes are meant, it is `shape` that is too small.",
        arguments=f"boundary_check={axes}{padding}",
    )


def explain(rule: str, used_at: int, axes: tuple[int, ...] = ()) -> tuple[str, str]:
    """The message and the fix for marked lanes that were used on line `used_at`."""
    if rule == PADDING:
        return _(
            "This load has a mask but no `other`, and its masked-off lanes reach the result on "
            "line {line}. They are 0 here; on a board they may hold anything.",
            line=used_at,
        ), _(
            'Pass `other`: 0 before a sum or a dot, -float("inf") before a maximum, '
            'float("inf") before a minimum.'
        )
    if rule == FILL:
        return _(
            "The value that fills this load's masked-off lanes changes the result of a reduction, "
            "and line {line} uses it.",
            line=used_at,
        ), _(
            'Fill with what the reduction ignores, such as -float("inf") before a maximum, or '
            "apply tl.where(mask, x, 0) just before a sum."
        )
    if rule == COUNT:
        return _(
            "In this Triton a sum keeps its operand's type, and the total does not fit it: a count "
            "of booleans stops at 1. Line {line} uses the result.",
            line=used_at,
        ), _("Cast first, as in tl.sum(mask.to(tl.int32)).")
    if rule == TICKET:
        return _(
            "Several lanes of this atomic update one address, and line {line} uses the old values "
            "that it returns. Here the lanes take turns; on CANN 8.5.0 such values are reported to "
            "repeat.",
            line=used_at,
        ), _("Add the tile's total once, as a scalar, and number its lanes with tl.cumsum.")
    if rule == PAST_TILE:
        return _(
            "This slice runs past the end of its tile, and line {line} uses the lanes beyond it. "
            "They are 0 here; on a board they may hold anything.",
            line=used_at,
        ), _("Keep each index, and each offset plus its size, within the tile.")
    if rule == SPILL:
        return _(
            "This load's block reaches past its block pointer's `shape` on an axis with no "
            "boundary check, so it reads the neighbouring memory, and line {line} uses that.",
            line=used_at,
        ), spill_fix(axes, "read")
    if rule == EARLY:
        return _(
            "This load reads what another program of the same launch stored, and line {line} uses "
            "it. On a board programs run in no fixed order, so it may come before the store.",
            line=used_at,
        ), _("Split the kernel into two launches, or write to another tensor than the one read.")
    if rule == WRAPPED:
        return _(
            "This int32 arithmetic passed 2³¹ and wrapped, and line {line} uses the result.",
            line=used_at,
        ), _("Widen an operand first, as in tl.program_id(0).to(tl.int64) * stride.")
    return _(
        "A vector int32 `//` is compiled as a float32 division, which gives another quotient for "
        "some of these values (above 2²⁴). Line {line} uses the result, which is exact only here.",
        line=used_at,
    ), _("Divide in int64, shift if the divisor is a power of two, or keep the values below 2²⁴.")


class Hazards:
    """The findings of one launch, one for each rule and line."""

    def __init__(self) -> None:
        self._found: dict[Cause, Finding] = {}
        # The loads whose unset lanes had an effect, and the axes that block loads should check.
        self.unset_uses: set[Cause] = set()
        self.axes_to_check: dict[Cause, tuple[int, ...]] = {}

    @property
    def findings(self) -> list[Finding]:
        """Programs that race to store usually race to load too; one finding says it."""
        found = self._found.values()
        racing = any((f.rule, f.severity) == (RACE, "warning") for f in found)
        return [finding for finding in found if not (racing and finding.rule == EARLY)]

    def used(self, value: Value, active: np.ndarray | None = None) -> None:
        """The `active` lanes of `value` now have an effect outside the program."""
        for cause, lanes in (value.marks or {}).items():
            if cause not in self._found and (lanes if active is None else lanes & active).any():
                if cause.rule == fresh.RULE:
                    self.unset_uses.add(cause)
                else:
                    axes = self.axes_to_check.get(cause, ())
                    self._add(cause, "warning", *explain(cause.rule, kernel_line()[1], axes))

    def spilled_store(self, axes: tuple[int, ...]) -> None:
        if (cause := cause_here(SPILL)) not in self._found:
            message = _(
                "This store's block reaches past its block pointer's `shape` on an axis with no "
                "boundary check, so it overwrites the neighbouring memory."
            )
            self._add(cause, "warning", message, spill_fix(axes, "write"))

    def host_tensors(self, names: list[str], launched_at: Location) -> None:
        self._add(
            Cause("host-tensor", launched_at.file, launched_at.line),
            "warning",
            _(
                "The tensor passed as {names} is on the CPU, where a kernel on a board cannot "
                "reach it.",
                names=", ".join(names),
            ),
            _('Create it with device="npu", or move it with .npu().'),
        )

    def gather_below(self, name: str, offset: int) -> None:
        self._add(
            cause_here("mask-lower-bound"),
            "warning",
            _(
                "A masked-off lane of this gather points at {name}[{offset}]. The compiled gather "
                "reads every lane and applies the mask afterwards, so on a board it reads before "
                "the tensor.",
                name=name,
                offset=offset,
            ),
            _("Keep the mask, and make the index safe too, as in tl.where(mask, index, 0)."),
        )

    def stray(self, error: KernelError) -> None:
        at = error.location
        rule = error.fault or PAST_TILE
        cause = Cause(rule, at.file, at.line) if at else cause_here(rule)
        if cause not in self._found or self._found[cause].severity != "error":
            going_on = _("The run went on: such lanes read 0 and write nothing.")
            self._add(cause, "error", sentences(error.message, going_on), error.fix)

    def walk(self, name: str, offset: int, count: int) -> None:
        if (cause := cause_here(WALK)) in self._found:
            return
        self._add(
            cause,
            "warning",
            _(
                "{name} is a view of {count} elements, and the kernel goes on to offset {offset}, "
                "in the rest of the tensor that it was cut from.",
                name=name,
                count=count,
                offset=offset,
            ),
            _("If that is meant, pass the whole tensor. If not, mask the lanes past the end."),
        )

    def race(self, first: object, second: object, name: str, offset: int, harmless: bool) -> None:
        cause = cause_here(RACE)
        if cause in self._found and (harmless or self._found[cause].severity == "warning"):
            return
        place = f"{name}[{offset}]"
        if harmless:
            message = _(
                "Programs {first} and {second} both store the same value to {place}. The result "
                "is right, but the work is done twice.",
                first=first,
                second=second,
                place=place,
            )
            fix = _("Give each element to one program.")
        else:
            message = _(
                "Programs {first} and {second} both write to {place}. On a board they run in no "
                "fixed order, so either may win.",
                first=first,
                second=second,
                place=place,
            )
            fix = _("Make the offsets depend on tl.program_id, or combine with tl.atomic_add.")
        self._add(cause, "hint" if harmless else "warning", message, fix)

    def _add(self, cause: Cause, severity: Severity, message: str, fix: str) -> None:
        self._found[cause] = Finding(
            cause.rule, severity, message, fix, cause.line, cause.file, chapter=_DEBUGGING_CHAPTER
        )
