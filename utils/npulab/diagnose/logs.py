"""Explains an error log from a board: which known fault, at which of the learner's lines."""

from __future__ import annotations

import codecs
import re
from dataclasses import dataclass
from typing import BinaryIO

from npulab import faults
from npulab.compiler.memory import SPACES
from npulab.language import _
from npulab.results import Location

# A server's log can be huge. The cause is near its start or its end.
KEPT_BYTES = 2 * 2**20
_LONGEST_LINE = 2000
_CONTROL = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_LIBRARY = re.compile(
    r"(site|dist)-packages/(triton|torch|torch_npu)/|/lib/python3\.\d+/(?!site|dist)"
)
_MLIR_PLACE = re.compile(r'"?([^\s"(]+\.py)"?:(\d+):\d+')
_FRAME = re.compile(r'File "([^"]+\.py)", line (\d+).*(?:\n.*?\s{4}(?!File )(\S.*))?')
# Triton's front end prints the kernel's text, with a caret under the line at fault.
_CARET = re.compile(r"CompilationError: at (\d+):\d+:\n(?:.*\n){0,14}?(.*)\n[^\n^]*\^\n")
_FRONT_END = re.compile(r"(?:UnsupportedLanguageConstruct|CompileTimeAssertionFailure): at ")
_OVERFLOW = re.compile(r"(\w+) overflow, requires (\d+) bits while (\d+) bits")


@dataclass(frozen=True)
class Explanation:
    fault: faults.Fault
    location: Location | None
    # The kernel's line at fault, where the log quotes it without a file.
    kernel_line: str
    figures: str

    def as_text(self) -> str:
        fault, lines = self.fault, []
        lines.append(f"{fault.title} [{fault.id}]")
        lines.append(_("In the log: {line}", line=fault.seen[:240]))
        if self.location:
            lines.append(_("Your code: {where}", where=f"{self.location}  {self.location.text}"))
        if self.kernel_line:
            lines.append(_("In the kernel: {line}", line=self.kernel_line))
        lines.append(_("Cause: {cause}", cause=f"{self.figures} {fault.cause}".strip()))
        lines.append(_("Fix: {fix}", fix=fault.fix))
        if fault.chapter is not None:
            lines.append(_("See chapter {number}.", number=fault.chapter))
        return "\n  ".join(line.rstrip() for line in lines)

    def as_json(self) -> dict[str, object]:
        at, fault = self.location, self.fault
        return {
            "fault": fault.id,
            "message": f"{self.figures} {fault.cause}".strip(),
            "fix": fault.fix,
            "file": at.file if at else None,
            "line": at.line if at else None,
            "seen": fault.seen,
        }


def read_log(stream: BinaryIO) -> str:
    data, tail = stream.read(KEPT_BYTES), b""
    while chunk := stream.read(KEPT_BYTES):
        tail = (tail + chunk)[-KEPT_BYTES:]
    # PowerShell's `>` writes UTF-16.
    utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = (data + tail).decode("utf-16" if utf16 else "utf-8-sig", errors="replace")
    # A child's stderr is often quoted as one Python bytes literal.
    lines = _CONTROL.sub("", text.replace("\\n", "\n").replace("\\'", "'")).split("\n")
    return "\n".join(line[:_LONGEST_LINE] for line in lines) + "\n"


def explain(log: str) -> list[Explanation]:
    return [
        Explanation(
            fault,
            None if fault.area == "environment" else _learners_line(log, fault.seen),
            _quoted_line(log) if fault.area == "compile" else "",
            _overflow_words(fault.seen),
        )
        for fault in faults.recognise(log)
    ]


def _learners_line(log: str, seen: str) -> Location | None:
    """The compiler's location on the message's own line, else the traceback's last frame."""
    for file, line in _MLIR_PLACE.findall(seen):
        if not _LIBRARY.search(file):
            return Location(file, int(line))
    frames = [m for m in _FRAME.finditer(log) if not _LIBRARY.search(m[1])]
    earlier = [frame for frame in frames if frame.start() < log.find(seen)]
    frame = next(reversed(earlier or frames), None)
    return Location(frame[1], int(frame[2]), frame[3] or "") if frame else None


def _quoted_line(log: str) -> str:
    match = _CARET.search(_FRONT_END.sub("CompilationError: at ", log))
    return match[2].strip() if match else ""


def _overflow_words(seen: str) -> str:
    if not (match := _OVERFLOW.search(seen)):
        return ""
    required, available = int(match[2]), int(match[3])
    return _(
        "The kernel needs {required} of {space}, and a core has {available}: shrink the tiles to "
        "{share:.0%} of their size or less.",
        required=faults.kib(required / 8),
        space=SPACES.get(match[1], match[1]).upper(),
        available=faults.kib(available / 8),
        share=available * 100 // max(required, 1) / 100,
    )
