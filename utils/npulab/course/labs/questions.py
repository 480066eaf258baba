"""An exercise of questions alone, with no kernel: what its author says, and how it is marked."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from npulab.course.labs.verdicts import Verdict, failure
from npulab.figures import wording
from npulab.language import _

# Between percentages and fractions, and between nanoseconds, milliseconds, seconds and µs.
_UNIT_FACTORS = (100, 0.01, 1e3, 1e-3, 1e6)


@dataclass(frozen=True)
class Number:
    # How far from the solution's it may be, as a share of that.
    within: float

    def demand(self) -> str:
        if not self.within:
            return _("a number, exactly")
        return _("a number, within {percent:g}% of ours", percent=100 * self.within)

    def read(self, value: Any) -> float | None:
        try:
            number = float(value)
        except (TypeError, ValueError, OverflowError):
            return None
        return number if math.isfinite(number) else None

    def accepts(self, yours: Any, ours: Any) -> bool:
        return bool(abs(yours - ours) <= self.within * abs(ours))


@dataclass(frozen=True)
class Choice:
    # In lower case.
    among: Sequence[str]

    def demand(self) -> str:
        return _("one of {choices}", choices=wording.enumerated(f'`"{c}"`' for c in self.among))

    def read(self, value: Any) -> str | None:
        said = str(value).strip().lower()
        return said if said in self.among else None

    def accepts(self, yours: Any, ours: Any) -> bool:
        return bool(yours == ours)


def _complaint(name: str, question: Number | Choice, said: Any, right: Any) -> str:
    if isinstance(question, Number):
        if name.endswith("_PERCENT") and question.accepts(100 * said, right):
            return _("{name} asks for a percentage, and yours looks like a fraction.", name=name)
        if any(question.accepts(factor * said, right) for factor in _UNIT_FACTORS):
            return _("{name} looks right but for its unit. See which one is asked for.", name=name)
    return _("{name} is not right. Read its question again.", name=name)


@dataclass(frozen=True)
class Questions:
    # By the name of the top-level variable that holds the answer.
    asked: Mapping[str, Number | Choice]

    revision: int = 1

    intended_failure = ("answers", "unanswered")

    @property
    def names(self) -> tuple[str, ...]:
        """The line that makes `folder` always runs: an answer may name its files by their path."""
        return ("folder", *self.asked)

    def judge(self, yours: Mapping[str, Any], ours: Mapping[str, Any]) -> Verdict:
        """Says which answers are wrong, and never what is right."""
        lines, reasons = [], []
        for name, question in self.asked.items():
            said = question.read(yours.get(name))
            if yours.get(name) is None:
                lines.append(_("{name} has no answer yet.", name=name))
                reasons.append("unanswered")
            elif said is None:
                lines.append(_("{name} must be {demand}.", name=name, demand=question.demand()))
                reasons.append("wrong-form")
            elif not question.accepts(said, question.read(ours[name])):
                lines.append(_complaint(name, question, said, question.read(ours[name])))
                reasons.append("wrong-answer")
        total = len(self.asked)
        score = _("{right} of {total} are right.", right=total - len(lines), total=total)
        if lines:
            return failure("\n".join([score, *lines]), *dict.fromkeys(reasons))
        return Verdict("pass", score)
