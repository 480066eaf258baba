"""Figures that follow from a Profile's fields. Its floor is one of its own."""

import math
from collections.abc import Iterable

from npulab.chips import Chip, match_chip
from npulab.results import Event, Profile, transfer_floor_of


def bytes_moved(profile: Profile) -> int:
    return (profile.bytes_read or 0) + (profile.bytes_written or 0)


def gb_per_s(profile: Profile) -> float | None:
    if not (bytes_moved(profile) and profile.duration_us):
        return None
    return bytes_moved(profile) / profile.duration_us / 1e3


def hbm_share(profile: Profile) -> float | None:
    """Bandwidth over the nominal peak of the chip's HBM. Above 1 where L2 serves the data."""
    chip, rate = match_chip(profile.chip), gb_per_s(profile)
    return rate / chip.hbm_gb_per_s if chip and rate else None


def ideal_us(profile: Profile) -> float | None:
    """The least time for the problem: the floor, if each tensor crossed GM only once each way."""
    once = sum((t.size_bytes or 0) * (1 + (t.access == "both")) for t in profile.tensors)
    if not (once and bytes_moved(profile) and (floor_us := transfer_floor_of(profile))):
        return profile.floor_us
    needed = min(once / bytes_moved(profile), 1.0)
    # Re-reads are the bytes that L2 serves. What it cannot hold comes from HBM in any case.
    chip = match_chip(profile.chip)
    from_hbm_us = once / chip.hbm_gb_per_s / 1e3 if chip and once > 2 * chip.l2_mib * 2**20 else 0.0
    return max(needed * floor_us, min(from_hbm_us, floor_us), profile.cube_floor_us or 0.0)


def ideal_below_floor_us(profile: Profile) -> float | None:
    """The ideal time, where it is worth showing: the kernel moves a good deal more than it must."""
    ideal = ideal_us(profile)
    return ideal if ideal and ideal < 0.8 * (profile.floor_us or 0.0) else None


def capacity(chip_name: str | None, space: str = "ub") -> int | None:
    """Every chip that we know has the same, so only a named stranger leaves it open."""
    chip = match_chip(chip_name) if chip_name else Chip
    size: int | None = getattr(chip, f"{space}_bytes", None)
    return size


def busy_us(events: Iterable[Event], until_us: float = math.inf) -> float:
    """The time in which any of these events, sorted by start, is under way."""
    total, reached = 0.0, -math.inf
    for event in events:
        stop = min(event.start_us + event.duration_us, until_us)
        total += max(0.0, stop - max(event.start_us, reached))
        reached = max(reached, stop)
    return total
