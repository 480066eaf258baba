"""The results of one function over a grid of settings."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from npulab.errors import KernelError
from npulab.results import Trace


@dataclass(frozen=True)
class Point:
    """One setting, with its result or the reason that it has none."""

    settings: dict[str, Any]
    result: Trace | None = None
    error: KernelError | None = None

    @property
    def duration_us(self) -> float | None:
        return None if self.result is None else self.result.duration_us


@dataclass(frozen=True, repr=False)
class Sweep:
    axes: dict[str, list[Any]]
    points: tuple[Point, ...]

    def __iter__(self) -> Iterator[Point]:
        return iter(self.points)

    def at(self, **settings: Any) -> Point:
        for point in self.points:
            if point.settings == settings:
                return point
        raise KeyError(f"{settings} is not in this sweep, whose axes are {self.axes}")

    def best(self, count: int = 3) -> list[Point]:
        """The fastest settings: on `cpu`, the few that are worth trying on a board."""
        timed = [point for point in self.points if point.duration_us is not None]
        return sorted(timed, key=lambda point: point.duration_us or 0.0)[:count]

    def __repr__(self) -> str:
        return f"<Sweep of {len(self.points)} settings of {', '.join(self.axes)}>"
