"""Which launches of a trace get a section of their own, and which only a row."""

from dataclasses import dataclass
from itertools import islice

from npulab.diagnose.operators import LaunchGroup
from npulab.report.summary import Operator, Summary

OWN_SECTIONS = 12
LIBRARY_OPERATORS = 3
# Beside the user's kernels, a lesser operator of CANN's most likely only made their inputs.
LIBRARY_SHARE = 0.1
# So few are variants that someone wants to compare.
FEW_VARIANTS = 3


@dataclass(frozen=True)
class Detail:
    """An operator's kinds of launch, costliest first."""

    operator: Operator
    in_full: list[LaunchGroup]
    in_brief: list[LaunchGroup]


def in_detail(summary: Summary) -> list[Detail]:
    """The user's kernels and the costliest of CANN's, costliest first."""
    if len(summary.kinds) == 1:
        return [Detail(summary.operators[0], summary.kinds, [])]
    faulty = {
        n
        for n, profile in enumerate(summary.trace.profiles)
        if profile.findings and profile.findings[0].severity == "error"
    }

    def is_sound(kind: LaunchGroup) -> bool:
        return not faulty or faulty.isdisjoint(kind.positions)

    def ranked(operator: Operator) -> list[LaunchGroup]:
        return sorted(operator.kinds, key=lambda kind: (is_sound(kind), -kind.total_us))

    own = [operator for operator in summary.operators if operator.owner == "user"]
    own.sort(key=lambda operator: all(map(is_sound, operator.kinds)))
    distinct = ((operator, _distinct(summary, ranked(operator))) for operator in own)
    chosen = list(islice((pair for pair in distinct if pair[1]), OWN_SECTIONS))
    # Every kernel has a section before any has a second.
    spare, details = OWN_SECTIONS - len(chosen), []
    for operator, kinds in chosen:
        details.append(_detail(operator, kinds[: 1 + spare]))
        spare -= len(details[-1].in_full) - 1

    library = [operator for operator in summary.operators if operator.owner == "library"]
    least_us = LIBRARY_SHARE * sum(operator.total_us for operator in (*own, *library)) * bool(own)
    details += (
        _detail(operator, [operator.main_kind])
        for operator in library[:LIBRARY_OPERATORS]
        if operator.total_us >= least_us and _tells(summary, operator.main_kind)
    )
    return sorted(details, key=lambda detail: -detail.operator.total_us)


def _detail(operator: Operator, in_full: list[LaunchGroup]) -> Detail:
    shown = set(map(id, in_full))
    rest = (kind for kind in operator.kinds if id(kind) not in shown)
    return Detail(operator, in_full, sorted(rest, key=lambda kind: -kind.total_us))


def _tells(summary: Summary, kind: LaunchGroup) -> bool:
    """One with nothing but a duration has had its say in the table of operators."""
    typical = summary.typical(kind)
    return bool(typical.pipes or typical.lines or summary.findings(kind))


def _distinct(summary: Summary, kinds: list[LaunchGroup]) -> list[LaunchGroup]:
    """Of many, the first, and each later one that has a finding which those before it lack."""
    telling = [kind for kind in kinds if _tells(summary, kind)]
    if len(kinds) <= FEW_VARIANTS:
        return telling
    chosen: list[LaunchGroup] = []
    seen: set[object] = set()
    for kind in telling:
        found = {(f.rule, f.line, f.severity) for f in summary.findings(kind)}
        if not chosen or found - seen:
            chosen.append(kind)
            seen |= found
    return chosen
