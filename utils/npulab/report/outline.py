"""What the report says, in order, whatever it is printed as."""

from collections import Counter
from collections.abc import Iterator

from npulab.chips import candidates
from npulab.diagnose.case import Case
from npulab.figures.wording import listed
from npulab.language import _
from npulab.report.comparison import comparison_blocks
from npulab.report.kernel import advice, kernel_blocks
from npulab.report.overview import OPERATORS_SHOWN, overview_blocks, variant_blocks
from npulab.report.parts import Heading, Paragraph, Part
from npulab.report.selection import in_detail
from npulab.report.summary import Summary
from npulab.results import Finding, Profile, Trace


def outline(result: Trace | Profile, before: Trace | Profile | None) -> Iterator[Part]:
    summary = Summary(result)
    yield Heading(_("Performance report"), 1)
    earlier_notes = before.notes if isinstance(before, Trace) else ()
    yield from map(Paragraph, dict.fromkeys((*earlier_notes, *summary.trace.notes)))
    yield from _strangers(summary)
    if before is not None:
        yield from comparison_blocks(Summary(before), summary)
    if not summary.kinds and not summary.trace.notes:
        yield Paragraph(_("No kernel ran on the device."))
    if len(summary.kinds) > 1:
        yield from overview_blocks(summary)
    if summary.trace.untimed:
        counts = Counter(operator.name for operator in summary.trace.untimed)
        names = [f"{name} ×{n}" if n > 1 else name for name, n in counts.most_common()]
        shown = names[:OPERATORS_SHOWN] + ["…"] * (len(names) > OPERATORS_SHOWN)
        yield Paragraph(_("Operators that ran but have no time: {names}.", names=listed(shown)))
    if summary.trace.run_findings:
        yield Heading(_("The run as a whole"), 2)
        for finding in summary.trace.run_findings:
            yield advice(finding, summary.source, _code(summary, finding))
    details = in_detail(summary)
    for detail in details:
        for kind in detail.in_full:
            yield from kernel_blocks(summary, kind)
        yield from variant_blocks(summary, detail)
    if 0 < len(details) < len(summary.operators):
        yield Paragraph(
            _(
                "{shown} of {count} operators are shown in detail. The JSON output has "
                "every launch.",
                shown=len(details),
                count=len(summary.operators),
            )
        )
    if any(op.owner == "library" and op.kinds[0].launches[0].origins for op in summary.operators):
        yield Paragraph(
            _(
                "CANN's operators are told by their names, and get no advice on their code. If one "
                "of them is yours, say so with `npulab report --own NAME`."
            )
        )


def _strangers(summary: Summary) -> Iterator[Part]:
    chips = (kind.launches[0].chip for kind in summary.kinds if not kind.launches[0].on_gpu)
    for chip in dict.fromkeys(chips):
        if not candidates(chip):
            yield Paragraph(
                _(
                    "npulab has no figures for the chip {name}, so nothing here rests on its "
                    "cores, buffers or bandwidth.",
                    name=chip,
                )
            )


def _code(summary: Summary, finding: Finding) -> str:
    cases = (Case(kind.launches[0]) for kind in summary.kinds if finding.line)
    return next(filter(None, (case.code(finding.file, finding.line) for case in cases)), "")
