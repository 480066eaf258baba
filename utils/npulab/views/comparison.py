"""Several results side by side."""

from collections.abc import Mapping

from markupsafe import Markup

from npulab.errors import InputError
from npulab.figures import wording
from npulab.language import _, sentences
from npulab.results import Trace
from npulab.views import parts
from npulab.views.markup import View, bar, captioned, join, tag
from npulab.views.parts import Result

MOST_SEGMENTS = 40


def compare(results: Mapping[str, Result]) -> View:
    """Durations, speed-ups and pipe bars. A row is set against the first of its own provenance."""
    if not results:
        raise InputError(
            _("There is nothing to compare."), _('Pass results as {{"before": a, "after": b}}.')
        )
    traces = parts.labelled(results)
    longest = max(trace.duration_us or 0.0 for trace in traces.values())
    baselines: dict[str, str] = {}
    rows, details = [], []
    # For each provenance, the row that does best against the baseline.
    best: dict[str, tuple[float, str]] = {}
    for label, trace in traces.items():
        change = None
        # A time that leaves out torch's operators cannot enter a ratio.
        if trace.duration_us and not trace.untimed:
            source = wording.source_of(trace)
            baseline = baselines.setdefault(source, label)
            if baseline != label:
                gain = (traces[baseline].duration_us or 0.0) / trace.duration_us
                change = tag("b.good" if gain > 1 else "b", _change(gain), title=baseline)
                best[source] = max(best.get(source, (0.0, "")), (gain, label))
        rows.append(_row(label, trace, longest, change))
        details.append(
            f"{label}: {parts.timed(trace) if trace.profiles else parts.untimed_note(trace)}"
        )
    said = [
        _(
            "{name} against {baseline}: {change} ({source}).",
            name=label,
            baseline=baselines[source],
            change=_change(gain),
            source=parts.caveated(traces[label], traces[baselines[source]]),
        )
        for source, (gain, label) in best.items()
    ]
    apart = _("Each speed-up is against the first row of the same provenance.")
    return captioned(
        sentences(*said) or _("; ").join(detail.rstrip(".。") for detail in details),
        rows,
        _pipes_side_by_side(traces),
        tag("div.small", apart) if len(baselines) > 1 else None,
        parts.conditions(*traces.values(), with_band=False),
        details=details if said else (),
    )


def _change(gain: float) -> str:
    if abs(gain - 1) < 0.01:
        return _("no change")
    if gain > 1:
        return _("{factor} faster", factor=wording.factor(gain))
    return _("{factor} slower", factor=wording.factor(1 / gain))


def _row(label: str, trace: Trace, longest: float, change: Markup | None) -> Markup:
    untimed = tag("div.note", parts.untimed_note(trace)) if trace.untimed else None
    if not trace.duration_us:
        stamp = tag("span.end.dim", _("untimed"))
        return tag("div.row", tag("div.line", tag("span", label), stamp), untimed)
    published = "published" in trace.provenance
    colour, kind = (parts.MUTED, "hatched") if published else (parts.ACCENT, "segment")
    pieces = [(p.kernel, p.duration_us or 0.0) for p in trace]
    if len(pieces) > MOST_SEGMENTS:
        pieces = [(label, trace.duration_us)]
    fill, start = [], 0.0
    for kernel, time in pieces:
        fill.append(
            bar(start / longest, time / longest, colour, kind, f"{kernel}: {wording.time(time)}")
        )
        start += time
    stamp = tag("span.end", tag("b", wording.time(trace.duration_us)), parts.badge(trace))
    band = parts.band(trace)
    return tag(
        "div.row",
        tag("div.line", tag("span", label), change, stamp),
        tag("div.track.tall", fill),
        tag("div.small.number", band) if band else None,
        untimed,
    )


def _pipes_side_by_side(traces: dict[str, Trace]) -> Markup:
    ratios = {label: parts.pipe_ratios(trace) for label, trace in traces.items()}
    names = [name for each in ratios.values() for name in each]
    panels = [
        tag(
            "div", tag("div.label", label, parts.badge(traces[label])), parts.pipe_bars(each, names)
        )
        for label, each in ratios.items()
        if each
    ]
    if not panels:
        return Markup()
    return join(
        tag("div.head.part", tag("b", _("Busy share of a core's time"))), tag("div.columns", panels)
    )
