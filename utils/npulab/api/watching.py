"""Runs a job again at each save of the files that it used.

Each run has a process of its own, so nothing of the last is left. That process is forked and
warmed while the user edits, and a save only has to wake it.
"""

import contextlib
import importlib
import multiprocessing
import os
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

from npulab.errors import NpulabError, our_work
from npulab.language import _
from npulab.launching.learner import is_learners

_LOOK_EVERY_S = 0.02
# Importing these early changes nothing for a script.
_PLAIN_LIBRARIES = (
    "npulab",
    "torch",
    "numpy",
    "pandas",
    "pydantic",
    "sympy",
    "yaml",
    "_pytest",
    "pydantic_core",
    "wcwidth",
)
Stamps = dict[str, object]


def _stamps(files: Iterable[str]) -> Stamps:
    def stamp(file: str) -> object:
        with contextlib.suppress(OSError):
            status = os.stat(file)
            return status.st_mtime_ns, status.st_size, status.st_ino
        return None

    return {file: stamp(file) for file in files}


def _await_a_save(known: Stamps) -> None:
    while _stamps(known) == known:
        time.sleep(_LOOK_EVERY_S)
    # An editor may empty or remove the file before it writes it.
    now = None
    while now != (now := _stamps(known)):
        time.sleep(_LOOK_EVERY_S)


def _import_all(names: Iterable[str]) -> None:
    for name in names:
        with contextlib.suppress(Exception):
            importlib.import_module(name)


def _one_run(
    line: Any, other_end: Any, warm: Callable[[], None], job: Callable[[], object]
) -> None:
    other_end.close()
    # Python takes a cached module for current if its size and its second of saving are the same.
    sys.dont_write_bytecode = True
    read: Stamps = {}

    def note_source(event: str, details: tuple[Any, ...]) -> None:
        """As each is read: one that fails to import never reaches `sys.modules`."""
        if event in ("compile", "exec"):
            file = details[1] if event == "compile" else getattr(details[0], "co_filename", None)
            if isinstance(file, str) and file.endswith(".py") and is_learners(file):
                file = os.path.abspath(file)
                read.setdefault(file, _stamps([file])[file])

    with contextlib.suppress(EOFError, KeyboardInterrupt, BrokenPipeError):
        with contextlib.suppress(NpulabError):  # The job will meet the same, and say so.
            warm()
        line.recv()
        sys.addaudithook(note_source)
        try:
            with our_work():
                job()
        except NpulabError as error:
            print(f"npulab: {error}", file=sys.stderr)
        sys.stdout.flush()
        line.send((read, [name for name in sys.modules if name.split(".")[0] in _PLAIN_LIBRARIES]))


def at_each_save(
    job: Callable[[], object], warm: Callable[[], None], files: Iterable[str], preload: bool
) -> NoReturn:
    """Until interrupted. With `preload`, libraries that one run imported are kept for the next."""
    context, known, first = multiprocessing.get_context("fork"), _stamps(files), True
    while True:
        ours, theirs = context.Pipe()
        child = context.Process(target=_one_run, args=(theirs, ours, warm, job))
        child.start()
        theirs.close()
        try:
            if not first:
                _await_a_save(known)
            known, first, libraries = _stamps(known), False, []
            try:
                ours.send(None)
                read, libraries = ours.recv()
                known |= read
            except (EOFError, OSError):
                print(_("npulab: the script ended its own process."), file=sys.stderr)
            print(_("Watching for a save. Ctrl-C stops."), file=sys.stderr, flush=True)
        finally:
            ours.close()
            child.kill()
            child.join()
        _import_all(libraries if preload else ())
