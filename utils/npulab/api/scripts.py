"""Runs a learner's script as `python SCRIPT` would, and words whatever goes wrong in it."""

import argparse
import ast
import contextlib
import importlib.machinery
import importlib.util
import os
import runpy
import sys
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from npulab import faults
from npulab.errors import InputError, KernelError, NpulabError, SetupError, not_the_kernels, ran_out
from npulab.language import _
from npulab.launching import capture, later_releases
from npulab.launching.learner import is_learners, raised_at
from npulab.results import Location
from npulab.system.text import decode

_TESTS = ("test_", "Test")


@dataclass(frozen=True)
class Script:
    """A file to run. `module` is its name if it was given as for `python -m`, and `tests` the part
    after `::` in one of pytest's addresses."""

    path: Path
    module: str | None = None
    tests: str = ""

    def run(self, arguments: list[str]) -> None:
        with _as_main(self.path, arguments), later_releases.for_one_script():
            if self.module:
                sys.path.insert(0, os.getcwd())
                _run_module(self.module)
            else:
                self._run_file(arguments)

    def _run_file(self, arguments: list[str]) -> None:
        root, package = _package_of(self.path)
        sys.path[:0] = [str(self.path if self.path.is_dir() else self.path.parent)]
        # Last, so that they only find what `python SCRIPT` would not.
        sys.path += [str(root), os.getcwd()]
        if self.path.is_dir():
            return _run_tests(self, arguments)
        tree = ast.parse(self.path.read_bytes(), str(self.path))
        if self.tests or _holds_only_tests(tree):
            return _run_tests(self, arguments)
        launched: set[str] = set()
        is_relative = any(isinstance(n, ast.ImportFrom) and n.level for n in ast.walk(tree))
        with capture.watching(capture.Watcher(lambda launch: launched.add(launch.name))):
            if is_relative and self.path.suffix == ".py":
                sys.path.insert(0, str(root if package else root.parent))
                names = _run_module(f"{package or root.name}.{self.path.stem}")
            else:
                names = runpy.run_path(str(self.path), run_name="__main__")
        if not launched and any(name.startswith(_TESTS) for name in names):
            _run_tests(self, arguments)
        return None


def find(name: str, is_module: bool = False) -> Script:
    if is_module:
        return Script(_file_of(name), name)
    file, _colons, tests = (name, "", "") if Path(name).exists() else name.partition("::")
    path = Path(file)
    if not (path.is_file() or (path.is_dir() and any(path.rglob("test_*.py")))):
        raise InputError(_("There is no file {path}.", path=file), _("Give a Python script."))
    if path.suffix in (".ipynb", ".md"):
        raise InputError(
            _("{path} is a notebook, not a script.", path=name),
            _("Call npulab.profile in one of its cells, or `npulab check` for a lab."),
        )
    return Script(path.resolve(), tests=tests)


def _file_of(module: str) -> Path:
    """Imports nothing, since a package's `__init__` may need the session."""
    spec, folders = None, [os.getcwd(), *sys.path]
    for depth, part in enumerate([*module.split("."), "__main__"]):
        spec = importlib.machinery.PathFinder.find_spec(part, folders) if part else None
        if spec is None and depth == 0 and part.isidentifier():
            spec = importlib.util.find_spec(part)  # An editable install has a finder of its own.
        if spec is None or spec.submodule_search_locations is None:
            break
        # A namespace package's own list would look for its parent in sys.modules.
        inside = spec.submodule_search_locations
        folders = list(getattr(inside, "_path", inside))
    if spec is None or spec.origin is None or depth < module.count("."):
        raise InputError(
            _("There is no module {name} to run.", name=module),
            _("Name it as for `python -m`, from the folder that holds its package."),
        )
    return Path(spec.origin)


