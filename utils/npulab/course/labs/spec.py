"""What an author says about an exercise: the reference, the cases and the target."""

import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from npulab.course.labs.proofs import Proof

ExerciseKind = Literal["write", "speed", "bug", "mystery", "capstone"]
# The keyword arguments of a spec's `inputs`. A `range` stands for a size drawn at each check.
InputCase = Mapping[str, Any]
# How many times the solution's time still passes. The estimate's error must fit inside it.
ESTIMATED_MARGIN = 1.5
# What the model charges to start a launch turns on details such as the number of arguments. So
# this much of the difference between two estimates counts neither for an answer nor against it.
LAUNCH_DOUBT_US = 2.5


@dataclass(frozen=True, kw_only=True)
class Spec:
    kind: ExerciseKind
    # The name of the launcher that the learner's notebook defines.
    function: str
    # Takes the launcher's arguments, on the CPU. It may change one in place if the launcher must.
    reference: Callable[..., Any]
    # Gives the launcher's arguments, with fresh random data, from a case.
    inputs: Callable[..., tuple[Any, ...]]
    # The first is the one that the notebook shows.
    cases: Sequence[InputCase]
    timed: InputCase
    # "verdict: reason", as in "bounds: out-of-bounds" or "speed: scalar-fallback".
    starter_fails: str
    proofs: Sequence[Proof] = ()
    # A wider margin than the usual one, for a task with many good answers.
    within: float | None = None
    # (rtol, atol) by dtype, where the defaults do not suit.
    tolerance: Mapping[Any, tuple[float, float]] | None = None
    # Inputs of which every element must be read. A maximum's value cannot show that.
    reads_all: Sequence[str] = ()
    # The most configs that an autotuner of the answer may have.
    configs: int | None = None
    # Top-level variables whose values must equal the solution's.
    questions: Sequence[str] = ()
    # The keys of the top-level dictionary REPORT, each to be answered in the learner's words.
    report: Sequence[str] = ()
    # Raised when the check comes to fail answers that a release passed.
    revision: int = 1

    @property
    def names(self) -> tuple[str, ...]:
        """All that a check takes from the learner's notebook."""
        return (self.function, *self.questions, *(["REPORT"] if self.report else []))

    @property
    def intended_failure(self) -> tuple[str, str]:
        verdict, _, reason = self.starter_fails.partition(":")
        return verdict.strip(), reason.strip()


def draw(case: InputCase, chance: random.Random) -> dict[str, Any]:
    return {name: chance.choice(v) if isinstance(v, range) else v for name, v in case.items()}


def describe(case: InputCase) -> str:
    return ", ".join(f"{name}={str(v).removeprefix('torch.')}" for name, v in case.items())
