"""A result at a glance: how long it took, which pipes were busy, and how far from its floor."""

from collections import Counter
from collections.abc import Mapping

from markupsafe import Markup

from npulab.figures import derived, wording
from npulab.figures.pipes import pipe_label
from npulab.language import _, sentences
from npulab.results import Profile, Trace
from npulab.views import parts
from npulab.views.markup import View, bar, captioned, join, legend, note, picture, tag
from npulab.views.parts import Result

MOST_FINDINGS = 4
MOST_ROWS = 12


def summary(result: Result) -> View:
    """Duration, pipe bars, UB gauge and findings: how a result shows by itself."""
    trace = parts.trace_of(result)
    if not trace.profiles:
        return note(parts.untimed_note(trace))
    findings = parts.findings(trace)
    cards = [parts.finding_card(*pair) for pair in findings[: 10 * MOST_FINDINGS]]
    if folded := cards[MOST_FINDINGS:]:
        more = tag("summary", _("More findings ({count})", count=len(folded)))
        cards[MOST_FINDINGS:] = [tag("details", more, folded)]
    details = [*parts.pipe_lines(parts.pipe_ratios(trace)), *(f.message for f, _kernel in findings)]
    notes = (tag("div.note", text) for text in trace.notes)
    body = join(dashboard(trace), notes, cards, parts.conditions(trace, with_band=False))
    return View(body, conclusion(trace), tuple(details))


def conclusion(trace: Trace) -> str:
    took = _("{name}: {facts}.", name=_name(trace), facts=parts.timed(trace))
    ratios = parts.pipe_ratios(trace)
    return f"{took} {_busiest(ratios)}" if ratios else took


def dashboard(trace: Trace) -> Markup:
    """The summary without its findings."""
    time = _("untimed") if trace.duration_us is None else wording.time(trace.duration_us)
    head = tag(
        "div.head",
        tag("span.big", time),
        parts.badge(trace),
        tag("span.small", parts.band(trace)),
        tag("b.mono.end", _name(trace)),
    )
    ratios = parts.pipe_ratios(trace)
    panels = (
        [[tag("div.label", _("Busy share of a core's time")), parts.pipe_bars(ratios)]]
        if ratios
        else []
    )
    panels.append(_launch_panel(trace[0]) if len(trace) == 1 else _launches_panel(trace))
    untimed = tag("div.note", parts.untimed_note(trace)) if trace.untimed else None
    return join(head, tag("div.columns", (tag("div", panel) for panel in panels if panel)), untimed)


def _name(trace: Trace) -> str:
    count = sum(profile.launches or 1 for profile in trace)
    return trace[0].kernel if count == 1 else _("{count} launches", count=count)


def _busiest(ratios: dict[str, float]) -> str:
    pipe = max(ratios, key=ratios.__getitem__)
    return _(
        "The busiest pipe is {pipe}, at {share} of a core's time.",
        pipe=pipe_label(pipe),
        share=wording.share(ratios[pipe]),
    )


def _launch_panel(profile: Profile) -> list[Markup]:
    panel = []
    available = None if profile.kind == "cube" else derived.capacity(profile.chip)
    if profile.ub_bytes is not None and available:
        panel += [tag("div.label", _("UB in use")), parts.gauge(profile.ub_bytes, available)]
    if doubling := parts.double_buffering(profile):
        panel.append(tag("div.dim", doubling))
    facts = []
    if profile.block_dim is not None:
        facts.append(_("blocks: {count}", count=profile.block_dim))
    if profile.verdict:
        facts.append(wording.verdict_label(profile.verdict))
    if profile.floor_us and profile.duration_us:
        facts.append(
            _("{factor} its floor", factor=wording.factor(profile.duration_us / profile.floor_us))
        )
    if facts:
        panel.append(tag("div.chips", (tag("span", fact) for fact in facts)))
    return panel


def _launches_panel(trace: Trace) -> list[Markup]:
    times: dict[str, float] = {}
    counts: Counter[str] = Counter()
    for profile in trace:
        if profile.duration_us is not None:
            times[profile.kernel] = times.get(profile.kernel, 0.0) + profile.duration_us
            counts[profile.kernel] += profile.launches or 1
    cells = [
        (
            tag("span.mono.clip", f"{counts[name]} × " * (counts[name] > 1), name, title=name),
            tag("div.track", bar(0, time / (trace.duration_us or 1), parts.ACCENT)),
            tag("span.number", wording.time(time)),
        )
        for name, time in sorted(times.items(), key=lambda item: -item[1])[:MOST_ROWS]
    ]
    return [tag("div.label", _("Longest kernels")), tag("div.bars", cells)] if cells else []


