"""Runs a program with no shell, and leaves nothing of it behind on a time-out or Ctrl-C."""

import contextlib
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import psutil

POLL_S = 0.1
GRACE_S = 3.0
QUIET_AT_MOST_S = 15


def run_logged(
    command: Sequence[str],
    *,
    log: Path,
    cwd: Path,
    timeout_s: float,
    environment: Mapping[str, str] | None = None,
    inherit: Sequence[int] = (),
    tick: Callable[[], None] = lambda: None,
) -> int | None:
    """Returns the exit status, or None if time ran out. `tick` is called while it runs."""
    deadline = time.monotonic() + timeout_s
    with open(log, "ab") as output:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            cwd=cwd,
            env=environment,
            pass_fds=inherit,
            start_new_session=True,
        )
    status = None
    try:
        while status is None and time.monotonic() < deadline:
            with contextlib.suppress(subprocess.TimeoutExpired):
                status = process.wait(POLL_S)
            tick()
    finally:
        _end(process)
    return status


def family_of(pid: int) -> list[psutil.Process]:
    with contextlib.suppress(psutil.Error):
        head = psutil.Process(pid)
        return [head, *head.children(recursive=True)]
    return []


def kill(group: int, family: list[psutil.Process]) -> None:
    """A whole process group, and descendants that have left it."""
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
    for member in family:
        with contextlib.suppress(psutil.Error):
            member.kill()


def _end(process: subprocess.Popen[bytes]) -> None:
    family = family_of(process.pid) if process.poll() is None else []
    try:
        with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
            if family:
                os.killpg(process.pid, signal.SIGTERM)
                process.wait(GRACE_S)
    finally:  # A second Ctrl-C only cuts the grace short.
        kill(process.pid, family)
        process.wait()


class Progress:
    """Lines on stderr: each new stage, and a sign of life when a stage is long."""

    def __init__(self) -> None:
        self._stage = ""
        self._began = self._spoke = time.monotonic()

    def at(self, stage: str) -> None:
        now = time.monotonic()
        if stage != self._stage or now - self._spoke > QUIET_AT_MOST_S:
            print(f"[{now - self._began:3.0f} s] {stage}", file=sys.stderr, flush=True)
            self._stage, self._spoke = stage, now


def complaint_in(log: str) -> str:
    """Python's last word if it raised, else msprof's first error or last warning."""
    lines = [line.strip() for line in log.splitlines()]
    raised = [line for line in lines if line.partition(": ")[0].endswith(("Error", "Exception"))]
    errors = [line for line in lines if "[ERROR]" in line]
    warnings = [line for line in lines if "[WARN" in line]
    return next(iter(raised[-1:] + errors[:1] + warnings[-1:]), "")[:400]
