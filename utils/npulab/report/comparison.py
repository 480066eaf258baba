"""Before and after, side by side."""

from collections.abc import Iterator

from npulab.diagnose.case import Case
from npulab.diagnose.operators import LaunchGroup
from npulab.figures import wording
from npulab.figures.wording import listed, marked, timed, verdict_label
from npulab.language import _
from npulab.report.kernel import basics, metrics, pipe_bars
from npulab.report.parts import Heading, Paragraph, Part, Table
from npulab.report.summary import Summary, launch_heading

OPERATORS_COMPARED = 10


def comparison_blocks(before: Summary, after: Summary) -> Iterator[Part]:
    against_torch = not before.own_kinds and bool(before.kinds and after.own_kinds)
    names = ("torch_npu", "Triton") if against_torch else (_("Before"), _("After"))
    yield Heading(_("torch_npu and Triton") if against_torch else _("Before and after"), 2)
    yield from _headline(before, after, against_torch)
    yield from _caveats(before, after)

    sides = [_column(before), _column(after)]
    rows = [(name, *(side.get(name, "–") for side in sides)) for name in {**sides[1], **sides[0]}]
    yield Table(rows, ("", *names))
    if len(before.operators) > 1 or len(after.operators) > 1:
        yield from _shared_operators(before, after, names)
    if before.kinds and after.kinds:
        pair = [side.typical(_main_kind(side)) for side in (before, after)]
        titles = [marked(n, Case(p).source) for n, p in zip(names, pair, strict=True)]
        if any(profile.pipes for profile in pair):
            yield pipe_bars(dict(zip(titles, pair, strict=True)))
    if not against_torch:
        yield from _changed_findings(before, after)


def _factor(before_us: float, after_us: float, before: str, after: str) -> str:
    source = before if before == after else f"{before} ÷ {after}"
    return marked(wording.factor(before_us / after_us), source)


def _headline(before: Summary, after: Summary, against_torch: bool) -> Iterator[Part]:
    if not before.total_us or not after.total_us:
        yield Paragraph(_("One side has no time, so there is no ratio."))
        return
    factor = _factor(before.total_us, after.total_us, before.source, after.source)
    if against_torch:
        meaning = _("Ratio = torch_npu time / Triton time. Above 1, Triton is faster.")
    else:
        meaning = _("Speed-up = time before / time after. Above 1, the change helped.")
    yield Paragraph(meaning, lead=factor)
    if len(before.kinds) == len(after.kinds) == 1 and before.launches != after.launches:
        mean = before.has_totals or after.has_totals
        old, new = (side.operators[0].launch_us(mean) for side in (before, after))
        if old and new:
            yield Paragraph(
                _("The same for one mean launch. Use this if the launches are only repeats.")
                if mean
                else _(
                    "The same for one median launch. Use this if the launches are only repeats."
                ),
                lead=_factor(old, new, before.source, after.source),
            )


def _caveats(before: Summary, after: Summary) -> Iterator[Part]:
    if before.source != after.source or " + " in before.source:
        yield Paragraph(
            _("The times come from different sources, so the ratio is only a rough guide.")
        )
    if any(0 < len(side.own_kinds) < len(side.kinds) for side in (before, after)):
        yield Paragraph(_("The totals count every operator, even those that only make inputs."))
    chips = {kind.launches[0].chip for side in (before, after) for kind in side.kinds} - {None}
    if len(chips) > 1:
        yield Paragraph(_("The chips differ, so the ratio compares hardware as well as kernels."))
    if before.trace.untimed or after.trace.untimed:
        yield Paragraph(_("Some torch operators have no time, and the ratio leaves them out."))


def _main_kind(side: Summary) -> LaunchGroup:
    return max(side.own_kinds or side.kinds, key=lambda kind: kind.total_us)


def _column(side: Summary) -> dict[str, str]:
    rows = {}
    if side.launches != 1:
        rows[_("Device time")] = timed(side.total_us, side.source) if side.total_us else "–"
        rows[_("Launches")] = str(side.launches)
    if not side.kinds:
        return rows
    profile = side.typical(_main_kind(side))
    rows[_("Kernel")] = profile.kernel
    if len(side.kinds) > 1:
        rows[_("Kernel")] = marked(profile.kernel, _("the main one; the rows below are its own"))
    rows |= metrics(Case(profile)) | basics(profile)
    rows.pop(_("Files"), None)
    if profile.verdict:
        rows[_("Bottleneck")] = verdict_label(profile.verdict)
    return rows


def _shared_operators(before: Summary, after: Summary, names: tuple[str, str]) -> Iterator[Part]:
    earlier = {operator.name: operator for operator in before.operators}
    mean = before.has_totals or after.has_totals
    rows: list[tuple[str, ...]] = []
    for new in after.operators:
        old = earlier.get(new.name)
        if old and (old_us := old.launch_us(mean)) and (new_us := new.launch_us(mean)):
            factor = _factor(old_us, new_us, old.source, new.source)
            rows.append((new.name, timed(old_us, old.source), timed(new_us, new.source), factor))
        if len(rows) == OPERATORS_COMPARED:
            break
    if rows:
        yield Table(rows, (launch_heading(mean), *names, _("Speed-up")), numeric=(1, 2, 3))


def _alarms(side: Summary) -> list[str]:
    return list(dict.fromkeys(f.rule for f in side.trace.findings if f.severity != "hint"))


def _changed_findings(before: Summary, after: Summary) -> Iterator[Part]:
    old, new = _alarms(before), _alarms(after)
    changes = {
        _("Warnings gone"): [rule for rule in old if rule not in new],
        _("Warnings left"): [rule for rule in new if rule in old],
        _("New warnings"): [rule for rule in new if rule not in old],
    }
    if old or new:
        yield Table([(name, listed(rules)) for name, rules in changes.items() if rules])
