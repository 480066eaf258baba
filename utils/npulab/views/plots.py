"""Curves from sweeps."""

import numbers
from collections.abc import Callable, Mapping
from typing import Any

from markupsafe import Markup

from npulab.errors import InputError
from npulab.figures import wording
from npulab.language import _, sentences
from npulab.results import Profile, Trace
from npulab.sweeps import Point, Sweep
from npulab.views import axes, parts
from npulab.views.markup import View, captioned, join, legend, note, tag

Measure = str | Callable[[Trace], float | None]


def curves(
    sweeps: Mapping[str, Sweep] | Sweep,
    x: str | None = None,
    y: Measure = "duration_us",
    y_label: str | None = None,
) -> View:
    """`y` against the axis `x`, on log scales. Over a sweep's other axes the fastest is taken."""
    sweeps = {y_label or _("time"): sweeps} if isinstance(sweeps, Sweep) else sweeps
    if not sweeps:
        return note(_("No setting has a time yet."))
    axis = x or next(iter(next(iter(sweeps.values())).axes))
    for sweep in sweeps.values():
        if axis not in sweep.axes:
            raise InputError(
                _("The sweep has no axis {name}.", name=axis),
                _("Choose one of: {names}.", names=", ".join(sweep.axes)),
            )
    stops = list(dict.fromkeys(value for sweep in sweeps.values() for value in sweep.axes[axis]))
    if all(isinstance(stop, numbers.Real) for stop in stops):
        stops.sort()
        place = dict(zip(stops, map(axes.Scale(stops), stops), strict=True))
    else:
        place = {stop: (i + 0.5) / len(stops) for i, stop in enumerate(stops)}
    series = {label: _fastest_by(sweep, axis, stops) for label, sweep in sweeps.items()}
    values = {
        (label, stop): value
        for label, points in series.items()
        for stop, point in points.items()
        if point.result is not None and (value := _measure(point.result, y)) is not None
    }
    if not values:
        return note(_("No setting has a value to draw."))
    # At least a factor of two, so that a small difference looks small.
    height = axes.Scale([*values.values(), max(values.values()) / 2])
    is_time = y == "duration_us"
    show = wording.time if is_time else wording.number
    marks: list[Markup] = []
    keys, traces, said = [], [], [_leader(axis, stops, values, is_time)]
    for index, (label, points) in enumerate(series.items()):
        colour = parts.series_colour(index)
        own = [point.result for point in points.values() if point.result is not None]
        drawn = [(stop, values[label, stop]) for stop in points if (label, stop) in values]
        path = [(place[stop], height(value)) for stop, value in drawn]
        marks.append(axes.line(path, colour, dashed=index % 2 == 1))
        marks += [
            axes.dot(place[s], height(v), colour, f"{label}, {s}: {show(v)}") for s, v in drawn
        ]
        refused = {stop: point.error for stop, point in points.items() if point.error}
        for stop, error in refused.items():
            cross = join("✕", tag("title", f"{label}: {error.message}"))
            marks.append(axes.text(place[stop], 1, cross, colour=colour, dy=-3, dx=11 * index))
        if refused:
            setting = f"{axis}={', '.join(map(str, refused))}"
            said.append(_("{name} is refused (✕) at {setting}.", name=label, setting=setting))
        keys.append((colour, join(label, parts.badge(*own))))
        traces += own
    source = parts.caveated(*traces)
    alt = sentences(*said, _("Provenance: {source}.", source=source))
    title = y_label or (_("time (µs)") if is_time else y if isinstance(y, str) else _("value"))
    x_ticks = [(place[stop], str(stop)) for stop in stops]
    several = any(len(sweep.points) > len(sweep.axes[axis]) for sweep in sweeps.values())
    return captioned(
        alt,
        axes.plot(alt, (axis, x_ticks), (title, height.ticks()), marks),
        legend(keys),
        tag("div.small", _("Each point is the fastest over the other axes.")) if several else None,
        parts.conditions(*traces),
        details=(f"{label}, {axis}={stop}: {show(v)}" for (label, stop), v in values.items()),
    )


def _fastest_by(sweep: Sweep, axis: str, stops: list[Any]) -> dict[Any, Point]:
    groups = {stop: [point for point in sweep if point.settings[axis] == stop] for stop in stops}
    return {
        stop: min(points, key=lambda point: (point.result is None, point.duration_us or 0.0))
        for stop, points in groups.items()
        if points
    }


def _measure(trace: Trace, y: Measure) -> float | None:
    if isinstance(y, str):
        if not hasattr(Profile, y):
            raise InputError(_("A profile has no field {name}.", name=y))
        value: float | None = getattr(trace, y)
        return value
    try:
        return y(trace)
    except (TypeError, KeyError):
        # The same cell runs on a board, whose profiles may lack what the function reads.
        if trace.provenance == "estimated":
            raise
        return None


def _leader(
    axis: str, stops: list[Any], values: dict[tuple[str, Any], float], is_time: bool
) -> str:
    """Which curve is lowest where; for one curve, its lowest point."""
    if len({label for label, _stop in values}) == 1:
        (_label, stop), value = min(values.items(), key=lambda item: item[1])
        shown = wording.time(value) if is_time else wording.number(value)
        return _("Lowest at {setting}: {value}.", setting=f"{axis}={stop}", value=shown)
    runs: list[tuple[str, list[Any]]] = []
    for stop in stops:
        if here := {label: value for (label, at), value in values.items() if at == stop}:
            lowest = " = ".join(label for label, v in here.items() if v == min(here.values()))
            if not runs or runs[-1][0] != lowest:
                runs.append((lowest, []))
            runs[-1][1].append(stop)
    spans = (
        _(
            "{name} at {setting}",
            name=label,
            setting=f"{axis}={at[0]}" + f"–{at[-1]}" * (len(at) > 1),
        )
        for label, at in runs
    )
    return _("Lowest: {spans}.", spans=_("; ").join(spans))
