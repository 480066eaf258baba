"""The parts of an answer that are not code: a mystery's diagnosis and the capstone's report."""

from typing import Any

from npulab.course.labs.spec import Spec
from npulab.course.labs.verdicts import Verdict, failure
from npulab.language import _

# In characters. A report's entry is cut at the longest.
SHORTEST_ENTRY, LONGEST_ENTRY = 20, 4000


def judge_answers(spec: Spec, yours: dict[str, Any], ours: dict[str, Any]) -> Verdict:
    def said(scope: dict[str, Any], name: str) -> str | float:
        text = str(scope.get(name)).strip().lower()
        try:
            return float(text)  # 32 and 32.0 are one answer
        except ValueError:
            return text

    wrong = ", ".join(name for name in spec.questions if said(yours, name) != said(ours, name))
    if wrong:
        return failure(_("Look at the profile again for: {names}.", names=wrong), "wrong-answer")
    return Verdict("pass")


def report_of(spec: Spec, scope: dict[str, Any]) -> dict[str, str]:
    written = scope["REPORT"] if isinstance(scope.get("REPORT"), dict) else {}
    return {key: str(written.get(key, "")).strip()[:LONGEST_ENTRY] for key in spec.report}


def judge_report(report: dict[str, str]) -> Verdict:
    thin = ", ".join(key for key, text in report.items() if len(text) < SHORTEST_ENTRY)
    if thin:
        return failure(_("REPORT still needs a sentence for: {names}.", names=thin), "unwritten")
    return Verdict("pass", _("Every part is there. Its content is for a person to judge."))
