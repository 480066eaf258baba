"""Finds the learner's own line in a log: in Python's, IPython's or pytest's traceback."""

import re

from npulab.results import Location

_LIBRARY = re.compile(
    r"-packages/(?:triton|torch|torch_npu|_pytest|pluggy|IPython)/|/lib(?:64)?/python3\.\d+/"
    r"(?!site|dist)|/triton/(?:triton_patch|runtime|compiler|language|backends)/|^<(?!ipython)"
)
_START = re.compile(r"Traceback \(most recent call last\)|most recent call first|^_+ test.* _+$")
_CHAINED = re.compile(r"During handling of the above|was the direct cause of the following")
_PYTHON = re.compile(r'File "([^"]+)", line (\d+)(?:,? in \S+ ?(.*))?')
_IPYTHON = re.compile(
    r"Cell (In ?\[\d+\]), line|File \[?(\S+?\.py):\d|(\S+\.py|<ipython\S+>) in \S"
)
_PYTEST = re.compile(r"(\S+\.py):(\d+):(?: (in) \S+| \w*)?$")
_COMPILER = re.compile(r'(?:"([^"]+\.py)"|([^\s"(]+\.py)):(\d+):\d+')
_LAUNCH = re.compile(r"\w\[.*\]\(|\w\[\($")
# Triton's front end prints the kernel's text, with a caret under the line at fault.
_EXCERPT = re.compile(r"(?:Error|Construct|Failure): at \d+:\d+:")


def failure_around(lines: list[str], at: int) -> list[str]:
    """The lines of the failure that line `at` belongs to, with the exceptions chained to it."""
    starts = [
        number
        for number, line in enumerate(lines)
        if _START.search(line) and not _CHAINED.search("".join(lines[max(number - 4, 0) : number]))
    ]
    # A tool's own stderr can come before the first traceback.
    later = [start for start in starts[1:] if start > at]
    first = max((start for start in starts[1:] if start <= at), default=0)
    return lines[first : min(later, default=None)]


def compilers_place(line: str) -> Location | None:
    """The innermost place that a compiler's message names, outside Triton's own library."""
    places = ((quoted or bare, int(number)) for quoted, bare, number in _COMPILER.findall(line))
    return next((Location(*place) for place in places if not _LIBRARY.search(place[0])), None)


def learners_frame(lines: list[str]) -> Location | None:
    """The launch, or else the innermost frame, in the first traceback that is not all library."""
    frames: list[Location] = []
    innermost_first = False
    for number, line in enumerate(lines):
        if _START.search(line) or _CHAINED.search(line):
            if frames:
                break
            innermost_first = "call first" in line
        elif (frame := _frame(lines, number)) and not _LIBRARY.search(frame.file):
            frames.insert(0 if innermost_first else len(frames), frame)
    launches = [frame for frame in frames if _LAUNCH.search(frame.text)]
    return next(reversed(launches or frames), None)


def _frame(lines: list[str], number: int) -> Location | None:
    line, following = lines[number], "".join(lines[number + 1 : number + 2])
    quoted = following.strip() if following[:2].isspace() and 'File "' not in following else ""
    if match := _PYTHON.search(line):
        return Location(match[1], int(match[2]), (match[3] or "").strip() or quoted)
    if match := _IPYTHON.match(line.strip()):
        arrows = (re.match(r"-*> *(\d+) (.*)", text) for text in lines[number + 1 : number + 20])
        arrow, file = next(filter(None, arrows), None), match[1] or match[2] or match[3]
        return Location(file, int(arrow[1]), arrow[2].strip()) if arrow else None
    if match := _PYTEST.match(line.rstrip()):
        marked = (text for text in reversed(lines[max(number - 40, 0) : number]) if text[:1] == ">")
        text = quoted if match[3] else next(marked, "").lstrip("> ").rstrip()
        return Location(match[1], int(match[2]), text)
    return None


def kernels_line(lines: list[str]) -> tuple[str, str]:
    """The line of a kernel that the front end marks, and what it says under the mark."""
    start = None
    for number, line in enumerate(lines):
        if _EXCERPT.search(line):
            start = number
        elif start is not None and line.strip() == "^":
            excerpt, start = lines[start + 1 : number], None
            # Triton's own jit functions, such as tl.sigmoid, call it `core`.
            if excerpt and not re.search(r"\bcore\.", "".join(excerpt)):
                return excerpt[-1].strip(), "".join(lines[number + 1 : number + 2]).strip()
    return "", ""
