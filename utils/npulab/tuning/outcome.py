"""What tuning gives: plain data."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from npulab.results import Profile

FORMAT = 1


@dataclass(frozen=True)
class Choice:
    """Settings that compile and give the launch's values."""

    settings: dict[str, Any]
    estimate: Profile
    measured: Profile | None = None
    # Python for the grid that they need, where it is not the launcher's.
    grid: str | None = None

    @property
    def timed(self) -> Profile:
        return self.measured or self.estimate

    @property
    def duration_us(self) -> float:
        return self.timed.duration_us or 0.0


@dataclass(frozen=True)
class Tuned:
    kernel: str
    # The launch's own tile sizes, and its times. It has none if the compiler refuses it.
    original: dict[str, Any]
    before: Choice | None
    # With the launcher as it is, fastest first.
    choices: tuple[Choice, ...]
    # Faster still, with another grid.
    regridded: tuple[Choice, ...] = ()
    # The arguments that an autotuner should tune again for.
    key: tuple[str, ...] = ()
    tried: int = 0
    notes: tuple[str, ...] = ()

    @property
    def best(self) -> Choice | None:
        known = filter(None, (self.before, *self.choices))
        return min(known, key=lambda choice: choice.duration_us, default=None)

    @property
    def settings(self) -> dict[str, Any]:
        return self.best.settings if self.best else self.original

    @property
    def before_us(self) -> float | None:
        return self.before.duration_us if self.before else None

    @property
    def after_us(self) -> float | None:
        return self.best.duration_us if self.best else None

    @property
    def provenance(self) -> str:
        return self.best.timed.provenance if self.best else "estimated"

    @property
    def autotune(self) -> str:
        """The decorator to paste. With `regridded`, it needs that grid."""
        chosen = [c for c in self.regridded or self.choices if c.settings != self.original]
        if not chosen:
            return ""
        configs = (f"        triton.Config({choice.settings!r})," for choice in chosen)
        lines = [
            "@triton.autotune(",
            "    configs=[",
            *configs,
            "    ],",
            f"    key={list(self.key)},",
        ]
        if changed := [use.name for use in chosen[0].estimate.tensors if use.access == "both"]:
            lines.append(f"    restore_value={changed},")
        return "\n".join([*lines, ")"]).replace("'", '"')


@dataclass(frozen=True, repr=False)
class Tuning:
    """One entry a kernel. With one kernel it answers as that entry does."""

    tuned: tuple[Tuned, ...]

    def __len__(self) -> int:
        return len(self.tuned)

    def __iter__(self) -> Iterator[Tuned]:
        return iter(self.tuned)

    def __getitem__(self, index: int) -> Tuned:
        return self.tuned[index]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "tuned" or len(self.tuned) != 1:
            raise AttributeError(f"'Tuning' object has no attribute {name!r}")
        return getattr(self.tuned[0], name)

    def __repr__(self) -> str:
        return f"<Tuning {', '.join(f'{each.kernel}: {each.settings}' for each in self.tuned)}>"


def to_document(tuning: Tuning) -> dict[str, Any]:
    def listed(choices: tuple[Choice, ...]) -> list[dict[str, Any]]:
        return [
            {"settings": c.settings, "after_us": c.duration_us, "provenance": c.timed.provenance}
            | ({"grid": c.grid} if c.grid else {})
            for c in choices
        ]

    plain = ("kernel", "before_us", "after_us", "settings", "provenance", "autotune", "notes")
    entries = [
        {name: getattr(tuned, name) for name in plain}
        | {"choices": listed(tuned.choices), "regridded": listed(tuned.regridded)}
        for tuned in tuning
    ]
    return {"format": FORMAT, "tuned": entries}
