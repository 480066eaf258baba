"""Apply the rules to a Trace, fold symptoms into their causes, and put the worst first."""

from collections.abc import Iterable
from dataclasses import replace

from npulab.diagnose.activity import Run, run_of
from npulab.diagnose.case import Case
from npulab.diagnose.operators import LaunchGroup, is_library, waits_for_others
from npulab.diagnose.rules import RULE_IDS, RUN_RULES, SOUNDNESS_RULES, SPEED_RULES, explains
from npulab.diagnose.tried import with_trial
from npulab.diagnose.verdict import judge
from npulab.language import _, sentences
from npulab.results import Finding, Profile, Trace, as_trace

# In a longer trace, only a typical launch of each of the costliest kinds is examined.
EVERY_LAUNCH_UP_TO = 5000
KINDS_EXAMINED = 200
SEVERITIES = ("error", "warning", "hint")


def diagnose(trace: Trace | Profile) -> Trace:
    """The same trace with verdicts and findings, worded in the current language.

    Earlier findings of these rules are replaced; those of other rules are kept.
    """
    trace = as_trace(trace)
    return diagnose_run(trace, run_of(trace.profiles))


def diagnose_run(trace: Trace, run: Run) -> Trace:
    profiles, kinds = list(trace.profiles), run.kinds
    # A loop's estimates share their parts, so a repeat is told at once and examined once.
    examined: dict[int, tuple[Profile, Profile]] = {}
    for position in _to_examine(profiles, kinds):
        profile = profiles[position]
        earlier, result = examined.get(id(profile.pipes), (None, profile))
        if (likeness := _wherever_stored(profile)) != earlier:
            result = _examine(profile)
            examined[id(profile.pipes)] = likeness, result
        profiles[position] = replace(result, tensors=profile.tensors)
    found = _foreign(trace.run_findings)
    if not any(kind.launches[0].on_gpu for kind in kinds):
        found += [finding for rule in RUN_RULES.values() for finding in rule(run)]
    return replace(trace, profiles=tuple(profiles), run_findings=by_importance(found))


def by_importance(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """By severity; then doubts about the values, the largest gain, and doubts about the figures."""

    def rank(finding: Finding) -> tuple[int, bool, float]:
        gain = finding.expected_gain or 0.0
        return SEVERITIES.index(finding.severity), finding.rule in RULE_IDS, -gain

    return tuple(sorted(findings, key=rank))


def _to_examine(profiles: list[Profile], kinds: list[LaunchGroup]) -> Iterable[int]:
    if len(profiles) <= EVERY_LAUNCH_UP_TO:
        return range(len(profiles))
    chosen = {n for n, profile in enumerate(profiles) if profile.findings}
    ranked = sorted(kinds, key=lambda kind: (is_library(kind.launches[0]), -kind.total_us))
    for kind in ranked[:KINDS_EXAMINED]:
        chosen.add(kind.positions[kind.typical])
        doubtful = (n for n in kind.positions if profiles[n].rejected or profiles[n].overruns)
        chosen.add(next(doubtful, kind.positions[kind.typical]))
    return chosen


def _wherever_stored(profile: Profile) -> Profile:
    """Of its tensors' memory, only which of them share it."""
    places = [use.storage for use in profile.tensors]
    uses = (
        u if u.storage is None else replace(u, storage=places.index(u.storage))
        for u in profile.tensors
    )
    return replace(profile, tensors=tuple(uses))


def _foreign(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.rule not in RULE_IDS]


def _examine(profile: Profile) -> Profile:
    if profile.abridged:
        return profile
    case, found = Case(profile), _foreign(profile.findings)
    if not profile.on_gpu:
        slow = _fold(finding for rule in SPEED_RULES.values() for finding in rule(case))
        slow = [_beyond_the_floor(f, case) for f in with_trial(list(by_importance(slow)), profile)]
        if not waits_for_others(profile):
            found += _for_library(slow) if is_library(profile) else slow
        found += (finding for rule in SOUNDNESS_RULES.values() for finding in rule(case))
    judgement = judge(case)
    verdict = judgement.verdict if judgement else None
    findings, floor_us = by_importance(found), case.transfer_floor_us
    return replace(profile, findings=findings, verdict=verdict, transfer_floor_us=floor_us)


def _fold(findings: Iterable[Finding]) -> list[Finding]:
    """A symptom's figures join the evidence of its cause, unless that cause is a lesser finding."""
    kept: list[Finding] = []
    for finding in findings:
        causes = [
            n
            for n, cause in enumerate(kept)
            if explains(cause, finding)
            and SEVERITIES.index(cause.severity) <= SEVERITIES.index(finding.severity)
        ]
        if not causes:
            kept.append(finding)
            continue
        n = max(causes, key=lambda n: kept[n].expected_gain or 0.0)
        cited = {evidence.name for evidence in kept[n].evidence}
        added = (evidence for evidence in finding.evidence if evidence.name not in cited)
        kept[n] = replace(kept[n], evidence=(*kept[n].evidence, *added))
    return kept


def _beyond_the_floor(finding: Finding, case: Case) -> Finding:
    """Says why, where the expected gain would take the kernel below today's floor."""
    if (
        finding.settings
        or (finding.expected_gain or 0.0) * (case.floor_us or 0.0) <= 1.1 * case.duration_us
    ):
        return finding
    why = _("Larger tiles also read less of the data twice, which lowers the floor itself.")
    return replace(finding, fix=sentences(finding.fix, why))


def _for_library(findings: list[Finding]) -> list[Finding]:
    """Only the worst warning, as a hint: there is little that a learner can do about it."""
    fix = _(
        "This is one of CANN's own operators, so its tiling is not yours to change. Try another "
        "shape, layout or dtype, or fuse it with its neighbours in a kernel of your own."
    )
    worst = by_importance(findings)[:1]
    return [
        replace(f, severity="hint", fix=fix, expected_gain=None, chapter=None)
        for f in worst
        if f.severity == "warning"
    ]
