"""What fills UB, and how a refusal or any other error shows."""

import math
from collections.abc import Sequence

from markupsafe import Markup

from npulab.errors import CompileError, MemoryOverflow, NpulabError
from npulab.figures import derived, wording
from npulab.language import _, sentences
from npulab.results import Buffer, Location, Profile
from npulab.views import parts
from npulab.views.markup import View, bar, captioned, join, percent, picture, tag

MOST_LINES = 12


def ub(result: parts.Result | MemoryOverflow) -> View:
    """Each buffer at its address in UB, with the line that made it."""
    if not isinstance(result, MemoryOverflow):
        return parts.each_launch(result, _ub)
    head = tag(
        "div.head",
        tag("b", _("{space} by buffer", space=result.space.upper())),
        tag("span.small.end", _compiler(result)),
    )
    buffers = [buffer for buffer in result.buffers if buffer.space == result.space]
    chart = _address_map(buffers, result.required_bytes, result.available_bytes)
    return captioned(_shortfall(result), head, chart, details=map(_describe, buffers))


def _ub(profile: Profile) -> View:
    buffers = [buffer for buffer in profile.buffers if buffer.space == "ub"]
    available = derived.capacity(profile.chip)
    if not buffers or profile.ub_bytes is None or not available:
        return parts.lacks(profile, _("UB buffers"), simulator_has_it=False)
    used = _("UB holds {usage}.", usage=parts.usage(profile.ub_bytes, available))
    return captioned(
        sentences(used, parts.double_buffering(profile) or ""),
        parts.heading(_("{space} by buffer", space="UB"), profile),
        _address_map(buffers, profile.ub_bytes, available),
        parts.conditions(profile),
        details=map(_describe, buffers),
    )


def _shortfall(overflow: MemoryOverflow) -> str:
    required, available = wording.sizes_apart(overflow.required_bytes, overflow.available_bytes)
    return _(
        "The buffers need {required} and {space} has {available}: {excess} too much.",
        required=required,
        space=overflow.space.upper(),
        available=available,
        excess=wording.size(overflow.required_bytes - overflow.available_bytes),
    )


def _size(buffer: Buffer) -> str:
    copies = len(buffer.offsets)
    return f"{copies} × " * (copies > 1) + wording.size(buffer.size_bytes)


def _describe(buffer: Buffer) -> str:
    return f"{_size(buffer)}  {buffer.description}  {buffer.location or ''}".rstrip()


def _address_map(buffers: Sequence[Buffer], used: int, available: int) -> Markup:
    """A row for each source line, under a gauge of the whole."""
    by_line: dict[Location | None, list[Buffer]] = {}
    for buffer in sorted(buffers, key=lambda buffer: -buffer.size_bytes):
        by_line.setdefault(buffer.location, []).append(buffer)
    places = sorted(list(by_line)[:MOST_LINES], key=lambda at: at.line if at else math.inf)
    shown = [buffer for at in places for buffer in by_line[at]]
    zoomed = 0 < used < available / 4
    tops = (max(buffer.offsets, default=0) + buffer.size_bytes for buffer in shown)
    end = max(used, 1 if zoomed else available, 1, *tops)
    beyond = bar(available / end, 1, "transparent", "beyond") if end > available else None
    cells = []
    for index, at in enumerate(places):
        copies = [
            bar(
                offset / end,
                buffer.size_bytes / end,
                parts.series_colour(index),
                "segment.hatched" if copy else "segment",
                _describe(buffer),
            )
            for buffer in by_line[at]
            for copy, offset in enumerate(buffer.offsets or (0,))
        ]
        cells += [_line_label(at, by_line[at]), tag("div.track.tall", copies, beyond)]
    ticks = [0, available // 2, available] if available <= end < 2 * available else [0, end]
    axis = [tag("span", wording.size(t), style=f"left:{percent(t / end)}") for t in ticks]
    remarks = [
        _("Left to right is the address. Buffers that are never alive together share space.")
    ]
    if any(len(buffer.offsets) > 1 for buffer in shown):
        remarks.append(_("A hatched bar is the second copy of a double buffer."))
    if len(buffers) > len(shown):
        remarks.append(_("Smaller buffers left out: {count}.", count=len(buffers) - len(shown)))
    alt = "; ".join(map(_describe, shown))
    chart = picture(alt, tag("div.map", cells, tag("span"), tag("div.axis", axis)))
    total = parts.gauge(used, available) if available else None
    return join(total, (chart, tag("div.small", sentences(*remarks))) if shown else None)


def _line_label(at: Location | None, buffers: list[Buffer]) -> Markup:
    line = f"{_('line {line}', line=at.line)}  {at.text.strip()}" if at else None
    sizes = tag("b", ", ".join(map(_size, buffers)))
    kinds = tag("span.dim", ", ".join(dict.fromkeys(buffer.description for buffer in buffers)))
    return tag("div", tag("div.clip", sizes, " ", kinds), tag("div.mono.clip", line, title=line))


def _compiler(problem: CompileError) -> str | None:
    version = problem.compiler_version
    return _("compiler {version}", version=version) if version else None


def error(problem: NpulabError) -> View:
    """An error as a card: the cause, the line, the compiler's own words and the fix."""
    headline, _newline, rest = problem.message.partition("\n")
    quoted = problem.compiler_message if isinstance(problem, CompileError) else ""
    gauge = None
    if isinstance(problem, MemoryOverflow) and problem.available_bytes:
        # Its own first line only says in words what the card lays out.
        headline = _shortfall(problem)
        bits = tag("div.small", _("The compiler counts bits: 8192 bits are 1 KiB."))
        gauge = join(
            parts.gauge(problem.required_bytes, problem.available_bytes),
            bits if "bits" in quoted else None,
        )
    at = problem.location
    body = [
        tag("div", tag("b", parts.prose(headline))),
        tag("div.quote", f"{at}  {at.text.strip()}") if at else None,
    ]
    if isinstance(problem, CompileError) and quoted:
        label = tag("b", _("The compiler's own words"))
        body += [tag("div.line.small", label, _compiler(problem)), tag("div.quote", quoted)]
    fix = _("Fix: {fix}", fix=problem.fix) if problem.fix else ""
    body += [gauge, *(tag("div.lines", parts.prose(text)) for text in (rest, fix) if text)]
    details = (str(at or ""), quoted, rest, fix)
    return View(tag("div.finding.error", body), headline, tuple(filter(None, details)))
