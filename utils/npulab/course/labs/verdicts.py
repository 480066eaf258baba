"""The outcome of a check, for the terminal, the notebook and JSON."""

import html
import textwrap
from dataclasses import dataclass, field
from typing import Any, Literal

from npulab import storage
from npulab.course.labs.traits import Traits
from npulab.figures import wording
from npulab.language import _
from npulab.results import provenance_label
from npulab.system.text import padded

Status = Literal["pass", "good", "better", "fail", "skipped"]
PASSING = ("pass", "good", "better")


@dataclass(frozen=True)
class Verdict:
    status: Status
    message: str = ""
    # Why it failed, as ids: a fault, a proof or a finding's rule. The first is the main one.
    reasons: tuple[str, ...] = ()


def failure(message: str, *reasons: str) -> Verdict:
    return Verdict("fail", message, reasons)


@dataclass(frozen=True)
class Timing:
    time_us: float
    solution_time_us: float
    # The solution's time over the learner's: higher is better.
    ratio: float
    provenance: str

    def __str__(self) -> str:
        return _(
            "{yours} against our {ours}: {ratio}× our speed ({provenance})",
            yours=wording.time(self.time_us),
            ours=wording.time(self.solution_time_us),
            ratio=f"{self.ratio:.2f}" if self.ratio >= 0.01 else f"{self.ratio:.5f}",
            provenance=provenance_label(self.provenance),
        )


@dataclass(frozen=True, repr=False)
class Result:
    exercise: str
    lab: str
    # None: the live definitions of a notebook.
    file: str | None
    target: str
    chip: str
    verdicts: dict[str, Verdict]
    timing: Timing | None = None
    report: dict[str, str] = field(default_factory=dict)
    traits: Traits | None = None
    # How the answer was found and read.
    notes: tuple[str, ...] = ()

    @property
    def passed(self) -> bool:
        return all(verdict.status in PASSING for verdict in self.verdicts.values())

    @property
    def grade(self) -> Status:
        return self.verdicts.get("speed", Verdict("pass")).status if self.passed else "fail"

    def __bool__(self) -> bool:
        return self.passed

    def to_json(self) -> dict[str, Any]:
        return {**storage.plain(self), "passed": self.passed, "grade": self.grade}

    def __repr__(self) -> str:
        heading = _(
            "{exercise}: checked {file} for {chip} on the {target} target",
            exercise=self.exercise,
            file=self.file or _("this notebook's live definitions"),
            chip=self.chip,
            target=self.target,
        )
        lines = [heading]
        for name, verdict in self.verdicts.items():
            first, _newline, rest = verdict.message.partition("\n")
            label = f"{padded(verdict_label(name), 8)} {padded(status_label(verdict.status), 7)} "
            lines += [f"  {label}{first}".rstrip(), *textwrap.indent(rest, " " * 19).splitlines()]
        return "\n".join([*lines, *(textwrap.indent(note, "  ") for note in self.notes)])

    def _repr_html_(self) -> str:
        colours = {"fail": "#d1495b", "skipped": "#8c8c8c"}
        cell = 'style="text-align:left;vertical-align:top;padding:.15em .6em;{}"'
        plain = cell.format("white-space:nowrap")
        wrapped = cell.format("white-space:pre-wrap;overflow-wrap:anywhere")
        rows = "".join(
            f"<tr><th {plain}>{verdict_label(name)}</th><td {plain}>"
            f'<b style="color:{colours.get(verdict.status, "#2a9d5c")}">'
            f"{status_label(verdict.status)}</b></td>"
            f"<td {wrapped}>{html.escape(verdict.message)}</td></tr>"
            for name, verdict in self.verdicts.items()
        )
        heading = html.escape(repr(self).partition("\n")[0])
        table = f'<table style="margin-left:0;table-layout:auto">{rows}</table>'
        return f"<p>{heading}</p>{table}" + "".join(f"<p>{html.escape(n)}</p>" for n in self.notes)


def verdict_label(name: str) -> str:
    return {
        "compile": _("compiles"),
        "bounds": _("bounds"),
        "values": _("values"),
        "speed": _("speed"),
        "answers": _("answers"),
        "report": _("report"),
    }[name]


def status_label(status: str) -> str:
    return {
        "pass": _("pass"),
        "good": _("good"),
        "better": _("better than ours"),
        "fail": _("FAIL"),
        "skipped": _("skipped"),
        "not-started": _("not started"),
        "unchecked": _("not checked since your last edit"),
        "error": _("could not be graded"),
        "ungraded": _("not graded yet"),
    }[status]
