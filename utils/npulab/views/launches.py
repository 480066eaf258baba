"""The operators of one call in order, with the tensors that pass between them through GM."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from markupsafe import Markup

from npulab.figures import wording
from npulab.language import _, sentences
from npulab.results import Profile, TensorUse, Trace
from npulab.views import parts
from npulab.views.lanes import time_axis
from npulab.views.markup import View, bar, captioned, legend, note, picture, tag

MOST_OPERATORS = 40


@dataclass
class _Intermediate:
    """A tensor that one launch writes and later ones read."""

    tensor: TensorUse
    writer: int
    readers: list[int] = field(default_factory=list)


def _intermediates(profiles: Sequence[Profile]) -> list[_Intermediate]:
    written: list[_Intermediate] = []
    latest: dict[int | None, _Intermediate] = {}
    for index, profile in enumerate(profiles):
        known = [tensor for tensor in profile.tensors if tensor.storage is not None]
        for storage in {tensor.storage for tensor in known if tensor.access in ("read", "both")}:
            if storage in latest:
                latest[storage].readers.append(index)
        for tensor in known:
            if tensor.access in ("write", "both"):
                written.append(_Intermediate(tensor, index))
                latest[tensor.storage] = written[-1]
    return [each for each in written if each.readers]


def _spans(profiles: Sequence[Profile]) -> tuple[list[tuple[float, float]], bool]:
    """Start and duration of each. With no real start times they are laid end to end."""
    starts = [profile.start_us for profile in profiles if profile.start_us is not None]
    real = len(starts) == len(profiles)
    spans, now, origin = [], 0.0, min(starts, default=0.0)
    for index, profile in enumerate(profiles):
        spans.append((starts[index] - origin if real else now, profile.duration_us or 0.0))
        now += profile.duration_us or 0.0
    return spans, real


def operators(result: parts.Result) -> View:
    """An operator timeline. Gaps are drawn only where start times were recorded."""
    trace = parts.trace_of(result)
    if not trace.profiles:
        return note(parts.untimed_note(trace))
    profiles = trace.profiles[:MOST_OPERATORS]
    spans, real = _spans(profiles)
    end = max(start + duration for start, duration in spans) or 1.0
    passed = _intermediates(profiles)
    cells: list[object] = []
    reached = idle = 0.0
    for index, (profile, (start, duration)) in enumerate(zip(profiles, spans, strict=True)):
        gap = max(0.0, start - reached) if real else 0.0
        cells += [_untimed(trace, index), _operator(index, profile, start / end, gap, end)]
        cells += [_handover(each) for each in passed if each.writer == index]
        reached, idle = max(reached, start + duration), idle + gap
    cells += [_untimed(trace, len(trace)), tag("span.small", "µs"), time_axis(end)]
    alt = _conclusion(trace, passed, idle, end)
    keys = list(dict.fromkeys(map(_kind, profiles)))
    remarks = (
        [] if real else [_("Start times are not known, so gaps between launches are not drawn.")]
    )
    if len(trace) > len(profiles):
        remarks.append(
            _("{shown} of {count} launches are drawn.", shown=len(profiles), count=len(trace))
        )
    total = None if trace.duration_us is None else wording.time(trace.duration_us)
    return captioned(
        alt,
        tag("div.head", tag("b", _("Operators")), tag("span.end", total, parts.badge(trace))),
        picture(alt, tag("div.map", cells)),
        legend([*keys, *[(parts.MUTED, _("gap"))] * (idle > 0)]),
        tag("div.small", sentences(*remarks)),
        parts.conditions(trace),
        details=(f"{i}. {p.kernel}: {parts.timed(p)}" for i, p in enumerate(profiles, 1)),
    )


def _kind(profile: Profile) -> tuple[str, str]:
    if profile.kind in ("cube", "mix"):
        return parts.pipe_colour("cube"), _("cube or mix kernel")
    if profile.kind == "vector":
        return parts.pipe_colour("vector"), _("vector kernel")
    return parts.ACCENT, _("operator")


def _operator(index: int, profile: Profile, start: float, gap: float, end: float) -> list[Markup]:
    colour, _name = _kind(profile)
    fill = [bar(start, (profile.duration_us or 0.0) / end, colour, title=parts.timed(profile))]
    if gap:
        tip = f"{_('gap')} {wording.time(gap)}"
        fill.append(bar(start - gap / end, gap / end, parts.MUTED, "hatched", tip))
    time = _("untimed") if profile.duration_us is None else wording.time(profile.duration_us)
    name = tag("span.mono.clip", f"{index + 1}. {profile.kernel}", title=profile.kernel)
    return [tag("div.pair", name, tag("span.number", time)), tag("div.track.tall", fill)]


def _untimed(trace: Trace, before: int) -> Markup | None:
    names = [operator.name for operator in trace.untimed if operator.before == before]
    text = _("torch, untimed with no board: {names}", names=", ".join(names))
    return tag("div.across.small.note", text) if names else None


def _handover(passed: _Intermediate) -> Markup:
    tensor = passed.tensor
    return tag(
        "div.across.small.handover",
        "↳ ",
        tag("span.mono", tensor.name),
        f" {wording.shape(tensor.shape)} {tensor.dtype} ",
        tag("b", wording.size(tensor.size_bytes)) if tensor.size_bytes else None,
        " ",
        _("through GM to launch {readers}", readers=", ".join(str(i + 1) for i in passed.readers)),
    )


def _conclusion(trace: Trace, passed: list[_Intermediate], idle: float, end: float) -> str:
    longest = max(trace, key=lambda profile: profile.duration_us or 0.0)
    said = [_("{name}: {facts}.", name=_("Device time"), facts=parts.timed(trace))]
    if longest.duration_us and trace.duration_us:
        share = wording.share(longest.duration_us / trace.duration_us)
        said.append(_("The longest is {kernel}, at {share}.", kernel=longest.kernel, share=share))
    if moved := sum((each.tensor.size_bytes or 0) * (1 + len(each.readers)) for each in passed):
        said.append(
            _(
                "Writing and reading back intermediate tensors moves at least {size}.",
                size=wording.size(moved),
            )
        )
    if idle:
        said.append(_("Gaps take {share} of the time drawn.", share=wording.share(idle / end)))
    if trace.untimed:
        said.append(parts.untimed_note(trace))
    return sentences(*said)
