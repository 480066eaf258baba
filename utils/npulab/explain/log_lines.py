"""A log as its programs wrote it: decoded, and without what servers and test runners add."""

import itertools
import re
from dataclasses import dataclass
from typing import BinaryIO

from npulab.errors import InputError
from npulab.language import _
from npulab.system.line_search import STRETCH
from npulab.system.text import decode

LIMIT_MIB = 128
_CONTROL = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]")
_ESCAPED_QUOTE = re.compile(r"""\\\\{0,7}(?=['"])""")
_PROCESS = r"\([^()]{0,60}pid=\d+[^()]{0,40}\)|\[(?:rank|default)\d+\]:"
_PREFIX = re.compile(
    rf"""(?:(?:
        {_PROCESS}                                    # vLLM, Ray, torchrun
      | \d{{4}}-\d\d-\d\dT[\d:.]+Z                    # GitHub Actions
      | [A-Za-z][\w.-]*\ +\|(?=\ )                    # Docker Compose
      | [A-Z]+\ \d\d-\d\d\ [\d:]+\ \[?[\w./]+:\d+\]   # vLLM's logger
      | [EWI]\d{{4}}\ [\d:.]+\ \d+\ \S+:\d+\]         # torch's logger
      | \[\d{{4}}-\d\d-\d\d\ [^\]]*\]                 # SGLang's logger
      | E(?:\ {{1,6}}(?=\ )|$)                        # pytest
    )\ ?)*""",
    re.VERBOSE,
)
_HARMLESS = re.compile(r"\b(?:WARN|WARNING|INFO|DEBUG)\b|Warning:|\[W\d* |^W\d{4} ")
# Tracebacks quote source, which holds the words of errors that were never raised.
_SOURCE = re.compile(r"""[>\s]*(?:raise |assert |\#|[\w.]*(?:print|static_assert)\()|\s+f?["']""")
# A traceback pasted into a web form loses its line breaks.
_RUN_ON = re.compile(r'(?<=\S) (?=File "[^"\n]+", line \d+, in )')

# The site reads a pasted log with these too.
PATTERNS = {
    "control": _CONTROL,
    "escapedQuote": _ESCAPED_QUOTE,
    "prefix": _PREFIX,
    "harmless": _HARMLESS,
    "source": _SOURCE,
    "runOn": _RUN_ON,
}


@dataclass(frozen=True)
class Line:
    text: str
    # Marked as a warning or less. Healthy runs print many.
    harmless: bool = False

    @property
    def is_source(self) -> bool:
        return len(self.text) <= STRETCH and bool(_SOURCE.match(self.text))


def read_log(stream: BinaryIO) -> str:
    data = stream.read(LIMIT_MIB * 2**20)
    if stream.read(1):
        raise InputError(
            _(
                "The log is larger than {limit} MiB, which is the most that is read.",
                limit=LIMIT_MIB,
            ),
            _(
                "Cut it into parts with `split -C {limit}M LOG`, and explain each, or keep only "
                "the run that failed.",
                limit=LIMIT_MIB,
            ),
        )
    return decode(data)


def plain(log: str) -> str:
    """Without colours and the like, and with one kind of line end."""
    for other in ("\r\r\n", "\r\n", "\r"):
        log = log.replace(other, "\n")
    # A child's stderr is often quoted as one Python literal, and a reply as JSON.
    return _ESCAPED_QUOTE.sub("", _CONTROL.sub("", log)).replace("\xa0", " ")


def lines_of(log: str) -> list[Line]:
    """Each process's lines together, since several write to one log at once."""
    by_process: dict[str, list[Line]] = {}
    process = ""
    for whole, _repeats in itertools.groupby(plain(log).split("\n")):
        match = _PREFIX.match(whole)
        prefix = match[0] if match else ""
        process = "".join(re.findall(_PROCESS, prefix)) or process
        rest = whole[len(prefix) :].replace("\\n", "\n")
        for text in _RUN_ON.sub("\n  ", rest).split("\n"):
            harmless = bool(_HARMLESS.search(prefix + text[:200]))
            by_process.setdefault(process, []).append(Line(text, harmless))
    return [line for lines in by_process.values() for line in lines]
