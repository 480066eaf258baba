"""Curves from sweeps, and the roofline."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Mapping
from typing import Any

from markupsafe import Markup

from npulab.chips import DEFAULT_CHIP, Chip, find_chip, match_chip
from npulab.errors import InputError
from npulab.language import _
from npulab.results import Profile, Trace
from npulab.sweeps import Point, Sweep
from npulab.views import axes, parts, units
from npulab.views.markup import View, captioned, join, legend, note, tag

# A cube core does one 16×16×16 fp16 product a cycle; a vector core at best one 256-byte repeat.
CUBE_FLOPS_PER_CYCLE = 2 * 16**3
VECTOR_FLOPS_PER_CYCLE = 256 // 4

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
    height = axes.Scale(values.values())
    is_time = y == "duration_us"
    show = units.time if is_time else units.number
    marks: list[Markup] = []
    keys, traces, sentences = [], [], [_leader(axis, stops, values, is_time)]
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
            sentences.append(_("{name} is refused (✕) at {setting}.", name=label, setting=setting))
        keys.append((colour, join(label, parts.badge(*own))))
        traces += own
    alt = " ".join(
        [*sentences, f"({parts.provenance(Trace(tuple(p for t in traces for p in t)))})"]
    )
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
        shown = units.time(value) if is_time else units.number(value)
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
    return _("Lowest: {spans}.", spans="; ".join(spans))


def roofline(
    results: parts.Result | Mapping[str, parts.Result] | None = None,
    flops: float | Mapping[str, float] | None = None,
    chip: Chip | str | None = None,
) -> View:
    """Results under the chip's roofs. A vector kernel needs `flops`: only the cube's are known."""
    traces = {} if results is None else parts.labelled(results)
    profiled = (match_chip(profile.chip) for trace in traces.values() for profile in trace)
    device = find_chip(chip or next(filter(None, profiled), DEFAULT_CHIP))
    bandwidth = device.hbm_gb_per_s / 1e3
    cube = device.cube_cores * CUBE_FLOPS_PER_CYCLE * device.clock_mhz / 1e6
    vector = device.vector_cores * VECTOR_FLOPS_PER_CYCLE * device.clock_mhz / 1e6
    spots, sentences = {}, []
    for label, trace in traces.items():
        given = flops.get(label) if isinstance(flops, Mapping) else flops
        work = given or sum(profile.cube_flops or 0 for profile in trace)
        moved = sum((p.bytes_read or 0) + (p.bytes_written or 0) for p in trace)
        if not (moved and trace.duration_us):
            sentences.append(
                _('{name} lacks bytes or time: profile with target="cpu".', name=label)
            )
        elif not work:
            sentences.append(_("{name} has no count of operations: pass it as flops=.", name=label))
        else:
            intensity, speed = work / moved, work / trace.duration_us / 1e6
            spots[label] = (intensity, speed)
            peak = cube if any("cube" in p.pipes or p.cube_flops for p in trace) else vector
            sentence = _(
                "{name} does {intensity} operations per byte and reaches {share} of the "
                "{roof} roof ({source}).",
                name=label,
                intensity=units.number(intensity),
                share=units.share(speed / min(peak, intensity * bandwidth)),
                roof=_("bandwidth") if intensity * bandwidth < peak else _("arithmetic"),
                source=parts.provenance(trace),
            )
            sentences.append(sentence)
    across = axes.Scale([0.1, 2000, *(x for x, _y in spots.values())], margin=0.03)
    up = axes.Scale([0.7 * across.low * bandwidth, 2 * cube, *(y for _x, y in spots.values())])

    def at(x: float, y: float) -> tuple[float, float]:
        return across(x), up(y)

    slope = [at(across.low, across.low * bandwidth), at(cube / bandwidth, cube)]
    marks = [
        axes.line(slope, parts.pipe_colour("mte2")),
        axes.text(
            *at(20, 20 * bandwidth),
            f"GM {bandwidth:.2f} TB/s",
            "end",
            parts.pipe_colour("mte2"),
            dx=-10,
        ),
    ]
    for pipe, peak, name in (
        ("cube", cube, _("cube, fp16")),
        ("vector", vector, _("vector, fp32")),
    ):
        colour, right = parts.pipe_colour(pipe), at(across.high, peak)
        marks += [
            axes.line([at(peak / bandwidth, peak), right], colour),
            axes.text(*right, f"{name}: {units.number(peak)}", "end", colour, dy=-7),
        ]
    keys = []
    for index, (label, spot) in enumerate(spots.items()):
        colour = parts.series_colour(index)
        marks += [
            axes.dot(*at(*spot), colour, f"{label}: {units.number(spot[1])} TFLOP/s"),
            axes.text(*at(*spot), index + 1, "start", dx=7, dy=10),
        ]
        keys.append((colour, join(f"{index + 1}. {label}", parts.badge(traces[label]))))
    ridges = _(
        "Transfers set the limit below {vector} operations per byte on the vector cores, and below "
        "{cube} on the cube cores.",
        vector=units.number(vector / bandwidth),
        cube=units.number(cube / bandwidth),
    )
    alt = " ".join([ridges, *sentences])
    return captioned(
        alt,
        tag("div.head", tag("b", _("Roofline")), tag("span.dim", device.name)),
        axes.plot(
            alt,
            (_("operations per byte of GM traffic"), across.ticks()),
            ("TFLOP/s", up.ticks()),
            marks,
        ),
        legend(keys),
        tag(
            "div.small", _("The roofs are nominal peaks. Data that stays in L2 can beat the slope.")
        ),
        parts.conditions(*traces.values()),
    )
