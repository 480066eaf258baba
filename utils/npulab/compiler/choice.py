"""Which compiler a CANN release means, and where it is."""

import contextlib
import functools
import os
import shutil
import sys
from importlib import metadata
from pathlib import Path

from npulab import engine
from npulab.bootstrap import engine as installed, stacks
from npulab.compiler import stages, toolchain
from npulab.compiler.toolchain import Toolchain
from npulab.errors import InputError, NpulabError, our_work
from npulab.language import _
from npulab.system import cann


def series_of(release: object) -> str:
    """As in "8.5", from that, 8.5 or "8.5.0"."""
    stack = stacks.for_cann(str(release))
    if stack is None or stack.compiler is None:
        raise InputError(
            _("npulab has no compiler for CANN {release}.", release=release),
            _("Choose one of: {names}.", names=", ".join(stacks.COMPILERS)),
        )
    return stack.series


@our_work()
def find(series: str | None = None) -> Toolchain:
    """With no series: this machine's own where it has CANN, and otherwise the book's."""
    if series is None and (version := cann.version()):
        return _own(version, os.environ.get("PATH", ""))
    return _published(stacks.COMPILERS[series or stacks.RECOMMENDED.series])


@functools.cache
def _own(version: str, path: str) -> Toolchain:
    # From 3.2.1 on, triton-ascend prefers one inside its own package.
    with contextlib.suppress(metadata.PackageNotFoundError):
        package = metadata.distribution("triton-ascend").locate_file("triton/backends/ascend")
        path = f"{package}/bishengir/bin{os.pathsep}{path}"
    if program := shutil.which("bishengir-compile", path=path):
        with contextlib.suppress(NpulabError, OSError):
            own = toolchain.examine(Path(program))
            stages.require_working_tools(own)
            return own
    stack = stacks.nearest(version)
    known = list(stacks.COMPILERS.values())
    wheel = stack.compiler or known[0 if stack is stacks.STACKS[0] else -1]
    if stack is not stacks.for_cann(version) or not stack.compiler:
        warning = _(
            "The compiler of CANN {version} does not show npulab its program, so verdicts and "
            "estimates are those of compiler {other}.",
            version=version,
            other=wheel,
        )
        print(_("warning: {text}", text=warning), file=sys.stderr)
    return _published(wheel)


@functools.cache
def _published(version: str) -> Toolchain:
    package = None
    with contextlib.suppress(metadata.PackageNotFoundError):
        if (found := metadata.distribution("ascendnpu-ir")).version == version:
            package = Path(str(found.locate_file("ascendnpuir")))
    with engine.installing():
        package = package or installed.fetch_compiler(version)
    return toolchain.examine(package / "bin" / "bishengir-compile")
