"""The report as one HTML page that asks nothing of any host."""

from collections.abc import Iterable
from pathlib import Path

from npulab import language
from npulab.figures.pipes import PIPE_COLOURS, in_pipe_order, pipe_label
from npulab.figures.wording import time
from npulab.language import _
from npulab.report.parts import CODE_SPAN, Part, Timeline, printable
from npulab.results import Event

EVENTS_DRAWN = 600


def render(blocks: Iterable[Part]) -> str:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.filters.update(
        plain=printable,
        spans=lambda text: CODE_SPAN.split(printable(text)),
        pipe_label=pipe_label,
        colour=lambda pipe: PIPE_COLOURS.get(pipe, PIPE_COLOURS["fixpipe"]),
        lanes=_lanes,
        time=time,
    )
    return environment.get_template("page.html").render(
        blocks=[(type(block).__name__, block) for block in blocks],
        language="zh-CN" if language.current() == "zh" else "en",
        title=_("Performance report"),
        evidence=_("Evidence"),
    )


def _lanes(timeline: Timeline) -> tuple[float, float, dict[str, list[Event]]]:
    """When the drawing starts and ends, and the earliest events on the first core, by pipe."""
    cores = {event.pipe: event.core for event in reversed(timeline.events)}
    events = [event for event in timeline.events if event.core == cores[event.pipe]]
    events = sorted(events, key=lambda event: event.start_us)[:EVENTS_DRAWN]
    pipes = in_pipe_order(event.pipe for event in events)
    start_us = events[0].start_us
    end_us = max(start_us + 1e-6, *(event.start_us + event.duration_us for event in events))
    return start_us, end_us, {pipe: [e for e in events if e.pipe == pipe] for pipe in pipes}
