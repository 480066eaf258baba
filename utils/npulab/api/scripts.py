"""Runs a learner's script as `python SCRIPT` would, and words whatever goes wrong in it."""

from __future__ import annotations

import ast
import contextlib
import os
import runpy
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path

from npulab import capture, faults
from npulab.errors import InputError, KernelError, NpulabError, SetupError
from npulab.language import _
from npulab.results import Location


def find_script(name: str) -> Path:
    path = Path(name)
    if not path.is_file():
        raise InputError(_("There is no file {path}.", path=name), _("Give a Python script."))
    if path.suffix in (".ipynb", ".md"):
        raise InputError(
            _("{path} is a notebook, not a script.", path=name),
            _("Call npulab.profile in one of its cells, or `npulab check` for a lab."),
        )
    return path.resolve()


def run_script(path: Path, arguments: list[str]) -> None:
    before = sys.argv, list(sys.path), Path.cwd()
    sys.argv = [str(path), *arguments]
    sys.path.insert(0, str(path.parent))
    try:
        runpy.run_path(str(path), run_name="__main__")
    except SystemExit as stop:
        if stop.code not in (None, 0):
            message = _("The script exited with {status}.", status=stop.code)
            raise KernelError(message, location=_raised_at(stop)) from None
    finally:
        sys.argv, sys.path[:] = before[:2]
        os.chdir(before[2])


@contextlib.contextmanager
def errors_worded() -> Iterator[None]:
    """Whatever the script raises becomes a short error at its own line."""
    try:
        yield
    except NpulabError as error:
        error.location = error.location or _raised_at(error)
        raise
    except Exception as error:
        said = f"{type(error).__name__}: {error}".removesuffix(": ")
        known = next(iter(faults.recognise(said)), None)
        missing = isinstance(error, ImportError) and not (known and known.area == "compile")
        raise (SetupError if missing else KernelError)(
            _("The script raised {said}", said=said) + (f"\n{known.cause}" if known else ""),
            known.fix if known else "",
            location=_raised_at(error),
            fault=known.id if known else None,
        ) from None


def _raised_at(error: BaseException) -> Location | None:
    if isinstance(error, SyntaxError) and error.filename and error.lineno:
        return Location(error.filename, error.lineno, (error.text or "").rstrip())
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if capture.is_learners(f.filename)
    ]
    if not frames:
        return None
    return Location(frames[-1].filename, frames[-1].lineno or 0, frames[-1].line or "")


def no_launch_in(path: Path) -> InputError:
    """Points at the script's first kernel, if it has one."""
    source = path.read_bytes()
    lines = source.decode(errors="replace").splitlines() or [""]
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    kernels = (f for f in functions if any("jit" in ast.unparse(d) for d in f.decorator_list))
    line = min((kernel.lineno for kernel in kernels), default=1)
    return InputError(
        _("The script ran to its end and launched no Triton kernel."),
        _("Launch one with kernel[grid](...), from code that runs when the file is executed."),
        location=Location(str(path), line, lines[line - 1]),
    )


@contextlib.contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """At the level of the file descriptor too, for C code and child processes."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