def _package_of(path: Path) -> tuple[Path, str]:
    """The folder to import it from, and its package's name. Without an `__init__.py`, a folder
    below the current one is a package too."""
    root = path.parent
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    if Path.cwd() in root.parents and root == path.parent:
        root = Path.cwd()
    return root, ".".join(path.parent.relative_to(root).parts)


def _run_module(name: str) -> dict[str, Any]:
    return runpy.run_module(name, run_name="__main__", alter_sys=True)


def _holds_only_tests(tree: ast.Module) -> bool:
    """Such a file may not even import without its conftest.py."""
    definitions = (ast.FunctionDef, ast.ClassDef)
    defined = {node.name for node in tree.body if isinstance(node, definitions)}
    rest = [part for n in tree.body if not isinstance(n, definitions) for part in ast.walk(n)]
    called = [node.func for node in rest if isinstance(node, ast.Call)]
    runs_itself = any(getattr(node, "id", None) == "__name__" for node in rest) or any(
        isinstance(callee, ast.Subscript) or getattr(callee, "id", None) in defined
        for callee in called
    )
    return not runs_itself and any(name.startswith(_TESTS) for name in defined)


@contextlib.contextmanager
def _as_main(path: Path, arguments: list[str]) -> Iterator[None]:
    before = sys.argv, list(sys.path), Path.cwd()
    sys.argv = [str(path), *arguments]
    try:
        yield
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


def _run_tests(script: Script, arguments: list[str]) -> None:
    """Many kernels come as a file of pytest tests. Its first failure is the script's."""
    if not importlib.util.find_spec("pytest"):
        raise SetupError(
            _(
                "{path} launches nothing by itself, and its tests need pytest.",
                path=script.path.name,
            ),
            _("Run `pip install pytest`."),
        )
    import pytest

    failures: list[BaseException] = []

    class Listener:
        def pytest_exception_interact(self, call: Any) -> None:
            failures.append(call.excinfo.value)

    options = ["-qx", "-s", "--tb=no", "-rN", "-p", "no:cacheprovider", "--import-mode=importlib"]
    address = "::".join(filter(None, (str(script.path), script.tests)))
    status = pytest.main([address, *options, *arguments], [Listener()])
    if failures and isinstance(failures[0], Exception):
        # pytest wraps what a test file raises as it is imported.
        is_wrapped = isinstance(failures[0], pytest.Collector.CollectError)
        raise (is_wrapped and failures[0].__cause__) or failures[0]
    if status == pytest.ExitCode.INTERRUPTED:
        raise KeyboardInterrupt
    if status == pytest.ExitCode.USAGE_ERROR:
        raise InputError(_("pytest could not start on {path}; it says why above.", path=address))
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
        if lack := later_releases.lack_in(said, raised_at(error)):
            raise lack from None
        known = next(iter(faults.recognise(said)), None)
        missing = isinstance(error, ImportError) and not (known and known.area == "compile")
        machines = missing or (known and known.area == "environment")
        raise (SetupError if machines else KernelError)(
            _("The script raised {said}", said=said) + (f"\n{known.cause}" if known else ""),
            known.fix if known else "",
            location=raised_at(error),
            fault=known.id if known else None,
        ) from None


def no_such_kernel(name: str, launched: str) -> InputError:
    return InputError(
        _("No kernel called {name} was launched.", name=name),
        _("Choose one of: {names}.", names=launched),
    )


def no_launch_in(path: Path) -> InputError:
    """Points at the script's first kernel, if it has one."""
    source = path.read_bytes() if path.is_file() else b""
    lines = decode(source).splitlines() or [""]
    functions = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef))
    kernels = (f for f in functions if any("jit" in ast.unparse(d) for d in f.decorator_list))
    line = min((kernel.lineno for kernel in kernels), default=1)
    return InputError(
        _("The script ran to its end and launched no Triton kernel."),
        _("Launch one with kernel[grid](...), from code that runs when the file is executed."),
        location=Location(str(path), line, lines[line - 1]) if is_learners(str(path)) else None,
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
