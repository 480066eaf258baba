"""The speed verdict: the ratio to the solution, and what the compiled program must show."""

from collections import defaultdict
from statistics import median

from npulab.course.labs.spec import ESTIMATED_MARGIN, LAUNCH_DOUBT_US, Spec
from npulab.course.labs.verdicts import Status, Timing, Verdict, failure
from npulab.language import _
from npulab.results import Finding, Location, Trace

SHOWN_FINDINGS = 2
_COSTS_NO_TIME = ("ub-nearly-full",)
# The learner's time over the solution's, at most, for "pass", "good" and "better".
LIMITS = {"estimated": (ESTIMATED_MARGIN, 1.2, 1 / ESTIMATED_MARGIN), "measured": (1.3, 1.1, 0.95)}


def timing_of(yours: Trace, ours: Trace) -> Timing:
    time, needed = yours.duration_us or 0.0, ours.duration_us or 0.0
    return Timing(time, needed, needed / time, yours.provenance)


def judge(spec: Spec, timing: Timing, yours: Trace, ours: Trace) -> Verdict:
    """The traces are the cpu target's on a board too: only they show the compiled program."""
    passing, good, better = LIMITS[timing.provenance]
    passing = max(passing, spec.within or 0)
    doubt_us = LAUNCH_DOUBT_US if timing.provenance == "estimated" else 0.0
    ours_us = timing.solution_time_us
    slowdown = median([timing.time_us - doubt_us, ours_us, timing.time_us + doubt_us]) / ours_us
    objections = {proof.name: proof.objection(yours, ours) for proof in spec.proofs}
    if slowdown > passing:
        needed = ours_us / (passing * ours_us + doubt_us)
        objections["slow"] = _("A pass needs {ratio:.2f}× our speed.", ratio=needed)
    if set(_unmodelled(yours)) - set(_unmodelled(ours)) and timing.provenance == "estimated":
        objections["unmodelled"] = _(
            "The model has no cost for {names}, so this time would flatter the kernel.",
            names=", ".join(_unmodelled(yours)),
        )
    raised = {name: text for name, text in objections.items() if text}
    if not raised:
        status: Status = "better" if slowdown <= better else "good" if slowdown <= good else "pass"
        pointer = _costliest_line(yours) if status == "pass" else []
        return Verdict(status, "\n".join([str(timing), *pointer]))
    findings = _holding_back(yours, ours)
    shown = [placed(f) for f in findings[:SHOWN_FINDINGS] if f.rule not in raised]
    reasons = dict.fromkeys([*(finding.rule for finding in findings), *raised])
    return failure("\n".join([str(timing), *raised.values(), *shown]), *reasons)


def _costliest_line(trace: Trace) -> list[str]:
    busy: defaultdict[Location, float] = defaultdict(float)
    for cost in (cost for profile in trace for cost in profile.lines):
        busy[Location(cost.file, cost.line)] += cost.time_us
    if not (total := sum(busy.values())):
        return []
    place = max(busy, key=busy.__getitem__)
    return [
        _(
            "Your costliest line is {place}, with {share:.0%} of the pipes' busy time (estimated).",
            place=place,
            share=busy[place] / total,
        )
    ]


def _unmodelled(trace: Trace) -> list[str]:
    return sorted({name for profile in trace for name in profile.unknown_operations})


def _holding_back(yours: Trace, ours: Trace) -> list[Finding]:
    """One finding a rule, those that the solution is free of first, then by time to save."""
    shared = {finding.rule for finding in ours.findings}
    savings = [
        (finding, (profile.duration_us or 0) * (1 - 1 / (finding.expected_gain or 1)))
        for profile in yours
        for finding in profile.findings
    ]
    savings.sort(key=lambda pair: (pair[0].rule in shared, -pair[1]))
    first: dict[str, Finding] = {}
    for finding, _saving in savings:
        if finding.rule not in _COSTS_NO_TIME:
            first.setdefault(finding.rule, finding)
    return list(first.values())


def placed(finding: Finding) -> str:
    """Without its fix, which would be the answer."""
    at = f"{Location(finding.file, finding.line)}: " if finding.file and finding.line else ""
    return f"[{finding.rule}] {at}{finding.message}"
