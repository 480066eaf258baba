"""Pieces that several views share: a time with its provenance, pipe bars, the UB gauge."""

from collections.abc import Callable, Iterable, Mapping

from markupsafe import Markup

from npulab.errors import InputError
from npulab.figures import wording
from npulab.figures.pipes import PIPE_COLOURS, in_pipe_order, pipe_label
from npulab.language import _, sentences
from npulab.results import Finding, Profile, Trace, as_trace
from npulab.views.chapter_links import chapter_link
from npulab.views.markup import View, bar, join, note, picture, stacked, tag

Result = Profile | Trace

ACCENT = "var(--accent)"
MUTED = "var(--faint)"
# For programs, buffers and curves. Dark text can be read on each.
SERIES = ("#5b9cf0", "#f0a04b", "#4dbf9a", "#d98bc8", "#c9bb3c", "#62c4dd", "#ec8578", "#a79bf0")
MOST_LAUNCHES = 6
MOST_LABELS = 12


def series_colour(index: int) -> str:
    return SERIES[index % len(SERIES)]


def pipe_colour(pipe: str) -> str:
    return PIPE_COLOURS.get(pipe, MUTED)


def trace_of(result: Result) -> Trace:
    if not isinstance(result, Profile | Trace):
        raise InputError(
            _("This view draws a profile, not a {kind}.", kind=type(result).__name__),
            _("Pass what npulab.profile(...) returned."),
        )
    return as_trace(result)


def labelled(results: Result | Mapping[str, Result]) -> dict[str, Trace]:
    """A result with no label gives an entry for each launch, unless there are too many."""
    if isinstance(results, Mapping):
        return {str(label): trace_of(result) for label, result in results.items()}
    launches = trace_of(results).profiles
    if len(launches) > MOST_LABELS:
        return {_("{count} launches", count=len(launches)): as_trace(results)}
    numbered = len(launches) > 1
    return {f"{i}. " * numbered + p.kernel: as_trace(p) for i, p in enumerate(launches, 1)}


def untimed_note(trace: Trace) -> str:
    if trace.notes and not trace.profiles:
        return sentences(*trace.notes)
    if not trace.untimed:
        return _("No kernel was launched, so there is nothing to draw.")
    return _(
        "Timing torch's own operators needs a board: {names}.",
        names=", ".join(dict.fromkeys(operator.name for operator in trace.untimed)),
    )


def each_launch(result: Result, draw: Callable[[Profile], View]) -> View:
    trace = trace_of(result)
    if not trace.profiles:
        return note(untimed_note(trace))
    views = [draw(profile) for profile in trace.profiles[:MOST_LAUNCHES]]
    if (rest := len(trace) - MOST_LAUNCHES) > 0:
        views.append(note(_("{count} more launches: pick one, as in result[-1].", count=rest)))
    return stacked(views)


def lacks(profile: Profile, what: str, simulator_has_it: bool = True) -> View:
    """The same cells run on a board, whose profiles hold less than the model's."""
    why = _(
        "{kernel}: this {provenance} profile has no {what}.",
        kernel=profile.kernel,
        provenance=wording.source_of(profile),
        what=what,
    )
    if profile.provenance == "estimated":
        return note(why)
    if simulator_has_it:
        return note(_('{why} Profile with target="cpu" or target="npu-sim" to see it.', why=why))
    return note(_('{why} Profile with target="cpu" to see it.', why=why))


def caveated(*results: Result) -> str:
    """The words of a `badge`, for a caption."""
    trace = Trace(tuple(profile for result in results for profile in as_trace(result)))
    uncalibrated = any(profile.calibrated is False for profile in trace)
    return wording.listed([wording.source_of(trace), *[_("uncalibrated")] * uncalibrated])


def badge(*results: Result) -> Markup:
    """Where the times came from. It stands beside each."""
    profiles = [profile for result in results for profile in as_trace(result)]
    kinds = {wording.source_of(profile): profile.provenance for profile in profiles}
    marks = [tag(f"span.badge.{kind}", label) for label, kind in kinds.items()]
    if any(profile.calibrated is False for profile in profiles):
        marks.append(tag("span.badge.uncalibrated", _("uncalibrated")))
    return join(marks)


def timed(result: Result) -> str:
    """As in "7.12 µs (estimated)"."""
    if result.duration_us is None:
        return _("untimed")
    return wording.timed(result.duration_us, caveated(result))


def band(result: Result) -> str | None:
    expected = wording.band(result)
    return expected and _("on a board, expect {band}", band=expected)


def conditions(*results: Result, with_band: bool = True) -> Markup:
    """Small print: the chip, the compiler behind an estimate, and what the model did not know."""
    profiles = [profile for result in results for profile in as_trace(result)]
    estimates = [profile for profile in profiles if profile.provenance == "estimated"]
    facts = [profile.chip for profile in profiles if profile.chip]
    facts += [wording.tool_label(*tool) for profile in estimates for tool in profile.tools.items()]
    facts += [p.tools["source"] for p in profiles if "source" in p.tools]
    facts += [state for result in results if (state := wording.l2_state(result))]
    if len(results) == 1 and (cold_us := results[0].cold_us) and profiles[0].l2 == "warm":
        facts.append(wording.labelled(_("cold L2"), wording.timed(cold_us, _("estimated"))))
    if with_band and len(results) == 1 and (expected := band(results[0])):
        facts.append(expected)
    facts += [why for result in results if (why := wording.wider_band(result))]
    if unknown := sorted({name for p in estimates for name in p.unknown_operations}):
        facts.append(_("operations of unknown cost: {names}", names=", ".join(unknown)))
    if loops := sorted({str(at) for p in estimates for at in p.unknown_trip_counts}):
        facts.append(_("loops of unknown length: {places}", places=", ".join(loops)))
    return tag("div.small", " · ".join(dict.fromkeys(facts))) if facts else Markup()


