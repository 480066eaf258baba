"""A diagnosed trace, reduced to its operators and a typical launch of each kind."""

import functools
from collections import defaultdict
from dataclasses import dataclass
from statistics import median
from typing import Literal

from npulab.diagnose.activity import run_of
from npulab.diagnose.engine import by_importance, diagnose_run
from npulab.diagnose.operators import LaunchGroup, communicates, is_library, operator_name
from npulab.diagnose.rules import SPEED_RULES
from npulab.language import _
from npulab.results import Finding, Profile, Trace, as_trace, provenance_label

Owner = Literal["user", "library", "network"]


@dataclass(frozen=True)
class Operator:
    name: str
    source: str
    kinds: list[LaunchGroup]

    @property
    def launches(self) -> int:
        return sum(kind.count for kind in self.kinds)

    @property
    def total_us(self) -> float:
        return sum(kind.total_us for kind in self.kinds)

    def launch_us(self, mean: bool) -> float | None:
        """The time of one launch: the mean, or else the median."""
        durations = [duration for kind in self.kinds for duration in kind.durations]
        if not durations:
            return None
        return self.total_us / self.launches if mean else median(durations)

    @property
    def owner(self) -> Owner:
        first = self.kinds[0].launches[0]
        return "user" if not is_library(first) else "network" if communicates(first) else "library"

    @property
    def main_kind(self) -> LaunchGroup:
        return max(self.kinds, key=lambda kind: kind.total_us)


def launch_heading(mean: bool) -> str:
    return _("Mean launch") if mean else _("Median launch")


class Summary:
    def __init__(self, result: Trace | Profile) -> None:
        trace = as_trace(result)
        self.run = run_of(trace.profiles)
        self.kinds = self.run.kinds
        self.trace = diagnose_run(trace, self.run)
        self.total_us = sum(kind.total_us for kind in self.kinds)
        self.launches = sum(kind.count for kind in self.kinds)
        # A row that sums several launches gives their mean, and no median.
        self.has_totals = any(kind.launches[0].launches for kind in self.kinds)
        source_of = functools.cache(provenance_label)
        groups: dict[tuple[str, str], list[LaunchGroup]] = defaultdict(list)
        for kind in self.kinds:
            first = kind.launches[0]
            groups[operator_name(first), source_of(first.provenance, first.target)].append(kind)
        operators = (Operator(*key, kinds) for key, kinds in groups.items())
        self.operators = sorted(operators, key=lambda operator: -operator.total_us)
        self.source = " + ".join(dict.fromkeys(source for _name, source in groups))

    @property
    def own_kinds(self) -> list[LaunchGroup]:
        return [kind for kind in self.kinds if not is_library(kind.launches[0])]

    def typical(self, kind: LaunchGroup) -> Profile:
        return self.trace.profiles[kind.positions[kind.typical]]

    def findings(self, kind: LaunchGroup) -> tuple[Finding, ...]:
        """The typical launch's, and whatever is wrong, and not merely slow, in any other."""
        found = list(self.typical(kind).findings)
        seen = {(finding.rule, finding.line) for finding in found}
        for position in kind.positions:
            for finding in self.trace.profiles[position].findings:
                if finding.rule not in SPEED_RULES and (finding.rule, finding.line) not in seen:
                    seen.add((finding.rule, finding.line))
                    found.append(finding)
        return by_importance(found)
