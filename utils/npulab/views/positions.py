"""What the explorer shows at one position of its sliders. Both of its drivers draw this."""

from collections.abc import Callable, Mapping
from typing import Any

from markupsafe import Markup

from npulab.errors import InputError
from npulab.figures import wording
from npulab.language import _
from npulab.sweeps import Point
from npulab.views import lanes, memory, overview, parts
from npulab.views.markup import View, join, note, percent, picture, tag

Axes = Mapping[str, list[Any]]
Evaluate = Callable[[list[dict[str, Any]]], list[Point]]
# The index of each slider. Values themselves may not be hashable.
Position = tuple[int, ...]

TIMELINE_EVENTS = 240


def settings_at(axes: Axes, position: Position) -> dict[str, Any]:
    return {name: values[i] for (name, values), i in zip(axes.items(), position, strict=True)}


def start_position(axes: Axes, start: Mapping[str, Any] | None) -> Position:
    start = start or {}
    if not axes or not all(axes.values()):
        raise InputError(
            _("Each slider needs a list of values."), _("Give one, as in BLOCK_SIZE=[1024, 4096].")
        )
    for name, value in start.items():
        if value not in axes.get(name, ()):
            raise InputError(
                _("No slider has the setting {setting}.", setting=f"{name}={value}"),
                _("Start from values of: {axes}.", axes=wording.settings(axes)),
            )
    return tuple(values.index(start[name]) if name in start else 0 for name, values in axes.items())


def draw(axes: Axes, known: Mapping[Position, Point], position: Position) -> View:
    point = known[position]
    trace = point.result
    if point.error is not None:
        view = memory.error(point.error)
    elif trace is None or not trace.profiles:
        view = note(_("No kernel was launched, so there is nothing to draw."))
    else:
        longest = max(trace, key=lambda profile: profile.duration_us or 0.0)
        body = [overview.dashboard(trace)]
        if longest.timeline:
            name = tag("span.mono", " ", longest.kernel) if len(trace) > 1 else None
            chart, _alt = lanes.lanes(longest, most_events=TIMELINE_EVENTS)
            body += [tag("div.label", _("Timeline"), name), chart]
        body += [parts.finding_card(*pair) for pair in parts.findings(trace)[:1]]
        view = View(
            join(body, parts.conditions(trace, with_band=False)), overview.conclusion(trace)
        )
    standing = _standing(known, point)
    strips = (_strip(axes, known, position, axis) for axis in range(len(axes)))
    among = join(tag("div.columns", strips), tag("div.dim", standing))
    alt = f"{wording.settings(point.settings)}: {view.alt} {standing}"
    return View(join(among, tag("div.part", view.body)), alt, view.details)


def _standing(known: Mapping[Position, Point], point: Point) -> str:
    timed = [other for other in known.values() if other.duration_us]
    if not timed:
        return _("No setting has a time yet.")
    best = min(timed, key=lambda other: other.duration_us or 0.0)
    assert best.result is not None and best.duration_us
    fastest = {"setting": wording.settings(best.settings), "time": parts.timed(best.result)}
    if not point.duration_us:
        return _("The fastest setting tried is {setting}: {time}.", **fastest)
    if wording.time(point.duration_us) == wording.time(best.duration_us):
        return _("This is the fastest of the settings timed ({count}).", count=len(timed))
    return _(
        "Rank {rank} of {count}: {factor} the time of the fastest, {setting}.",
        rank=1 + sum((other.duration_us or 0.0) < point.duration_us for other in timed),
        count=len(timed),
        factor=wording.factor(point.duration_us / best.duration_us),
        setting=fastest["setting"],
    )


def _strip(axes: Axes, known: Mapping[Position, Point], position: Position, axis: int) -> Markup:
    """The time at each stop of one slider, with the others where they are."""
    name, values = list(axes.items())[axis]
    points = [known.get((*position[:axis], i, *position[axis + 1 :])) for i in range(len(values))]
    longest = max((point.duration_us or 0.0 for point in points if point), default=0.0)
    columns, spoken = [], []
    for i, (value, point) in enumerate(zip(values, points, strict=True)):
        if point and point.duration_us:
            text = wording.number(point.duration_us)
            column = join(
                text, tag("i", style=f"height:{percent(0.65 * point.duration_us / longest)}")
            )
        elif point and point.error:
            text, column = _("refused"), tag("b.bad", "✕")
        else:
            text, column = "?", join("?")
        columns.append(tag("div.here" if i == position[axis] else "div", tag("div", column), value))
        spoken.append(f"{value}: {text}")
    results = [point.result for point in points if point and point.result is not None]
    title = tag("div.label", _("µs along {name}", name=name), parts.badge(*results))
    return tag("div", title, picture(", ".join(spoken), tag("div.strip", columns)))
