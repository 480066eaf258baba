"""One run of msprof, in any mode: its command line, its environment and what became of it."""

from __future__ import annotations

import os
import shlex
import shutil
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from npulab import faults
from npulab.errors import InputError, SetupError
from npulab.language import _
from npulab.msprof.running import cann
from npulab.msprof.running.folders import RunFolder, is_plain
from npulab.msprof.running.process import run_logged

QUIET_AT_MOST_S = 15
LONGEST_LIMIT_S = 365 * 24 * 3600
# Each would make the program report a launch that never reached the device.
NO_REAL_LAUNCH = ("TRITON_INTERPRET", "TRITON_COMPILE_ONLY", "TRITON_REGISTER_TENSOR_MSPROF")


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


def time_limit(asked_s: float | None, default_s: float) -> float:
    if asked_s is not None and not 0 < asked_s < LONGEST_LIMIT_S:
        raise InputError(_("The time limit must be a positive number of seconds, under a year."))
    return asked_s or default_s


def run_msprof(
    folder: RunFolder,
    options: Sequence[str],
    script: str,
    *,
    timeout_s: float,
    tick: Callable[[], None],
    variables: Mapping[str, str] | None = None,
    inherit: Sequence[int] = (),
) -> bool:
    """Runs the text `script` under msprof. False if time ran out; judge the rest by the files."""
    program = folder.path / "program.py"
    program.write_text(script, "utf-8")
    environment = {**_environment(), **(variables or {})}
    python = [sys.executable]
    if not is_plain(sys.executable):
        # msprof would split this path, so Python is found by its bare name.
        where, name = os.path.split(sys.executable)
        environment["PATH"] = os.pathsep.join([where, environment.get("PATH", os.defpath)])
        python = [shutil.which("env", path=os.defpath) or "env", name]
    command = [cann.find_msprof(), *options, f"--output={folder.output}", *python, str(program)]
    folder.log.write_text(f"$ {shlex.join(command)}\n", "utf-8")
    status = run_logged(
        command,
        log=folder.log,
        cwd=folder.path,
        timeout_s=timeout_s,
        environment=environment,
        inherit=inherit,
        tick=tick,
    )
    return status is not None


def _environment() -> dict[str, str]:
    environment = {k: value for k, value in os.environ.items() if k not in NO_REAL_LAUNCH}
    # `msprof op` finds msopprof by this name alone, and exits 0 when it cannot.
    environment.setdefault("ASCEND_TOOLKIT_HOME", str(cann.require_home()))
    if "PYTHONPATH" in environment:  # The program starts in another folder.
        entries = environment["PYTHONPATH"].split(os.pathsep)
        environment["PYTHONPATH"] = os.pathsep.join(str(Path(e).absolute()) for e in entries)
    environment["PYTHONUNBUFFERED"] = "1"
    return environment


def timed_out(folder: RunFolder, seconds: float, stage: str) -> SetupError:
    return SetupError(
        _("msprof was stopped after {seconds:g} s. {stage}", seconds=seconds, stage=stage)
        + f"\n{folder.where_log_is()}",
        _("Look for an endless loop, use a smaller input, or allow more time with --timeout."),
        log=folder.log_tail(),
    )


def tool_failure(folder: RunFolder, message: str, fault: str | None = None) -> SetupError:
    """`message`, with the most telling line of the log and the fix for it."""
    log = folder.log_tail()
    known = next((f for f in faults.recognise(log) if f.area != "compile"), None)
    said = known.seen if known else complaint_in(log)
    if "Cannot find msopprof" in log or "cannot open shared object" in log:
        return cann.not_set_up(f"{message}\n{said}\n{folder.where_log_is()}", log)
    return SetupError(
        "\n".join(filter(None, [message, said, folder.where_log_is()])),
        known.fix if known else _("Run `npulab doctor`."),
        fault=known.id if known else fault,
        log=log,
    )


def complaint_in(log: str) -> str:
    """Python's last word if it raised, else msprof's first error or last warning."""
    lines = [line.strip() for line in log.splitlines()]
    raised = [line for line in lines if line.partition(": ")[0].endswith(("Error", "Exception"))]
    errors = [line for line in lines if "[ERROR]" in line]
    warnings = [line for line in lines if "[WARN" in line]
    return next(iter(raised[-1:] + errors[:1] + warnings[-1:]), "")[:400]
