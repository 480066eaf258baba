"""JSON files, and the bars of a trace in Chrome's format, which every timeline here uses."""

import json
from collections.abc import Callable
from decimal import Decimal, InvalidOperation
from typing import Any, NamedTuple

from npulab.errors import InputError
from npulab.language import _
from npulab.msprof.reading.sources import Source, truncated
from npulab.system.text import decode


class Span(NamedTuple):
    """Times are in µs, whatever the file's displayTimeUnit says."""

    name: str
    process: str
    thread: str
    start: Decimal
    duration_us: float
    category: str
    args: dict[str, Any]


def load_json(source: Source, parse_float: Callable[[str], Any] = float) -> Any:
    text = decode(source.content()).rstrip("\0 \t\r\n")
    try:
        return json.loads(text, parse_float=parse_float)
    except json.JSONDecodeError as error:
        # The parser points at the start of the token that was cut.
        if error.msg.startswith("Unterminated") or not set(text[error.pos :]) & set("]}"):
            raise truncated(source) from None
        raise _damaged(source, error) from None
    except (RecursionError, ValueError) as error:
        raise _damaged(source, error) from None


def _damaged(source: Source, why: object) -> InputError:
    return InputError(
        _("{file} is not a valid timeline or saved profile: {why}.", file=source, why=why),
        _("Use the file as the profiler wrote it."),
    )


def read_bars(source: Source) -> list[Span]:
    """Complete events, and begin and end events paired up, in order of their start."""
    document = load_json(source, parse_float=str)
    try:
        events = document["traceEvents"] if isinstance(document, dict) else document
        return sorted(_bars(events), key=lambda bar: bar.start)
    except (KeyError, TypeError, ValueError, AttributeError, InvalidOperation):
        raise _damaged(
            source, _("an event's name, start or duration is missing or wrong")
        ) from None


def _bars(events: list[dict[str, Any]]) -> list[Span]:
    processes = {e["pid"]: e["args"]["name"] for e in events if e.get("name") == "process_name"}
    begun: dict[tuple[object, ...], Decimal] = {}
    bars = []
    for event in events:
        phase = event.get("ph")
        if phase not in ("X", "B", "E"):
            continue
        start, duration = _time(event["ts"]), _time(event.get("dur", 0))
        name, process, thread = str(event.get("name", "")), event.get("pid"), event.get("tid")
        if phase != "X":
            key = (process, thread, name, event.get("id"))
            if phase == "B":
                begun[key] = start
            if phase == "B" or key not in begun:
                continue
            start, duration = begun[key], start - begun.pop(key)
        if duration >= 0:
            place = str(processes.get(process, process)), str(thread)
            args = dict(event.get("args") or ())
            bars.append(Span(name, *place, start, float(duration), str(event.get("cat")), args))
    return bars


def _time(value: str | int) -> Decimal:
    time = Decimal(value)
    if not time.is_finite() or time.adjusted() >= 20:
        raise ValueError(value)
    return time
