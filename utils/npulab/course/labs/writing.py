"""The parts of an answer that are not code: a mystery's diagnosis and the capstone's report."""

import re
from typing import Any

from npulab.course.labs.spec import Spec
from npulab.course.labs.verdicts import Verdict, failure
from npulab.language import _

# In characters. A report's entry is cut at the longest.
SHORTEST_ENTRY, LONGEST_ENTRY = 20, 4000
# A Chinese character says about as much as four letters, and counts as that many.
_CHINESE, _LETTERS_EACH = re.compile("[一-鿿]"), 4


def _said(scope: dict[str, Any], name: str) -> str | float:
    text = str(scope.get(name)).strip().lower()
    try:
        return float(text)  # 32 and 32.0 are one answer
    except ValueError:
        return text


def judge_answers(
    spec: Spec, yours: dict[str, Any], ours: dict[str, Any], starters: dict[str, Any]
) -> Verdict:
    blank = [n for n in spec.questions if n not in yours or _said(yours, n) == _said(starters, n)]
    if blank:
        message = _(
            "Not answered yet: {names}. Until then the check does not say why a kernel is slow.",
            names=", ".join(blank),
        )
        return failure(message, "wrong-answer", "unanswered")
    wrong = ", ".join(name for name in spec.questions if _said(yours, name) != _said(ours, name))
    if wrong:
        return failure(_("Look at the profile again for: {names}.", names=wrong), "wrong-answer")
    return Verdict("pass")


def report_of(spec: Spec, scope: dict[str, Any]) -> dict[str, str]:
    written = scope["REPORT"] if isinstance(scope.get("REPORT"), dict) else {}
    return {key: str(written.get(key, "")).strip()[:LONGEST_ENTRY] for key in spec.report}


def report_demand() -> str:
    return _(
        "at least {letters} characters, or {chinese} Chinese ones, in each entry of `REPORT`",
        letters=SHORTEST_ENTRY,
        chinese=SHORTEST_ENTRY // _LETTERS_EACH,
    )


def judge_report(report: dict[str, str]) -> Verdict:
    lengths = {key: len(_CHINESE.sub("x" * _LETTERS_EACH, text)) for key, text in report.items()}
    thin = ", ".join(key for key, length in lengths.items() if length < SHORTEST_ENTRY)
    if thin:
        message = _(
            "Too short: {names}. A pass needs {demand}.", names=thin, demand=report_demand()
        )
        return failure(message, "unwritten")
    return Verdict("pass", _("Every part is there. Its content is for a person to judge."))
