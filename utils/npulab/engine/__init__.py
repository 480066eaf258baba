"""Where the pinned triton-ascend is, whose private interfaces the front end and the emulator use.

The host is the user's Python, with any torch and Triton. Where it has that very release, it is the
engine too. Elsewhere the engine is a folder that `npulab setup` has filled.
"""

import contextlib
import functools
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path

from npulab.bootstrap import Refusal, engine as installed, machine
from npulab.errors import SetupError
from npulab.language import _


def triton_is_intact() -> bool:
    found = metadata.distribution("triton-ascend")
    return machine.triton_is_intact(
        found.read_text("RECORD") or "", Path(str(found.locate_file("")))
    )


@functools.cache
def is_host() -> bool:
    with contextlib.suppress(metadata.PackageNotFoundError):
        is_pinned = metadata.version("triton-ascend") == installed.TRITON_ASCEND
        return is_pinned and triton_is_intact() and bool(metadata.version("pybind11"))
    return False


def python() -> str:
    """Of an engine that is not the host."""
    if program := installed.python():
        return program
    raise SetupError(
        _("Estimates, bounds checks and lab checks need npulab's engine, which is not installed."),
        _("Run `npulab setup`. It leaves your own torch and Triton as they are."),
        fault="no-engine",
    )


@contextlib.contextmanager
def installing() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise SetupError(*str(refusal).split("\n", 1), fault="no-engine") from None
