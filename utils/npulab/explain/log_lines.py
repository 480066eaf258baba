"""A log as its programs wrote it: decoded, and without what servers and test runners add."""

import itertools
import re
from dataclasses import dataclass
from typing import BinaryIO

from npulab.system.text import decode

# A server's log can be huge. The cause is near its start or its end.
KEPT_BYTES = 2 * 2**20
_LONGEST_LINE = 2000
_CONTROL = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]")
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


@dataclass(frozen=True)
class Line:
    text: str
    # Marked as a warning or less. Healthy runs print many.
    harmless: bool = False

    @property
    def is_source(self) -> bool:
        return bool(_SOURCE.match(self.text))


def read_log(stream: BinaryIO) -> str:
    data, tail = stream.read(KEPT_BYTES), b""
    while chunk := stream.read(KEPT_BYTES):
        tail = (tail + chunk)[-KEPT_BYTES:]
    return decode(data + tail)


def lines_of(log: str) -> list[Line]:
    """Each process's lines together, since several write to one log at once."""
    by_process: dict[str, list[Line]] = {}
    process = ""
    plain = _CONTROL.sub("", re.sub(r"\r{0,2}\n|\r", "\n", log)).replace("\xa0", " ")
    for whole, _repeats in itertools.groupby(plain.split("\n")):
        match = _PREFIX.match(whole)
        prefix = match[0] if match else ""
        process = "".join(re.findall(_PROCESS, prefix)) or process
        # A child's stderr is often quoted as one Python literal, and a reply as JSON.
        rest = re.sub(r"""\\{1,8}(['"])""", r"\1", whole[len(prefix) :]).replace("\\n", "\n")
        for text in _RUN_ON.sub("\n  ", rest).split("\n"):
            harmless = bool(_HARMLESS.search(prefix + text[:200]))
            by_process.setdefault(process, []).append(Line(_shortened(text), harmless))
    return [line for lines in by_process.values() for line in lines]


def _shortened(text: str) -> str:
    """Both ends: the compiler's `error:` comes after a location of any length."""
    half = _LONGEST_LINE // 2
    return text if len(text) <= _LONGEST_LINE else f"{text[:half]} … {text[-half:]}"
