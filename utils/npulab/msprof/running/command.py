"""One run of msprof, in any mode: its command line, its environment and what became of it."""

import os
import shlex
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from npulab import faults
from npulab.errors import InputError, SetupError
from npulab.language import _
from npulab.msprof.running.folders import RunFolder, is_plain
from npulab.system import cann
from npulab.system.process import complaint_in, run_logged

LONGEST_LIMIT_S = 365 * 24 * 3600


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
    variables = dict(variables or {})
    python = [sys.executable]
    if not is_plain(sys.executable):
        # msprof would split this path, so Python is found by its bare name.
        where, name = os.path.split(sys.executable)
        variables["PATH"] = os.pathsep.join([where, os.environ.get("PATH", os.defpath)])
        python = [shutil.which("env", path=os.defpath) or "env", name]
    command = [cann.find_msprof(), *options, f"--output={folder.output}", *python, str(program)]
    return run_words(
        folder, command, timeout_s=timeout_s, tick=tick, variables=variables, inherit=inherit
    )


def run_words(
    folder: RunFolder,
    command: Sequence[str],
    *,
    timeout_s: float,
    tick: Callable[[], None],
    variables: Mapping[str, str],
    inherit: Sequence[int],
) -> bool:
    folder.log.write_text(f"$ {shlex.join(command)}\n", "utf-8")
    status = run_logged(
        command,
        log=folder.log,
        cwd=folder.path,
        timeout_s=timeout_s,
        environment={**_environment(), **variables},
        inherit=inherit,
        tick=tick,
    )
    return status is not None


def _environment() -> dict[str, str]:
    environment = {k: value for k, value in os.environ.items() if k not in cann.NO_REAL_LAUNCH}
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
