"""What every target is told, and what it answers."""

from __future__ import annotations

from dataclasses import dataclass

from npulab.chips import Chip
from npulab.errors import KernelError
from npulab.results import Profile

# One a launch. A kernel's fault is a value, so that one bad setting does not end a sweep.
Outcome = Profile | KernelError


@dataclass(frozen=True)
class Settings:
    # The chip to compile, estimate or simulate for. A board reports its own.
    chip: Chip
    device: int = 0
    timeout_s: float | None = None
    # The one core whose instructions the vendor's simulator reports; None for its default.
    core_id: int | None = None
