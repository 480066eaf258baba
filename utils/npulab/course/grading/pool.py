"""Runs untrusted steps in forked processes, each step with a limit of time and of memory.

Forking keeps the parent's imports: torch alone takes longer to load than a check to run.
"""

import collections
import contextlib
import faulthandler
import json
import multiprocessing
import os
import resource
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

import psutil

from npulab.system.process import family_of, kill

POLL_S = 0.2
LARGEST_FILE_BYTES = 1 << 30
LARGEST_ANSWER_BYTES = 1 << 20


@dataclass(frozen=True)
class Limits:
    seconds: float
    memory_mib: int


@dataclass(frozen=True)
class Job:
    """Steps that share a process for as long as it lives. `work(step)` gives JSON data."""

    steps: tuple[Any, ...]
    work: Callable[[Any], Any]
    folder: Path


@dataclass(frozen=True)
class Stopped:
    """Stands in for the answer of a step that gave none: "time", "memory" or "crash"."""

    cause: str


def run(jobs: list[Job], limits: Limits, processes: int) -> Generator[tuple[Any, Any], None, None]:
    """Gives each step with its answer, as they finish. A step that is stopped costs only itself."""
    waiting, running = collections.deque(job for job in jobs if job.steps), list[_Child]()
    try:
        while waiting or running:
            while waiting and len(running) < processes:
                running.append(_Child(waiting.popleft(), limits))
            wait([child.answers for child in running], POLL_S)
            for child in list(running):
                answer = child.poll()
                if answer is None:
                    continue
                step = child.steps.popleft()
                if isinstance(answer, Stopped) or not child.steps:
                    running.remove(child)
                    child.end()
                    if child.steps:
                        waiting.appendleft(
                            Job(tuple(child.steps), child.job.work, child.job.folder)
                        )
                yield step, answer
    finally:
        for child in running:
            child.end()


class _Child:
    def __init__(self, job: Job, limits: Limits) -> None:
        self.job, self.limits, self.steps = job, limits, collections.deque(job.steps)
        context = multiprocessing.get_context("fork")
        self.answers, theirs = context.Pipe(duplex=False)
        self.process = context.Process(target=_serve, args=(job, limits, theirs))
        # The child starts with our pages, and they are not held against it.
        self.allowance = (limits.memory_mib << 20) + _memory([psutil.Process()])
        self.process.start()
        assert self.process.pid
        self.pid = self.process.pid
        theirs.close()
        self.deadline = time.monotonic() + limits.seconds

    def poll(self) -> Any:
        """The current step's answer, or None while it is still at work."""
        alive = self.process.is_alive()
        if self.answers.poll():
            self.deadline = time.monotonic() + self.limits.seconds
            try:
                return json.loads(self.answers.recv_bytes(LARGEST_ANSWER_BYTES))
            except (EOFError, OSError, ValueError):
                return Stopped("crash")
        if not alive:
            return Stopped("crash")
        if time.monotonic() > self.deadline:
            return Stopped("time")
        return Stopped("memory") if _memory(family_of(self.pid)) > self.allowance else None

    def end(self) -> None:
        kill(self.pid, family_of(self.pid) if self.process.is_alive() else [])
        self.process.join()
        self.answers.close()


def _memory(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with contextlib.suppress(psutil.Error):
            usage = process.memory_info()
            total += usage.rss - usage.shared
    return total


def _serve(job: Job, limits: Limits, answers: Connection) -> None:
    os.setsid()
    os.chdir(job.folder)
    # A process that is stopped cannot clear up after itself.
    tempfile.tempdir = os.environ["TMPDIR"] = str(job.folder)
    silence = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(silence, descriptor)
    sys.stdout = sys.stderr = open(os.devnull, "w")  # noqa: SIM115 (for the process's life)
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # The limit is lower already.
        resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE_BYTES, LARGEST_FILE_BYTES))
    # If memory runs out between two polls, Linux ends this process and not the grader.
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    for step in job.steps:
        # Ends an endless step even if the grader itself has been killed.
        signal.alarm(int(limits.seconds) + 10)
        answers.send_bytes(json.dumps(job.work(step)).encode())
