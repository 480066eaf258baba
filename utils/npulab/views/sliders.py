"""The explorer, and its driver for a page with no kernel behind it."""

from __future__ import annotations

import functools
import itertools
import json
import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from npulab.errors import SetupError
from npulab.language import _
from npulab.views import positions
from npulab.views.markup import View, asset, tag
from npulab.views.positions import Axes, Evaluate, Position

if TYPE_CHECKING:
    from npulab.views.live import LiveExplorer


def explorer(
    axes: Axes,
    evaluate: Evaluate,
    *,
    measured: bool,
    start: Mapping[str, Any] | None = None,
    code_at: Callable[[dict[str, Any]], object] = lambda setting: None,
) -> View | LiveExplorer:
    """A slider for each axis. `evaluate` gives a Point for each setting, in order.

    Live sliders stop once `code_at` gives something else for their first setting.

    With NPULAB_STATIC=1 every position is worked out now, and the sliders need no kernel.
    """
    axes = {name: list(values) for name, values in axes.items()}
    first = positions.start_position(axes, start)
    grid = list(itertools.product(*(range(len(values)) for values in axes.values())))
    if os.environ.get("NPULAB_STATIC") == "1":
        return _precomputed(axes, evaluate, grid, first)
    try:
        from npulab.views.live import LiveExplorer
    except ModuleNotFoundError as missing:
        raise SetupError(
            _("Sliders need the package {name}.", name=missing.name),
            _("Run `pip install ipywidgets`, or use npulab.sweep for a table."),
        ) from None
    code = functools.partial(code_at, positions.settings_at(axes, first))
    return LiveExplorer(axes, evaluate, grid if measured else [first], first, measured, code)


def _precomputed(axes: Axes, evaluate: Evaluate, grid: list[Position], first: Position) -> View:
    points = evaluate([positions.settings_at(axes, position) for position in grid])
    known = dict(zip(grid, points, strict=True))
    views = {position: positions.draw(axes, known, position) for position in grid}
    sliders = [
        tag(
            "label.slider",
            tag("span.mono", name),
            tag(
                "input",
                type="range",
                min=0,
                max=len(values) - 1,
                value=index,
                aria_label=name,
                autocomplete="off",
                disabled="",
            ),
            tag("b.mono", str(values[index])),
        )
        for (name, values), index in zip(axes.items(), first, strict=True)
    ]
    body = tag(
        "div.explorer",
        sliders,
        tag("div.small.still", _("Scripts do not run here, so this is a picture of one setting.")),
        tag("div.position", views[first].body),
        tag("div.spoken", aria_live="polite"),
        tag("script", _packed(axes, views), type="application/json"),
        tag("script", asset("sliders.js")),
    )
    return View(body, views[first].alt, views[first].details)


def _packed(axes: Axes, views: dict[Position, View]) -> Markup:
    """Positions share most of their markup, so each tag is stored once and named by its number."""
    pieces: dict[str, int] = {}
    numbered = {
        ",".join(map(str, position)): [
            [pieces.setdefault(piece, len(pieces)) for piece in str(view.body).split("<")],
            view.alt,
        ]
        for position, view in views.items()
    }
    labels = [[str(value) for value in values] for values in axes.values()]
    data = {"labels": labels, "pieces": list(pieces), "views": numbered}
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    # Nothing in the data may close its script element.
    return Markup(text.replace("<", "\\u003c"))
