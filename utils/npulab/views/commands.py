"""An msprof command with its script, the columns to read and the Ratio."""

from collections.abc import Mapping, Sequence

from npulab.figures import wording
from npulab.language import _, sentences
from npulab.results import Trace
from npulab.views import parts
from npulab.views.markup import View, join, tag
from npulab.views.tables import table

Row = Mapping[str, object]


def measured(
    command: str,
    name: str,
    script: str,
    file: str,
    calls: int,
    rows: Sequence[Row],
    times_us: Sequence[tuple[str, float]],
    theirs_us: float,
) -> View:
    ratios = [
        {
            _("launcher"): label,
            "Triton, µs": us,
            "torch_npu, µs": theirs_us,
            "Ratio": theirs_us / us,
        }
        for label, us in times_us
    ]
    return _view(
        _("The command ran on this board."),
        command,
        name,
        script,
        [
            _part(_("From {file}: medians of {count} calls.", file=file, count=calls), rows),
            _part(_("One call of each side, with L2 not cleared."), ratios),
        ],
    )


def not_run(
    command: str,
    name: str,
    script: str,
    published: Sequence[tuple[Row, str]],
    estimated: Sequence[Row],
    ours: Sequence[tuple[str, Trace]],
    theirs: Trace,
) -> View:
    sections = []
    if published:
        sources = wording.listed(list(dict.fromkeys(source for _row, source in published)))
        title = _("What others measured, on kernels of their own. From: {sources}", sources=sources)
        sections.append(_part(title, [row for row, _source in published], "published"))
    title = _("Not msprof's output: npulab's estimates for this script's kernels, with a warm L2.")
    sections.append(_part(title, estimated, "estimated"))
    ratios = [
        {
            _("launcher"): label,
            "Triton, µs": trace.cold_us,
            "torch_npu, µs": theirs.cold_us,
            "Ratio": _ratio(theirs, trace),
        }
        for label, trace in ours
    ]
    title = sentences(
        _("The Ratio with a cold L2, since torch_npu's time is estimated from published times."),
        *theirs.notes,
        *(parts.untimed_note(trace) for _label, trace in ours if trace.untimed),
    )
    sections.append(_part(title, ratios, "estimated"))
    return _view(_("The command was not run: it needs a board."), command, name, script, sections)


def _ratio(theirs: Trace, ours: Trace) -> float | None:
    is_whole = not ours.untimed
    return theirs.cold_us / ours.cold_us if theirs.cold_us and ours.cold_us and is_whole else None


def _part(title: str, rows: Sequence[Row], provenance: str = "measured") -> View:
    drawn = table(rows, provenance)
    body = tag("div.part", tag("div.label", title, style="overflow-wrap:anywhere"), drawn.body)
    return View(body, title, (title, drawn.alt, *drawn.details))


def _view(outcome: str, command: str, name: str, script: str, sections: list[View]) -> View:
    listing = tag("div.scroll", tag("div.mono", script, style="white-space:pre"), tabindex=0)
    body = join(
        tag("div.quote.mono", f"$ {command}"),
        tag("div.small", outcome),
        tag("details", tag("summary", _("The script, saved as {name}", name=name)), listing),
        (section.body for section in sections),
    )
    return View(body, outcome, (f"$ {command}", *(d for each in sections for d in each.details)))
