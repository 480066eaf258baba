"""How figures are written in findings and reports."""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from npulab.chips import KIB
from npulab.language import _
from npulab.results import Profile, provenance_label


def source_of(profile: Profile) -> str:
    return provenance_label(profile.provenance, profile.target)


def number(value: float) -> str:
    """Three figures or more, and never an exponent."""
    size = abs(value)
    if not size:
        return "0"
    return f"{value:.{0 if size >= 1000 else 1 if size >= 10 else 2 if size >= 0.1 else 3}f}"


def bare_time(us: float) -> str:
    """For a table whose heading gives the provenance. Anywhere else, use `timed`."""
    if us >= 1e6:
        return f"{number(us / 1e6)} s"
    return f"{number(us / 1e3)} ms" if us >= 1e4 else f"{number(us)} µs"


def marked(figure: str, source: str) -> str:
    return _("{figure} ({source})", figure=figure, source=source)


def labelled(name: str, value: str) -> str:
    return _("{name}: {value}", name=name, value=value)


def timed(us: float, source: str) -> str:
    return marked(bare_time(us), source)


def percent(ratio: float) -> str:
    return f"{ratio:.1%}" if 0 < ratio < 0.1 else f"{ratio:.0%}"


def size(count: float) -> str:
    for unit, scale in (("GiB", KIB**3), ("MiB", KIB**2), ("KiB", KIB)):
        if count >= scale:
            return f"{round(count / scale, 1):g} {unit}"
    return f"{count:.0f} B"


def listed(items: list[str]) -> str:
    return _(", ").join(items)


def sentences(*parts: str) -> str:
    """Chinese sentences follow each other with no space."""
    return "".join(p if p.endswith("。") else f"{p} " for p in parts if p).rstrip()


def tool_label(tool: str, version: str) -> str:
    """An entry of `Profile.tools`. A published figure's source is a whole phrase."""
    if tool == "compiler":
        return _("compiler {version}", version=version)
    return version if tool == "source" else f"{tool} {version}".strip()


def enumerated(items: Iterable[object]) -> str:
    """Short things of one kind. Chinese parts these with another comma than it does clauses."""
    names = [str(item) for item in items]
    return reduce(lambda a, b: _("{first}, {second}", first=a, second=b), names) if names else ""
