"""A plot whose marks are placed in percent, so that its text keeps its size at any width."""

import itertools
import math
from collections.abc import Iterable, Sequence

from markupsafe import Markup

from npulab.views.markup import join, percent, tag

MOST_TICKS = 7
# The share of a plot's width that one character of a label needs.
PHONE_CHARACTER, DESKTOP_CHARACTER = 0.026, 0.014


class Scale:
    """Maps values to 0..1: by their logarithm if all are positive, else linearly."""

    def __init__(self, values: Iterable[float], margin: float = 0.06) -> None:
        every = list(values)
        self.low, self.high = min(every), max(every)
        self.log = self.low > 0
        low, high = self._warp(self.low), self._warp(self.high)
        pad = margin * (high - low) or 0.3
        self._start, self._length = low - pad, high - low + 2 * pad

    def _warp(self, value: float) -> float:
        return math.log10(value) if self.log else value

    def __call__(self, value: float) -> float:
        return (self._warp(value) - self._start) / self._length

    def ticks(self) -> list[tuple[float, str]]:
        if self.log:
            powers = range(math.floor(self._start), math.ceil(self._start + self._length) + 1)
            sets = ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 2, 3, 5), (1, 2, 5), (1, 3), (1,))
            choices = [[m * 10.0**p for p in powers for m in multiples] for multiples in sets]
        else:
            steps = round_steps(max(-self.low, self.high) or 1.0)
            choices = [sorted({*steps, *(-step for step in steps)})]
        within = [[value for value in each if 0 <= self(value) <= 1] for each in choices]
        values = next((each for each in within if len(each) <= MOST_TICKS), within[-1])
        return [(self(value), f"{value:g}") for value in values or [self.low]]


def _at(x: float, y: float) -> tuple[str, str]:
    return percent(x), percent(1 - y)


def line(points: Sequence[tuple[float, float]], colour: str, dashed: bool = False) -> Markup:
    pieces = (
        tag("line", **dict(zip(("x1", "y1", "x2", "y2"), (*_at(*a), *_at(*b)), strict=True)))
        for a, b in itertools.pairwise(points)
    )
    style = f"stroke:{colour};stroke-width:2.2;stroke-linecap:round"
    return tag("g", pieces, style=style, stroke_dasharray="5 5" if dashed else None)


def dot(x: float, y: float, colour: str, tip: str) -> Markup:
    cx, cy = _at(x, y)
    return tag(
        "circle", tag("title", tip), cx=cx, cy=cy, r=5, style=f"fill:{colour};stroke:var(--paper)"
    )


def text(
    x: float, y: float, words: object, anchor: str = "middle", colour: str = "", **offsets: float
) -> Markup:
    left, top = _at(x, y)
    style = f"fill:{colour};font-weight:700;font-size:12px" if colour else None
    return tag("text", words, x=left, y=top, text_anchor=anchor, style=style, **offsets)


def _spaced(ticks: list[tuple[float, str]], character: float) -> list[tuple[float, str]]:
    """The ticks whose labels have room."""
    kept: list[tuple[float, str]] = []
    for x, label in ticks:
        if not kept or x - kept[-1][0] > character * len(label):
            kept.append((x, label))
    return kept


def plot(
    alt: str,
    x_axis: tuple[str, list[tuple[float, str]]],
    y_axis: tuple[str, list[tuple[float, str]]],
    marks: Iterable[Markup],
) -> Markup:
    """An axis is its title and its ticks."""
    (x_title, x_ticks), (y_title, y_ticks) = x_axis, y_axis
    rules = [tag("line", x1=percent(x), x2=percent(x), y2="100%") for x, _label in x_ticks]
    rules += [tag("line", x2="100%", y1=percent(1 - y), y2=percent(1 - y)) for y, _label in y_ticks]
    labels = [text(0, y, label, "end", dx=-6, dy=4) for y, label in y_ticks]
    on_desktop = _spaced(x_ticks, DESKTOP_CHARACTER)
    on_phone = _spaced(on_desktop, PHONE_CHARACTER)
    for x, label in on_desktop:
        written = text(x, 0, label, dy=16)
        labels.append(written if (x, label) in on_phone else tag("g.roomy", written))
    drawing = tag("svg", tag("g.rules", rules), labels, marks, role="img", aria_label=alt)
    margin = f"padding-left:{2 + max((len(label) for _y, label in y_ticks), default=0)}ch"
    area = tag("div.plot", drawing, style=margin)
    return join(tag("div.label", y_title), area, tag("div.label.centre", x_title))


def round_steps(end: float, most: int = 5) -> list[float]:
    """Round numbers from 0 up to `end`, for an axis."""
    power = 10 ** math.floor(math.log10(end / most))
    step = next(m * power for m in (1, 2, 5, 10, 20) if end / (m * power) <= most)
    return [round(i * step, 12) for i in range(int(end / step + 1e-9) + 1)]
