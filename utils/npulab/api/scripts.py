"""Runs a learner's script as `python SCRIPT` would, and words whatever goes wrong in it."""

import argparse
import ast
import contextlib
import importlib.util
import os
import runpy
import sys
import traceback
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from npulab import faults
from npulab.errors import InputError, KernelError, NpulabError, SetupError, not_the_kernels, ran_out
from npulab.language import _
from npulab.launching import capture
from npulab.launching.learner import raised_at
from npulab.results import Location
from npulab.system.text import decode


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
    launched: set[str] = set()
    try:
        with capture.watching(capture.Watcher(lambda launch: launched.add(launch.name))):
            names = runpy.run_path(str(path), run_name="__main__")
        if not launched and any(name.startswith(("test_", "Test")) for name in names):
            _run_tests(path, arguments)
    except SystemExit as stop:
        if stop.code and traceback.extract_tb(stop.__traceback__)[-1].filename == argparse.__file__:
            raise InputError(
                _("The script refused its arguments."),
                _("Give them after `--`, as in `npulab run SCRIPT -- --size 1024`."),
                location=raised_at(stop),
            ) from None
        if stop.code not in (None, 0):
            message = _("The script exited with {status}.", status=stop.code)
            raise KernelError(message, location=raised_at(stop)) from None
    finally:
        sys.argv, sys.path[:] = before[:2]
        os.chdir(before[2])


def _run_tests(path: Path, arguments: list[str]) -> None:
    """Many kernels come as a file of pytest tests. Its first failure is the script's."""
    if not importlib.util.find_spec("pytest"):
        raise SetupError(
            _("{path} launches nothing by itself, and its tests need pytest.", path=path.name),
            _("Run `pip install pytest`."),
        )
    import pytest

    failures: list[BaseException] = []

    class Listener:
        def pytest_exception_interact(self, call: Any) -> None:
            failures.append(call.excinfo.value)

    options = ["-qx", "-s", "--tb=no", "-rN", "-p", "no:cacheprovider", "--import-mode=importlib"]
    status = pytest.main([str(path), *options, *arguments], [Listener()])
    if failures and isinstance(failures[0], Exception):
        raise failures[0]
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if status != pytest.ExitCode.NO_TESTS_COLLECTED:
        raise SystemExit(int(status))


@contextlib.contextmanager
def errors_worded() -> Iterator[None]:
    """Whatever the script raises becomes a short error at its own line."""
    try:
        yield
    except NpulabError as error:
        if not isinstance(error, SetupError):  # A line of theirs would read as blame.
            error.location = error.location or raised_at(error)
        raise
    except Exception as error:
        if ran_out(error):
            raise not_the_kernels(error) from None
        said = f"{type(error).__name__}: {error}".removesuffix(": ")
        known = next(iter(faults.recognise(said)), None)
        missing = isinstance(error, ImportError) and not (known and known.area == "compile")
        machines = missing or (known and known.area == "environment")
        raise (SetupError if machines else KernelError)(
            _("The script raised {said}", said=said) + (f"\n{known.cause}" if known else ""),
            known.fix if known else "",
            location=raised_at(error),
            fault=known.id if known else None,
        ) from None


def no_launch_in(path: Path) -> InputError:
    """Points at the script's first kernel, if it has one."""
    source = path.read_bytes()
    lines = decode(source).splitlines() or [""]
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