def pipes(result: Result) -> View:
    """The share of a core's time that each pipe is busy."""
    return parts.each_launch(result, _pipes)


def _pipes(profile: Profile) -> View:
    ratios = parts.pipe_ratios(profile)
    if not ratios:
        return parts.lacks(profile, _("pipe ratios"))
    return captioned(
        _busiest(ratios),
        parts.heading(_("Busy share of a core's time"), profile),
        parts.pipe_bars(ratios),
        tag("div.small", _("Pipes work side by side, so the shares can add up to over 100%.")),
        parts.conditions(profile),
        details=(parts.timed(profile), *parts.pipe_lines(ratios)),
    )


def floor(result: Result | Mapping[str, Result]) -> View:
    """How far each launch, or each labelled result, is from the time that its own work needs."""
    traces = parts.labelled(result)
    floors = {
        label: (sum(p.floor_us or 0.0 for p in trace), trace.duration_us)
        for label, trace in traces.items()
        if trace.duration_us and all(p.floor_us for p in trace)
    }
    missing = [
        parts.lacks(trace[0], _("floor"), False)
        if trace.profiles
        else note(parts.untimed_note(trace))
        for label, trace in traces.items()
        if label not in floors
    ]
    if not floors:
        return missing[0] if missing else note(parts.untimed_note(Trace(())))
    end = max(max(pair) for pair in floors.values())
    rows, said = [], []
    for label, (least, took) in floors.items():
        trace, factor = traces[label], wording.factor(took / least)
        limits = _limits(trace, least)
        standing = _(
            "{name} takes {time}: {factor} its floor.",
            name=label,
            time=parts.timed(trace),
            factor=factor,
        )
        said.append(sentences(standing, limits))
        fill = [bar(0, took / end, "var(--warning)"), bar(0, min(least, took) / end, parts.ACCENT)]
        stamp = tag("span.end", wording.time(took), parts.badge(trace), title=parts.band(trace))
        head = tag("div.line", tag("span", label), tag("b", factor), stamp)
        under = tag("div.small", limits) if len(floors) > 1 else ""
        rows.append(picture(said[-1], tag("div.row", head, tag("div.track.tall", fill), under)))
    factors = {label: took / least for label, (least, took) in floors.items()}
    return captioned(
        _extremes(factors, traces) if len(floors) > 1 else said[0],
        tag("div.head", tag("b", _("Distance from the floor"))),
        rows,
        legend([(parts.ACCENT, _("floor (estimated)")), ("var(--warning)", _("time above it"))]),
        [view.body for view in missing[:MOST_ROWS]],
        parts.conditions(*traces.values()),
        details=said if len(floors) > 1 else (),
    )


def _limits(trace: Trace, floor_us: float) -> str:
    """Both are worked out from bytes and rates, even where the duration was measured."""
    by_cube = any(p.floor_us == p.cube_floor_us for p in trace)
    sentence = _(
        "The floor is {floor}, set by {cause}.",
        floor=wording.timed(floor_us, _("estimated")),
        cause=_("the matrix products") if by_cube else _("the transfers"),
    )
    if len(trace) > 1 or not (ideal := derived.ideal_below_floor_us(trace[0])):
        return sentence
    once = _(
        "Counting each tensor once gives an ideal time of {time}.",
        time=wording.timed(ideal, _("estimated")),
    )
    return sentences(sentence, once)


def _extremes(factors: Mapping[str, float], traces: Mapping[str, Trace]) -> str:
    nearest, *_others, furthest = sorted(factors, key=factors.__getitem__)
    low, high = (
        wording.marked(wording.factor(factors[label]), parts.caveated(traces[label]))
        for label in (nearest, furthest)
    )
    return _(
        "Nearest to its estimated floor: {nearest}, at {low}. Furthest: {furthest}, at {high}.",
        nearest=nearest,
        low=low,
        furthest=furthest,
        high=high,
    )
