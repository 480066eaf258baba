"""Where the time of a trace goes: by activity, by operator, and by one operator's variants."""

from collections.abc import Iterator
from typing import TypeVar

from npulab.diagnose.operators import LaunchGroup
from npulab.figures import wording
from npulab.figures.wording import listed, marked, share, time, timed, verdict_label
from npulab.language import _
from npulab.report.parts import Heading, Paragraph, Part, Table
from npulab.report.selection import Detail
from npulab.report.summary import Operator, Summary, launch_heading
from npulab.results import Profile

T = TypeVar("T")
OPERATORS_SHOWN = 20
# The user's kernels are what the user came for, however little they take.
OWN_KERNELS_ADDED = 10
VARIANTS_SHOWN = 8
SHAPES_SHOWN = 3
MUCH_COMMUNICATION = 0.2


def overview_blocks(summary: Summary) -> Iterator[Part]:
    yield Heading(_("Where the time goes"), 2)
    yield Paragraph(
        _(
            "Launches: {launches}. Operators: {operators}. Device time: {time}.",
            launches=summary.launches,
            operators=len(summary.operators),
            time=timed(summary.total_us, summary.source) if summary.total_us else "–",
        )
    )
    if summary.run.span_us:
        yield from _activities(summary)
    yield from _operators(summary)


def _activities(summary: Summary) -> Iterator[Part]:
    run = summary.run
    times = {
        _("Computing"): run.computing_us,
        _("Communication that no computing hides"): run.communication_us,
        _("Idle"): run.idle_us,
        _("First start to last end"): run.span_us,
    }
    rows: list[tuple[str, ...]] = [
        (name, time(us), share(us / run.span_us)) for name, us in times.items() if us
    ]
    title = (
        _("{count} runs or devices, added up", count=run.clocks) if run.clocks > 1 else _("The run")
    )
    yield Table(rows, (title, marked(_("Time"), summary.source), _("Share")), (1, 2))
    if run.communication_us >= MUCH_COMMUNICATION * run.span_us:
        yield Paragraph(
            _(
                "No kernel here can shorten the communication, which includes waiting for the "
                "other devices. Compare their profiles: the one that waits least holds the "
                "others up."
            )
        )


def _cut(items: list[T], most: int) -> tuple[list[T], list[T]]:
    """A row that stands for one other saves nothing."""
    end = most + (len(items) == most + 1)
    return items[:end], items[end:]


def _operators(summary: Summary) -> Iterator[Part]:
    shown, rest = _cut(summary.operators, OPERATORS_SHOWN)
    owners = {operator.owner for operator in summary.operators}
    if len(owners) > 1:
        shown += [operator for operator in rest if operator.owner == "user"][:OWN_KERNELS_ADDED]
        rest = [operator for operator in rest if not any(operator is each for each in shown)]
    rows = [_row(summary, operator) for operator in shown]
    if rest:
        rest_us = sum(operator.total_us for operator in rest)
        launches = str(sum(operator.launches for operator in rest))
        part = share(rest_us / summary.total_us) if summary.total_us else "–"
        rows.append(
            (_("{count} others", count=len(rest)), launches, time(rest_us), part, "", "", "")
        )
    total, each = marked(_("Total"), summary.source), launch_heading(summary.has_totals)
    head = (_("Operator"), _("Launches"), total, _("Share"), each, _("Whose"), _("Bottleneck"))
    useful = [*range(5), *[5] * (owners != {"user"}), *[6] * any(row[6] for row in rows)]
    table = [tuple(row[n] for n in useful) for row in (head, *rows)]
    yield Table(
        table[1:], table[0], numeric=tuple(n for n, column in enumerate(useful) if 1 <= column <= 5)
    )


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
        {"user": _("yours"), "library": "CANN", "network": "HCCL"}[operator.owner],
        verdict_label(verdict) if verdict else "",
    )


def variant_blocks(summary: Summary, detail: Detail) -> Iterator[Part]:
    """The launches of an operator that have no section, by what sets them apart."""
    if not detail.in_brief:
        return
    main = detail.in_full[0].launches[0]
    shown, rest = _cut(detail.in_brief, VARIANTS_SHOWN)
    rows = [_variant(summary, kind, main) for kind in shown]
    if rest:
        launches = str(sum(kind.count for kind in rest))
        total = time(sum(kind.total_us for kind in rest))
        rows.append((_("{count} others", count=len(rest)), launches, total, ""))
    total, each = marked(_("Total"), detail.operator.source), launch_heading(summary.has_totals)
    yield Heading(_("Other launches of {name}", name=detail.operator.name), 3)
    yield Table(rows, (_("Differs in"), _("Launches"), total, each), numeric=(1, 2, 3))


def _variant(summary: Summary, kind: LaunchGroup, main: Profile) -> tuple[str, ...]:
    first = kind.launches[0]
    settings = {k: v for k, v in first.constants.items() if main.constants.get(k) != v}
    usual = {tensor.name: tensor for tensor in main.tensors}
    tensors = []
    for tensor in first.tensors:
        other = usual.get(tensor.name)
        dtype = "" if other and other.dtype == tensor.dtype else tensor.dtype
        if dtype or not other or other.shape != tensor.shape:
            tensors.append(f"{tensor.name} {wording.shape(tensor.shape)} {dtype}".strip())
    differences = [
        first.kernel if first.kernel != main.kernel else "",
        wording.settings(settings),
        *tensors[:SHAPES_SHOWN],
        "…" * (len(tensors) > SHAPES_SHOWN),
        _("{count} blocks", count=first.block_dim)
        if first.block_dim and first.block_dim != main.block_dim
        else "",
    ]
    launch_us = Operator("", "", [kind]).launch_us(summary.has_totals)
    return (
        listed([part for part in differences if part]) or "–",
        str(kind.count),
        "–" if launch_us is None else time(kind.total_us),
        "–" if launch_us is None else time(launch_us),
    )
