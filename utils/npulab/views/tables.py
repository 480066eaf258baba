"""Tables: of a chapter's own figures, and of a sweep."""

import math
import numbers
from collections.abc import Iterable, Mapping
from typing import Any, get_args

from markupsafe import Markup

from npulab.errors import InputError, MemoryOverflow
from npulab.figures import wording
from npulab.language import _, sentences
from npulab.results import Profile, Provenance, Trace, provenance_label
from npulab.sweeps import Point, Sweep
from npulab.views import parts
from npulab.views.markup import View, bar, captioned, join, note, percent, tag


def table(rows: Iterable[Mapping[str, Any]], provenance: str | None = None) -> View:
    """One dict a row. A result in a cell shows as its time; `provenance` marks plain numbers."""
    records = rows.to_dict("records") if hasattr(rows, "to_dict") else list(rows)
    if not all(isinstance(row, Mapping) for row in records):
        raise InputError(_("Each row of a table is a dict from column name to value."))
    if not records:
        return note(_("The table has no rows."))
    columns = list(dict.fromkeys(name for row in records for name in row))
    values = [[row.get(name) for name in columns] for row in records]
    kinds = [
        "number" if any(isinstance(v, numbers.Real | Profile | Trace) for v in column) else ""
        for column in zip(*values, strict=True)
    ]
    body = _table(
        [
            tag(f"th.{kind}", str(name), scope="col")
            for name, kind in zip(columns, kinds, strict=True)
        ],
        [[tag(f"td.{k}", _cell(v)) for v, k in zip(row, kinds, strict=True)] for row in values],
    )
    alt = _("A table of {columns}.", columns=", ".join(map(str, columns)))
    source = None
    if provenance:
        sources = provenance.split(" + ")
        if not set(sources) <= set(get_args(Provenance)):
            raise InputError(
                _("{name} is not a provenance.", name=provenance),
                _("Choose one of: {names}.", names=", ".join(get_args(Provenance))),
            )
        badges = [tag(f"span.badge.{each}", provenance_label(each)) for each in sources]
        source = tag("div.small", _("Times and ratios:"), badges)
        alt += f" {_('Times and ratios:')} {provenance_label(provenance)}"
    results = [value for row in values for value in row if isinstance(value, Profile | Trace)]
    details = tuple(" | ".join(map(_text, row)) for row in values)
    return View(join(body, source, parts.conditions(*results)), alt, details)


def _table(head: list[Markup], rows: list[list[Markup]]) -> Markup:
    body = tag("tbody", (tag("tr", row) for row in rows))
    return tag("div.scroll", tag("table", tag("thead", tag("tr", head)), body), tabindex=0)


def _text(value: object) -> str:
    if isinstance(value, Profile | Trace):
        return parts.timed(value)
    if isinstance(value, float):
        return wording.number(value)
    return "–" if value is None else str(value)


def _cell(value: object) -> Markup:
    if isinstance(value, Profile | Trace) and value.duration_us is not None:
        time = tag("span", wording.time(value.duration_us), title=parts.band(value))
        return join(time, parts.badge(value))
    return join(_text(value))


def sweep(results: Sweep) -> View:
    """Every setting's time, as a heat map for two axes, and the few worth trying on a board."""
    best = [(point, point.result) for point in results.best() if point.result is not None]
    traces = [point.result for point in results if point.result is not None]
    head = tag("div.head", tag("b", _("Time by setting")), tag("span.end", parts.badge(*traces)))
    chart = _heat_map(results) if len(results.axes) == 2 else _listing(results)
    said, shortlist = [_("No setting has a time yet.")], None
    if best:
        point, trace = best[0]
        fastest = {"setting": wording.settings(point.settings), "time": parts.timed(trace)}
        said = [_("The fastest setting tried is {setting}: {time}.", **fastest)]
        on_board, band = trace.provenance == "measured", parts.band(trace)
        shortlist = join(
            tag("div.label", _("The fastest few") if on_board else _("Worth trying on a board")),
            (
                tag(
                    "div.line",
                    tag("span.mono", "★ ", wording.settings(point.settings)),
                    tag("span.end", _cell(trace)),
                )
                for point, trace in best
            ),
            tag("div.small.number", _("For the first: {band}", band=band)) if band else None,
        )
    if refused := sum(point.error is not None for point in results):
        said.append(_("Refused (✕): {count} of {total}.", count=refused, total=len(results.points)))
    outcomes = ((p, _refusal(p) if p.result is None else parts.timed(p.result)) for p in results)
    details = (f"{wording.settings(point.settings)}: {outcome}" for point, outcome in outcomes)
    alt = sentences(*said)
    return captioned(
        alt, head, chart, shortlist, parts.conditions(*traces, with_band=False), details=details
    )


def _refusal(point: Point) -> str:
    if isinstance(point.error, MemoryOverflow):
        return f"✕ {point.error.space.upper()} {wording.size(point.error.required_bytes)}"
    return f"✕ {_('refused')}" if point.error else "–"


def _refused_cell(point: Point, **attributes: object) -> Markup:
    why = point.error.message if point.error else None
    return tag("td.bad.small", _refusal(point), title=why, **attributes)


def _heat_map(results: Sweep) -> Markup:
    (down, row_values), (across, column_values) = results.axes.items()
    times = [point.duration_us for point in results if point.duration_us]
    starred = [point.settings for point in results.best()]

    def cell(settings: dict[str, Any]) -> Markup:
        point = next((p for p in results if p.settings == settings), Point(settings))
        if not point.duration_us:
            return _refused_cell(point)
        slowness = math.log(point.duration_us / min(times)) / (
            math.log(max(times) / min(times)) or 1
        )
        style = f"background:color-mix(in srgb,#4dbf9a70,#f0783c90 {percent(slowness)})"
        return tag(
            "td",
            "★\N{NO-BREAK SPACE}" * (settings in starred),
            wording.number(point.duration_us),
            style=style,
        )

    head = [tag("th", f"{down} ↓"), *(tag("th", str(v), scope="col") for v in column_values)]
    rows = [
        [tag("th", str(row), scope="row"), *(cell({down: row, across: v}) for v in column_values)]
        for row in row_values
    ]
    title = tag(
        "div.line.small", _("In µs. Green is fast and orange is slow."), tag("b.end", f"{across} →")
    )
    return join(title, tag("div.heat", _table(head, rows)))


def _listing(results: Sweep) -> Markup:
    longest = max((point.duration_us or 0.0 for point in results), default=0.0)
    starred = [point.settings for point in results.best()]
    rows = []
    for point in results:
        row = [tag("td.number", str(point.settings.get(name))) for name in results.axes]
        if point.result is not None and point.duration_us:
            star = point.settings in starred
            fill = bar(0, point.duration_us / longest, parts.ACCENT if star else parts.MUTED)
            ub = max(profile.ub_bytes or 0 for profile in point.result)
            row += [
                tag("td.number", "★ " * star, wording.time(point.duration_us)),
                tag("td.wide", tag("div.track", fill)),
                tag("td.number", wording.size(ub) if ub else "–"),
            ]
        else:
            row.append(_refused_cell(point, colspan=3))
        rows.append(row)
    return _table([tag("th.number", name) for name in (*results.axes, _("time"), "", "UB")], rows)
