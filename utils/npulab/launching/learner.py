"""Which code is the learner's, and which line of it is at work or at fault."""

import linecache
import re
import sys
import sysconfig
import traceback
from pathlib import Path

from npulab.results import Location

_NOT_THE_LEARNERS = (str(Path(__file__).parents[1]), sysconfig.get_path("stdlib"), "<frozen")
# A board's packages may lie in ~/.local, or in the vendor's environment that ours inherits.
_INSTALLED = re.compile(r"/(site|dist)-packages/")


def is_learners(file: str) -> bool:
    if "/_course/" in file:
        return True
    libraries = (getattr(sys.modules.get(name), "__path__", ()) for name in ("torch", "triton"))
    folders = tuple(f"{folder}/" for paths in libraries for folder in paths)
    return not (file.startswith((*_NOT_THE_LEARNERS, *folders)) or _INSTALLED.search(file))


def learners_line() -> Location | None:
    """The innermost line on the stack that belongs to neither npulab nor a library."""
    for frame, line in traceback.walk_stack(sys._getframe(1)):
        if is_learners(file := frame.f_code.co_filename):
            return Location(file, line, linecache.getline(file, line).rstrip())
    return None


def raised_at(error: BaseException) -> Location | None:
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return Location(error.filename, error.lineno, (error.text or "").rstrip())
    # An interrupt may arrive at a loop's jump, which has no line.
    places = [
        (frame.f_code.co_filename, line or frame.f_code.co_firstlineno)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_learners(frame.f_code.co_filename)
    ]
    return Location(*places[-1], linecache.getline(*places[-1]).strip()) if places else None
