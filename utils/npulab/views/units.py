"""Numbers as a reader wants them."""

from __future__ import annotations

import math
from collections.abc import Mapping


def number(value: float) -> str:
    """Three significant digits, and every digit of a larger number."""
    if isinstance(value, int) or value == 0 or not math.isfinite(value):
        return f"{value:g}" if isinstance(value, float) else str(value)
    if abs(value) < 1e-3:
        return f"{value:.2e}"
    magnitude = math.floor(math.log10(abs(float(f"{value:.3g}"))))
    return f"{value:.{max(0, 2 - magnitude)}f}"


def time(microseconds: float) -> str:
    if microseconds >= 10_000:
        return f"{number(microseconds / 1000)} ms"
    return f"{number(float(microseconds))} µs"


def share(ratio: float) -> str:
    return "<1%" if 0 < ratio < 0.005 else f"{ratio:.0%}"


def factor(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 2 else 1 if ratio < 100 else 0}f}×"


def settings(values: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def shape(sizes: tuple[int, ...]) -> str:
    return "×".join(map(str, sizes)) or "1"


def round_steps(end: float, most: int = 5) -> list[float]:
    """Round numbers from 0 up to `end`, for an axis."""
    power = 10 ** math.floor(math.log10(end / most))
    step = next(m * power for m in (1, 2, 5, 10, 20) if end / (m * power) <= most)
    return [round(i * step, 12) for i in range(int(end / step + 1e-9) + 1)]
