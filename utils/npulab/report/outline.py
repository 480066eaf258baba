"""What the report says, in order, whatever it is printed as."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

from npulab.diagnose.operators import LaunchGroup
from npulab.figures.wording import listed, marked, share, time, timed, verdict_label
from npulab.language import _
from npulab.report.comparison import comparison_blocks
from npulab.report.kernel import advice, kernel_blocks
from npulab.report.parts import Heading, Paragraph, Part, Table
from npulab.report.summary import Operator, Summary, launch_heading
from npulab.results import Profile, Trace

OPERATORS_SHOWN = 20
OWN_KERNELS_SHOWN = 12
LIBRARY_KERNELS_SHOWN = 3


def outline(result: Trace | Profile, before: Trace | Profile | None) -> Iterator[Part]:
    summary = Summary(result)
    yield Heading(_("Performance report"), 1)
    earlier_notes = before.notes if isinstance(before, Trace) else ()
    yield from map(Paragraph, dict.fromkeys((*earlier_notes, *summary.trace.notes)))
    if before is not None:
        yield from comparison_blocks(Summary(before), summary)
    if not summary.kinds and not summary.trace.notes:
        yield Paragraph(_("No kernel ran on the device."))
    if len(summary.kinds) > 1:
        yield from _operators(summary)
    if summary.trace.untimed:
        counts = Counter(operator.name for operator in summary.trace.untimed)
        names = [f"{name} ×{n}" if n > 1 else name for name, n in counts.most_common()]
        shown = names[:OPERATORS_SHOWN] + ["…"] * (len(names) > OPERATORS_SHOWN)
        yield Paragraph(_("Operators that ran but have no time: {names}.", names=listed(shown)))
    if summary.trace.run_findings:
        yield Heading(_("The run as a whole"), 2)
        yield from (advice(finding, summary.source) for finding in summary.trace.run_findings)
    detailed = _in_detail(summary)
    for kind in detailed:
        yield from kernel_blocks(summary.typical(kind), kind, summary.findings(kind))
    if 0 < len(detailed) < len(summary.kinds):
        yield Paragraph(
            _(
                "{shown} of {count} kinds of launch are shown in detail. The JSON output has "
                "every launch.",
                shown=len(detailed),
                count=len(summary.kinds),
            )
        )


def _operators(summary: Summary) -> Iterator[Part]:
    yield Heading(_("Where the time goes"), 2)
    yield Paragraph(
        _(
            "Launches: {launches}. Operators: {operators}. Device time: {time}.",
            launches=summary.launches,
            operators=len(summary.operators),
            time=timed(summary.total_us, summary.source) if summary.total_us else "–",
        )
    )
    rows = [_row(summary, operator) for operator in summary.operators[:OPERATORS_SHOWN]]
    if rest := summary.operators[OPERATORS_SHOWN:]:
        rest_us = sum(operator.total_us for operator in rest)
        launches = str(sum(operator.launches for operator in rest))
        part = share(rest_us / summary.total_us) if summary.total_us else "–"
        name = _("{count} others", count=len(rest))
        rows.append((name, launches, time(rest_us), part, "", ""))
    total = marked(_("Total"), summary.source)
    each = launch_heading(summary.has_totals)
    head = (_("Operator"), _("Launches"), total, _("Share"), each, _("Bottleneck"))
    yield Table(rows, head, numeric=(1, 2, 3, 4))


def _row(summary: Summary, operator: Operator) -> tuple[str, ...]:
    mixed = operator.source != summary.source
    verdict = summary.typical(operator.main_kind).verdict
    launch_us = operator.launch_us(summary.has_totals)
    return (
        marked(operator.name, operator.source) if mixed else operator.name,
        str(operator.launches),
        "–" if launch_us is None else time(operator.total_us),
        share(operator.total_us / summary.total_us) if operator.total_us else "–",
        "–" if launch_us is None else time(launch_us),
        verdict_label(verdict) if verdict else "",
    )


def _in_detail(summary: Summary) -> list[LaunchGroup]:
    """The learner's own kernels, in launch order; where there are none, the costliest of CANN's.

    In a trace of several kinds, one with nothing but a duration has had its say in the table.
    """
    if len(summary.kinds) == 1:
        return summary.kinds
    candidates = sorted(summary.own_kinds or summary.kinds, key=lambda kind: -kind.total_us)
    limit = OWN_KERNELS_SHOWN if summary.own_kinds else LIBRARY_KERNELS_SHOWN
    faulty = {
        n
        for n, profile in enumerate(summary.trace.profiles)
        if profile.findings and profile.findings[0].severity == "error"
    }
    if faulty:
        candidates.sort(key=lambda kind: faulty.isdisjoint(kind.positions))
    telling = (
        kind
        for kind in candidates
        if (typical := summary.typical(kind)).pipes or typical.lines or summary.findings(kind)
    )
    return sorted(islice(telling, limit), key=lambda kind: kind.positions[0])
