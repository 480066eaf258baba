"""The timeline: a lane for each pipe of a core."""

import itertools
import re
from collections.abc import Sequence

from markupsafe import Markup

from npulab.errors import InputError
from npulab.figures import derived, wording
from npulab.figures.pipes import COMPUTE_PIPES, TRANSFER_PIPES, in_pipe_order, pipe_label
from npulab.language import _, sentences
from npulab.results import Event, Profile
from npulab.views import axes, parts
from npulab.views.markup import View, captioned, join, percent, picture, tag

# Bars are placed on whole steps, which keeps the markup small however many events there are.
STEPS = 1000
READABLE_EVENTS = 600
MOST_CORES = 3
# The model's name for the wait before a block's first instruction.
BLOCK_START = "block start"


def timeline(result: parts.Result, until_us: float | None = None) -> View:
    """What each pipe does, and when. Hovering over a bar gives its source line."""
    if until_us is not None and not until_us > 0:
        raise InputError(_("until_us must be above 0, not {value}.", value=until_us))

    def draw(profile: Profile) -> View:
        if not profile.timeline:
            return parts.lacks(profile, _("timeline"))
        chart, alt = lanes(profile, until_us)
        hint = tag("div.small", _("Hover over a bar for its source line."))
        heading = parts.heading(_("Timeline"), profile)
        details = (parts.timed(profile),)
        return captioned(alt, heading, chart, hint, parts.conditions(profile), details=details)

    return parts.each_launch(result, draw)


def lanes(
    profile: Profile, until_us: float | None = None, most_events: int = READABLE_EVENTS
) -> tuple[Markup, str]:
    """The chart and its conclusion. With no `until_us` it ends where bars would get too fine."""
    cores = _cores_to_show(profile.timeline)
    events = sorted((e for e in profile.timeline if e.core in cores), key=lambda e: e.start_us)
    origin = events[0].start_us
    whole = max(event.start_us + event.duration_us for event in events) - origin
    readable = events[most_events].start_us - origin if len(events) > most_events else whole
    span = min(until_us or readable or whole, whole) or 1.0
    shown = [event for event in events if event.start_us - origin < span]
    cells = []
    for core in cores:
        if len(cores) > 1:
            cells.append(tag("div.label.across", _core_label(core)))
        own = [event for event in shown if event.core == core]
        marks = _block_marks(own, origin, span)
        for pipe in in_pipe_order(e.pipe for e in events if e.core == core):
            bars = _bars([event for event in own if event.pipe == pipe], profile, origin, span)
            box = {"viewBox": f"0 0 {STEPS} 9", "preserveAspectRatio": "none"}
            named = {"role": "img", "aria_label": pipe_label(pipe)}
            lane = tag("svg.lane", bars, marks, fill=parts.pipe_colour(pipe), **box, **named)
            cells += [tag("span", pipe_label(pipe)), lane]
    cells += [tag("span.small", "µs"), time_axis(span)]
    alt = _conclusion(shown, origin + span, span)
    remarks = []
    if span < 0.99 * whole or len(events) > most_events or _stops_early(profile, whole):
        remarks.append(_("Only the first {time} are drawn.", time=wording.time(span)))
    if any(event.name == BLOCK_START for event in shown):
        remarks.append(_("A pale bar is the cost of starting a block."))
    if len({event.block for event in shown} - {None}) > 1:
        remarks.append(_("A dashed line marks the start of the next block."))
    if (count := len({event.core for event in profile.timeline})) > len(cores):
        remarks.append(_("{shown} of {count} cores are drawn.", shown=len(cores), count=count))
    small_print = tag("div.small", sentences(*remarks)) if remarks else None
    return join(picture(alt, tag("div.lanes", cells)), small_print), alt


def time_axis(span: float) -> Markup:
    steps = axes.round_steps(span)
    return tag(
        "div.axis", (tag("span", f"{t:g}", style=f"left:{percent(t / span)}") for t in steps)
    )


def _core_label(core: str) -> str:
    """The model's names, put in words. The simulator's stay as they are in its files."""
    if not (named := re.fullmatch(r"(cube|vector)(\d+)", core)):
        return core
    if named[1] == "cube":
        return _("cube core {number}", number=named[2])
    return _("vector core {number}", number=named[2])


def _stops_early(profile: Profile, drawn_us: float) -> bool:
    return profile.core_time_us is not None and drawn_us < 0.7 * profile.core_time_us


def _cores_to_show(events: Sequence[Event]) -> list[str]:
    """One cube core first, then the vector cores that work with it."""
    cube = list(dict.fromkeys(event.core for event in events if event.pipe == "cube"))
    others = [core for core in dict.fromkeys(event.core for event in events) if core not in cube]
    return [*cube[:1], *others][:MOST_CORES]


def _bars(events: list[Event], profile: Profile, origin: float, span: float) -> list[Markup]:
    """One path for all the bars of one operation on one line, so its tooltip is written once."""
    paths: dict[tuple[str, str | None, int | None], list[str]] = {}
    times: dict[tuple[str, str | None, int | None], list[float]] = {}
    drawn_to = 0
    for event in events:
        key = (event.name, event.file, event.line)
        times.setdefault(key, []).append(event.duration_us)
        start = round((event.start_us - origin) / span * STEPS)
        end = round((event.start_us + event.duration_us - origin) / span * STEPS)
        start, end = max(start, drawn_to), min(max(end, start + 1), STEPS)
        if end > start:
            drawn_to = end
            # A sliver is left off a long bar, to part it from the next.
            width = end - start - (end - start > 6)
            paths.setdefault(key, []).append(f"M{start} 0h{width}v9H{start}")
    source = {(at.file, at.line): at.text.strip() for at in profile.source}
    bars = []
    for (name, file, line), path in paths.items():
        each = times[name, file, line]
        starting = name == BLOCK_START
        title = _("starting a block") if starting else name
        tip = f"{title}: {len(each)} × {wording.time(sum(each) / len(each))}"
        if line is not None:
            tip += f"\n{_('line {line}', line=line)}  {source.get((file or '', line), '')}"
        bars.append(
            tag("path", tag("title", tip), d="".join(path), opacity=0.4 if starting else None)
        )
    return bars


def _block_marks(events: list[Event], origin: float, span: float) -> Markup | None:
    starts: dict[int, int] = {}
    for event in events:
        if event.block is not None:
            starts.setdefault(event.block, round((event.start_us - origin) / span * STEPS))
    later = sorted(set(starts.values()))[1:]
    return tag("path.mark", d="".join(f"M{x} 0v9" for x in later)) if later else None


def _conclusion(events: list[Event], end: float, span: float) -> str:
    def lane(event: Event) -> tuple[str, str]:
        return event.core, event.pipe

    working = [event for event in events if event.name != BLOCK_START] or events
    by_lane = itertools.groupby(sorted(working, key=lane), lane)
    time, pipe = max((derived.busy_us(group, end), pipe) for (_core, pipe), group in by_lane)
    busiest = _(
        "{pipe} is busy for {share} of the time drawn.",
        pipe=pipe_label(pipe),
        share=wording.share(time / span),
    )
    moving, computing, either = (
        derived.busy_us((event for event in events if event.pipe in pipes), end)
        for pipes in (TRANSFER_PIPES, COMPUTE_PIPES, TRANSFER_PIPES + COMPUTE_PIPES)
    )
    if not (moving and computing):
        return busiest
    both = max(0.0, round((moving + computing - either) / span, 6))
    overlap = _("Transfers and arithmetic overlap for {share} of it.", share=wording.share(both))
    return sentences(busiest, overlap)