def heading(title: str, profile: Profile) -> Markup:
    time = None if profile.duration_us is None else wording.time(profile.duration_us)
    stamp = tag("span.end", time, badge(profile))
    return tag("div.head", tag("b", title), tag("span.mono.dim", profile.kernel), stamp)


def pipe_ratios(result: Result) -> dict[str, float]:
    """Over several launches, each counts by its duration."""
    known = [p for p in as_trace(result) if p.busiest_pipe is not None]
    total = sum(profile.duration_us or 1.0 for profile in known)
    ratios: dict[str, float] = {}
    # Beside a mix kernel, a cube kernel's pipes go in the cube cores' rows.
    has_mix = any(profile.kind == "mix" for profile in known)
    on_cube = {"scalar": "cube_scalar", "mte2": "cube_mte2"} if has_mix else {}
    for profile in known:
        weight = (profile.duration_us or 1.0) / total
        for name, pipe in profile.pipes.items():
            if pipe.ratio is not None:
                row = on_cube.get(name, name) if profile.kind == "cube" else name
                ratios[row] = ratios.get(row, 0.0) + pipe.ratio * weight
    return {name: ratios[name] for name in in_pipe_order(ratios)}


def pipe_lines(ratios: dict[str, float]) -> list[str]:
    return [f"{pipe_label(name)}: {wording.share(ratio)}" for name, ratio in ratios.items()]


def pipe_bars(ratios: dict[str, float], names: Iterable[str] = ()) -> Markup:
    """`names` keeps the rows level with those of a neighbour that has other pipes."""
    busiest = max(ratios, key=ratios.__getitem__)
    cells = []
    for name in in_pipe_order([*ratios, *names]):
        ratio = ratios.get(name)
        text = "b" if name == busiest else "span"
        cells += [
            tag(text, pipe_label(name)),
            tag("div.track", None if ratio is None else bar(0, ratio, pipe_colour(name))),
            tag(f"{text}.number", "–" if ratio is None else wording.share(ratio)),
        ]
    return picture(", ".join(pipe_lines(ratios)), tag("div.bars", cells))


def usage(used: int, available: int) -> str:
    taken, there = wording.sizes_apart(used, available)
    return _(
        "{used} of {available} ({share})",
        used=taken,
        available=there,
        share=wording.share(used / available),
    )


def gauge(used: int, available: int) -> Markup:
    """What does not fit is drawn beyond the limit."""
    end = max(used, available)
    colour = "var(--warning)" if used > 0.8 * available else ACCENT
    fill = [bar(0, min(used, available) / end, colour)]
    if used > available:
        fill.append(bar(available / end, 1, "var(--error)", "hatched"))
    text = usage(used, available)
    return picture(text, tag("div.track.tall", fill), tag("div", text))


def double_buffering(profile: Profile) -> str | None:
    return {
        "on": _("Double buffering is on."),
        "lost": _("Double buffering was lost: the compiler dropped it for lack of room."),
        "off": _("No buffer is doubled."),
    }.get(profile.double_buffering or "")


def findings(trace: Trace) -> list[tuple[Finding, str | None]]:
    """The gravest first, once a kernel and line. Among several kernels each names its own."""
    found: dict[object, tuple[Finding, str | None]] = {}
    for profile in trace:
        for finding in profile.findings:
            key = (profile.kernel, finding.rule, finding.line)
            found.setdefault(key, (finding, profile.kernel if len(trace) > 1 else None))
    every = [*found.values(), *((finding, None) for finding in trace.run_findings)]
    return sorted(every, key=lambda pair: ("error", "warning", "hint").index(pair[0].severity))


def prose(text: str) -> Markup:
    """Messages mark code with backticks."""
    pieces = text.split("`")
    if len(pieces) % 2 == 0:
        return join(text)
    return join(tag("span.mono", piece) if i % 2 else piece for i, piece in enumerate(pieces))


def finding_card(finding: Finding, kernel: str | None) -> Markup:
    facts = [wording.severity_label(finding.severity), finding.rule, *([kernel] if kernel else [])]
    if finding.line is not None:
        facts.append(_("line {line}", line=finding.line))
    if gain := wording.expected_gain(finding):
        facts.append(gain)
    chapter = None if finding.chapter is None else (" · ", chapter_link(finding.chapter))
    return tag(
        f"div.finding.{finding.severity}",
        tag("div.small", " · ".join(facts), chapter),
        tag("div", prose(finding.message)),
        tag("div.dim", prose(_("Fix: {fix}", fix=finding.fix))) if finding.fix else None,
    )
