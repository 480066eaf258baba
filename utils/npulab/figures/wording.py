"""How figures are written in findings, reports and views."""

import math
from collections.abc import Iterable, Mapping

from npulab.chips import KIB, match_chip
from npulab.figures import derived
from npulab.language import _
from npulab.results import (
    Caveat,
    Finding,
    Profile,
    Severity,
    Trace,
    Verdict,
    as_trace,
    provenance_label,
)


def source_of(result: Profile | Trace) -> str:
    labels = (provenance_label(p.provenance, p.target) for p in as_trace(result))
    return " + ".join(dict.fromkeys(labels))


def number(value: float) -> str:
    """Three significant digits, and every digit of a larger number."""
    if isinstance(value, int) or value == 0 or not math.isfinite(value):
        return f"{value:g}" if isinstance(value, float) else str(value)
    if abs(value) < 1e-3:
        return f"{value:.2e}"
    magnitude = math.floor(math.log10(abs(float(f"{value:.3g}"))))
    return f"{value:.{max(0, 2 - magnitude)}f}"


def time(microseconds: float) -> str:
    """Beside a heading or a badge that gives the provenance. Anywhere else, use `timed`."""
    if microseconds >= 1e6:
        return f"{number(microseconds / 1e6)} s"
    if microseconds >= 10_000:
        return f"{number(microseconds / 1000)} ms"
    return f"{number(float(microseconds))} µs"


def share(ratio: float) -> str:
    return "<1%" if 0 < ratio < 0.005 else f"{ratio:.0%}"


def factor(ratio: float) -> str:
    return f"{ratio:.{2 if round(ratio, 2) < 2 else 1 if ratio < 100 else 0}f}×"


def settings(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def shape(sizes: tuple[int, ...]) -> str:
    return "×".join(map(str, sizes)) or "1"


def marked(figure: str, source: str) -> str:
    return _("{figure} ({source})", figure=figure, source=source)


def labelled(name: str, value: str) -> str:
    return _("{name}: {value}", name=name, value=value)


def timed(us: float, source: str) -> str:
    return marked(time(us), source)


def l2_state(result: Profile | Trace) -> str | None:
    """What L2 held when `duration_us` was taken, where every launch says the same."""
    states = {profile.l2 for profile in as_trace(result)}
    labels: dict[str | None, str] = {"warm": _("warm L2"), "cold": _("cold L2")}
    return labels.get(states.pop()) if len(states) == 1 else None


def band(result: Profile | Trace) -> str | None:
    """Only the pipe model gives two times. Any other band is around the one time that is shown."""
    bands = [profile.band_us for profile in as_trace(result)]
    if not bands or None in bands:
        return None
    low, high = (time(sum(each[end] for each in bands if each)) for end in (0, 1))
    if result.cold_us is None or l2_state(result) != _("warm L2"):
        return _("{low} to {high}", low=low, high=high)
    return _("{low} to {high} from msprof op, which clears L2", low=low, high=high)


def caveat_label(caveat: Caveat) -> str:
    return {
        "guessed": _("part of its work is unknown to the model"),
        "scalar-gm": _("much of its time is scalar accesses to GM, whose cost is assumed"),
        "assumed-rates": _("much of its time is vector operations whose rates are assumed"),
        "few-handovers": _(
            "every fitted mix kernel is held up by hand-overs between cores, and this one is not"
        ),
        "idle-cube": _("every fitted cube kernel keeps the cube busy, and this one does not"),
        "padded-arguments": _(
            "only padding takes its arguments past 64 bytes, which may or may not slow each "
            "block's start; pointers first avoids it"
        ),
        "sampled": _("it is too irregular to follow whole, and was sampled"),
    }[caveat]


def wider_band(result: Profile | Trace) -> str | None:
    found = dict.fromkeys(caveat for profile in as_trace(result) for caveat in profile.caveats)
    reasons = _("; ").join(map(caveat_label, found))
    return _("the band is wider: {reasons}", reasons=reasons) if found else None


def size(count: float) -> str:
    for unit, scale in (("GiB", KIB**3), ("MiB", KIB**2), ("KiB", KIB)):
        if count >= scale:
            return f"{round(count / scale, 1):g} {unit}"
    return f"{count:.0f} B"


def sizes_apart(needed: int, available: int) -> tuple[str, str]:
    """In bytes, where rounding would hide that too much is needed."""
    if needed > available and size(needed) == size(available):
        return f"{needed:,} B", f"{available:,} B"
    return size(needed), size(available)


def listed(items: list[str]) -> str:
    return _(", ").join(items)


def tool_label(tool: str, version: str) -> str:
    """An entry of `Profile.tools`. A published figure's source is a whole phrase."""
    if tool == "compiler":
        return _("compiler {version}", version=version)
    return version if tool == "source" else f"{tool} {version}".strip()


def enumerated(items: Iterable[object]) -> str:
    """Short things of one kind. Chinese parts these with another comma than it does clauses."""
    return _("{first}, {second}", first="", second="").join(map(str, items))


def verdict_label(verdict: Verdict) -> str:
    return {
        "memory": _("memory-bound"),
        "compute": _("compute-bound"),
        "latency": _("latency-bound"),
    }[verdict]


def severity_label(severity: Severity) -> str:
    return {"error": _("error"), "warning": _("warning"), "hint": _("hint")}[severity]


def expected_gain(finding: Finding) -> str | None:
    if (finding.expected_gain or 0) < 1.05:
        return None
    gain = factor(finding.expected_gain or 1)
    if finding.settings:
        return _("a speed-up of {gain} with the settings tried (estimated)", gain=gain)
    return _("a speed-up of {gain} at most (estimated)", gain=gain)


def bandwidth_use(profile: Profile) -> str | None:
    chip, used = match_chip(profile.chip), derived.hbm_share(profile)
    if chip is None or used is None:
        return None
    words = _(
        "{share} of HBM's peak, {peak} GB/s", share=share(used), peak=number(chip.hbm_gb_per_s)
    )
    return _("{share}; L2 serves the rest", share=words) if used > 1 else words
