"""Launches on the device's clock, and how those of several files join without being doubled."""

from __future__ import annotations

import dataclasses
import re
from dataclasses import dataclass
from decimal import Decimal

from npulab.results import KernelKind, Profile, Trace

_KERNEL_TASK = re.compile(r"(KERNEL_)?(AI_?(CORE|VEC|CPU|V)|MIX_|DSA|DVPP|SIMT)", re.IGNORECASE)


@dataclass(frozen=True)
class Launches:
    """Start times count from `epoch`, whose 19 digits are more than a float holds."""

    trace: Trace
    epoch: Decimal | None = None


def is_kernel(task_type: str) -> bool:
    """As against copies, events and the profiler's own markers, which share the streams."""
    return bool(_KERNEL_TASK.match(task_type))


def kind_of(task_type: str) -> KernelKind | None:
    """AI_CORE says nothing: older releases use it for every kernel."""
    kinds: dict[str, KernelKind] = {
        "AI_VECTOR_CORE": "vector",
        "AIVEC": "vector",
        "MIX_AIC": "mix",
        "MIX_AIV": "mix",
    }
    return kinds.get(task_type.upper().removeprefix("KERNEL_"))


def on_one_clock(slices: list[Launches]) -> list[Launches]:
    """A long run's file is cut into slices. Each gets the start of the earliest."""
    epoch = min((part.epoch for part in slices if part.epoch is not None), default=None)
    return [_moved(part, epoch) for part in slices]


def _moved(part: Launches, epoch: Decimal | None) -> Launches:
    if part.epoch is None or epoch is None or part.epoch == epoch:
        return part
    shift = float(part.epoch - epoch)
    profiles = tuple(
        p if p.start_us is None else dataclasses.replace(p, start_us=round(p.start_us + shift, 3))
        for p in part.trace
    )
    return Launches(dataclasses.replace(part.trace, profiles=profiles), epoch)


def join(parts: list[Launches]) -> Trace:
    """A launch that an earlier file had, with the same name and instant, is left out."""
    if len(parts) == 1:
        return parts[0].trace
    profiles: list[Profile] = []
    untimed = []
    seen: set[object] = set()
    for part in parts:
        untimed += [
            dataclasses.replace(u, before=u.before + len(profiles)) for u in part.trace.untimed
        ]
        keys = [_identity(profile, part.epoch) for profile in part.trace]
        profiles += [p for p, key in zip(part.trace, keys, strict=True) if key not in seen]
        seen.update(filter(None, keys))
    notes = dict.fromkeys(note for part in parts for note in part.trace.notes)
    return Trace(tuple(profiles), tuple(untimed), notes=tuple(notes))


def _identity(profile: Profile, epoch: Decimal | None) -> tuple[object, ...] | None:
    if epoch is None:
        return None
    if profile.start_us is None:
        return profile.kernel, epoch
    return profile.kernel, round(epoch + Decimal(profile.start_us), 3)
