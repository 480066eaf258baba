"""Launches on the device's clock, and how those of several files join without being doubled."""

import dataclasses
import re
from dataclasses import dataclass
from decimal import Decimal

from npulab.results import KernelKind, Profile, Trace, Untimed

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
    """A launch with the same name and instant in two files is kept from the one that says more."""
    if len(parts) == 1:
        return parts[0].trace
    kept: dict[int, list[Profile]] = {}
    seen: set[object] = set()
    for n, part in sorted(enumerate(parts), key=lambda item: -_richness(item[1].trace)):
        keys = [_identity(profile, part.epoch) for profile in part.trace]
        kept[n] = [p for p, key in zip(part.trace, keys, strict=True) if key not in seen]
        seen.update(filter(None, keys))
    profiles: list[Profile] = []
    untimed: list[Untimed] = []
    for n, part in enumerate(parts):
        untimed += (Untimed(u.name, u.before + len(profiles)) for u in part.trace.untimed)
        profiles += kept[n]
    notes = dict.fromkeys(note for part in parts for note in part.trace.notes)
    return Trace(tuple(profiles), tuple(untimed), notes=tuple(notes))


def _richness(trace: Trace) -> int:
    return max((len(profile.origins) for profile in trace), default=0)


def _identity(profile: Profile, epoch: Decimal | None) -> tuple[object, ...] | None:
    if epoch is None:
        return None
    if profile.start_us is None:
        return profile.kernel, epoch
    return profile.kernel, round(epoch + Decimal(profile.start_us), 3)
