"""What fills UB, and how a refusal or any other error shows."""

from __future__ import annotations

from collections.abc import Sequence

from markupsafe import Markup

from npulab.errors import CompileError, MemoryOverflow, NpulabError
from npulab.language import _
from npulab.results import Buffer, Profile
from npulab.views import parts, units
from npulab.views.markup import View, bar, captioned, join, percent, picture, tag

MOST_BUFFERS = 14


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
    available = parts.capacity(profile.chip)
    if not buffers or profile.ub_bytes is None or not available:
        return parts.lacks(profile, _("UB buffers"), simulator_has_it=False)
    used = _("UB holds {usage}.", usage=parts.usage(profile.ub_bytes, available))
    return captioned(
        " ".join(filter(None, (used, parts.double_buffering(profile)))),
        parts.heading(_("{space} by buffer", space="UB"), profile),
        _address_map(buffers, profile.ub_bytes, available),
        parts.conditions(profile),
        details=map(_describe, buffers),
    )


def _shortfall(overflow: MemoryOverflow) -> str:
    return _(
        "The buffers need {required} and {space} has {available}: {excess} too much.",
        required=units.size(overflow.required_bytes),
        space=overflow.space.upper(),
        available=units.size(overflow.available_bytes),
        excess=units.size(overflow.required_bytes - overflow.available_bytes),
    )


def _size(buffer: Buffer) -> str:
    copies = len(buffer.offsets)
    return f"{copies} × " * (copies > 1) + units.size(buffer.size_bytes)


def _describe(buffer: Buffer) -> str:
    return f"{_size(buffer)}  {buffer.description}  {buffer.location or ''}".rstrip()


def _address_map(buffers: Sequence[Buffer], used: int, available: int) -> Markup:
    largest = sorted(buffers, key=lambda b: -b.size_bytes * max(1, len(b.offsets)))[:MOST_BUFFERS]
    shown = sorted(largest, key=lambda b: (b.location.line if b.location else 0, b.offsets))
    end = max(used, available, 1, *(max(b.offsets, default=0) + b.size_bytes for b in shown))
    beyond = bar(available / end, 1, "transparent", "beyond") if end > available else None
    cells = []
    for index, buffer in enumerate(shown):
        copies = [
            bar(
                offset / end,
                buffer.size_bytes / end,
                parts.series_colour(index),
                "hatched" if copy else "segment",
                _describe(buffer),
            )
            for copy, offset in enumerate(buffer.offsets or (0,))
        ]
        at = buffer.location
        line = f"{_('line {line}', line=at.line)}  {at.text.strip()}" if at else None
        name = tag(
            "div",
            tag("b", _size(buffer)),
            " ",
            tag("span.dim", buffer.description),
            tag("div.mono.clip", line, title=line),
        )
        cells += [name, tag("div.track.tall", copies, beyond)]
    ticks = [0, available // 2, available] if end < 3 * available else [available, end]
    axis = [tag("span", units.size(t), style=f"left:{percent(t / end)}") for t in ticks]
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
    return join(total, (chart, tag("div.small", " ".join(remarks))) if shown else None)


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
