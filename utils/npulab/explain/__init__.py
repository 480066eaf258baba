"""Explains an error log from a board: which known fault, at which of the learner's lines."""

import dataclasses
import itertools
import re
from dataclasses import dataclass

from npulab import faults
from npulab.compiler.memory import OVERFLOW, SPACES
from npulab.explain import excerpts, tracebacks
from npulab.explain.log_lines import Line, lines_of
from npulab.figures import wording
from npulab.language import _, sentences
from npulab.results import Location
from npulab.system.line_search import STRETCH

_DIAGNOSIS = re.compile(r"(?:error: |LLVM ERROR: |Assertion `)(?!Failed to run)\S")
_HEADING = re.compile(r"\] encounters error:\s*$")
_CORE_SAYS = re.compile(r"errorStr: .*?(?= fixp_error|$)")
_KERNEL = re.compile(r"(?:fault kernel_name=|working operator name is )(\w+)")
# One such failure prints the messages of several faults. The table has the root cause first.
ONE_CAUSE = ("environment", "run")
# Their patterns say only that something failed.
_VAGUE = ("compile-error", "compiler-crash")
_QUOTED = 240


@dataclass(frozen=True)
class Explanation:
    fault: faults.Fault
    location: Location | None = None
    # The kernel's line at fault, where the log quotes it without a file.
    kernel_line: str = ""
    # The kernel that was running, where the runtime names it.
    kernel: str = ""
    figures: str = ""

    @property
    def message(self) -> str:
        return sentences(self.figures, self.fault.cause)

    def as_text(self) -> str:
        fault, lines = self.fault, []
        lines.append(f"{fault.title} [{fault.id}]")
        lines.append(_("In the log: {line}", line=_quoted(fault)))
        if self.location:
            lines.append(_("Your code: {where}", where=f"{self.location}  {self.location.text}"))
        if self.kernel_line:
            lines.append(_("In the kernel: {line}", line=self.kernel_line))
        if self.kernel:
            lines.append(_("The kernel that was running: {name}", name=self.kernel))
        lines.append(_("Cause: {cause}", cause=self.message))
        lines.append(_("Fix: {fix}", fix=fault.full_fix))
        # A line from a traceback is the launch, and has text; the compiler's own has none.
        inside = self.kernel_line or (self.location and not self.location.text)
        if fault.area == "compile" and not inside and not fault.way_on:
            lines.append(_("To find the line in the kernel, use `npulab run SCRIPT`."))
        if fault.chapter is not None:
            lines.append(_("See chapter {number}.", number=fault.chapter))
        return "\n  ".join(line.rstrip() for line in lines)

    def as_json(self) -> dict[str, object]:
        at = self.location
        return {
            "fault": self.fault.id,
            "message": self.message,
            "fix": self.fault.full_fix,
            "file": at.file if at else None,
            "line": at.line if at else None,
            "kernel": self.kernel or None,
            "kernel_line": self.kernel_line or None,
            "seen": self.fault.seen,
        }


def _quoted(fault: faults.Fault) -> str:
    """A line's worth, with the words that gave the fault away."""
    start = max(fault.column - _QUOTED // 4, 0) if len(fault.seen) > _QUOTED else 0
    return "…" * bool(start) + fault.seen[start : start + _QUOTED]


def explain(log: str) -> list[Explanation]:
    parts = [lines_of(excerpt) for excerpt in excerpts.around_faults(log)]
    messages = [line for lines in parts for line in lines if not line.is_source]
    errors = [line for line in messages if not line.harmless]
    everything = _faults_in([line.text for line in messages])
    found = _faults_in([line.text for line in errors]) or everything
    # A setting is often printed as mere information.
    known = {fault.id for fault in found}
    settings = (f for f in everything if any(faults.goes_beside(f, main) for main in found))
    found += [fault for fault in settings if fault.id not in known]
    return [_located(fault, *_surroundings(fault, parts)) for fault in found]


def _surroundings(fault: faults.Fault, parts: list[list[Line]]) -> tuple[list[str], int]:
    """The excerpt that shows a fault, and the number of its line there."""
    for lines in parts:
        for number, line in enumerate(lines):
            if fault.seen in line.text and not line.is_source:
                return [_shortened(each.text) for each in lines], number
    return [], 0


def _shortened(text: str) -> str:
    """Both ends. The patterns for tracebacks would take too long over a huge line."""
    return text if len(text) <= STRETCH else f"{text[: STRETCH // 2]} … {text[-STRETCH // 2 :]}"


def _faults_in(messages: list[str]) -> list[faults.Fault]:
    found: list[faults.Fault] = []
    for fault in faults.recognise("\n".join(messages)):
        if not any(_explains(cause, fault) for cause in found):
            found.append(fault)
    return found


def _explains(cause: faults.Fault, fault: faults.Fault) -> bool:
    if faults.goes_beside(fault, cause):
        return False
    # Python prints a message again for each exception that wraps it.
    repeated = cause.id in [again.id for again in faults.recognise(fault.seen)]
    return repeated or (fault.area in ONE_CAUSE and fault.area == cause.area)


def _located(fault: faults.Fault, log: list[str], at: int) -> Explanation:
    if fault.area == "environment" or fault.is_marked("beside"):
        return Explanation(fault)
    lines = tracebacks.failure_around(log, at)
    frame = tracebacks.learners_frame(lines)
    if fault.area != "compile":
        kernel = _first(_KERNEL, lines)
        if fault.area == "run" and (said := _first(_CORE_SAYS, [fault.seen, *lines])):
            fault = dataclasses.replace(fault, seen=said[0], column=0)
        return Explanation(fault, frame, kernel=kernel[1] if kernel else "")
    kernel_line, said_there = tracebacks.kernels_line(lines)
    if fault.id in _VAGUE:
        after_heading = [b for a, b in itertools.pairwise(lines) if _HEADING.search(a)]
        diagnosis = _first(_DIAGNOSIS, lines) or _first(re.compile(r"\w"), after_heading)
        seen = said_there or (diagnosis.string.strip() if diagnosis else fault.seen)
        fault = dataclasses.replace(fault, seen=seen, column=0)
    # A pasted log may have a line break between the place and its message.
    wrapped = log[at - 1] if at and log[at - 1].rstrip().endswith("):") else ""
    place = tracebacks.compilers_place(wrapped + fault.seen)
    return Explanation(fault, place or frame, kernel_line, figures=_overflow_words(fault.seen))


def _first(pattern: re.Pattern[str], lines: list[str]) -> re.Match[str] | None:
    return next(filter(None, map(pattern.search, lines)), None)


def _overflow_words(seen: str) -> str:
    if not (match := OVERFLOW.search(seen)):
        return ""
    required, available = int(match[2]), int(match[3])
    needed, there = wording.sizes_apart(required // 8, available // 8)
    return _(
        "The kernel needs {required} of {space}, and a core has {available}: shrink the tiles to "
        "{share:.0%} of their size or less.",
        required=needed,
        space=SPACES.get(match[1], match[1]).upper(),
        available=there,
        share=available * 100 // max(required, 1) / 100,
    )
