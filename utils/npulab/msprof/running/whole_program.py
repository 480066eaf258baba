"""`msprof` on a whole script: every operator that it runs, torch's included."""

import codecs
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from npulab import faults, msprof
from npulab.errors import InputError, KernelError
from npulab.language import _
from npulab.msprof.running import command, program
from npulab.msprof.running.folders import RunFolder, run_folder
from npulab.results import Location, Trace
from npulab.system.process import Progress

DEFAULT_TIMEOUT_S = 3600
_OPTIONS = ("--task-time=on", "--ai-core=on", "--aic-metrics=PipeUtilization")


def measure(
    script: Path, arguments: Sequence[str], device: int, lock: int, timeout_s: float | None
) -> Trace:
    seconds = command.time_limit(timeout_s, DEFAULT_TIMEOUT_S)
    progress, echo = Progress(), _Echo()

    def tick() -> None:
        echo.more_of(folder.path / program.SCRIPT_OUTPUT)
        progress.at(_stage(folder, script))

    with run_folder() as folder:
        text = program.script_text(
            "run_script",
            folder=str(folder.path),
            script=os.path.abspath(script),
            arguments=list(arguments),
            cwd=os.getcwd(),
            device=device,
            timeout_s=seconds,
        )
        finished = command.run_msprof(
            folder, _OPTIONS, text, timeout_s=seconds, tick=tick, inherit=[lock]
        )
    if not finished:
        raise command.timed_out(folder, seconds, _stage(folder, script))
    _check_script(folder, script)
    return _read(folder, script)


class _Echo:
    """Copies a growing file to stderr."""

    def __init__(self) -> None:
        self._shown = 0
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def more_of(self, path: Path) -> None:
        if path.exists():
            with open(path, "rb") as file:
                file.seek(self._shown)
                sys.stderr.write(self._decoder.decode(file.read()))
                self._shown = file.tell()


def _stage(folder: RunFolder, script: Path) -> str:
    events = [entry["event"] for entry in program.read_journal(folder.path)]
    if not events:
        return _("Starting msprof…")
    if events[-1] == "started":
        return _("Running {script} under msprof…", script=script.name)
    return _("msprof is writing its tables…")


def _check_script(folder: RunFolder, script: Path) -> None:
    journal = program.read_journal(folder.path)
    if not journal:
        raise command.tool_failure(folder, _("msprof ended before the first launch."))
    last = journal[-1]
    if last["event"] == "done":
        return
    log = last.get("log") or folder.log_tail()
    known = next(iter(faults.recognise(log)), None)
    if known and known.area == "environment":
        raise faults.machines_error(known, log)
    if "log" in last:
        said = known.seen if known else log.strip().partition("\n")[0]
        message = _("{script} failed: {said}", script=script.name, said=said)
    else:
        message = _("{script} crashed.", script=script.name)
    raise KernelError(
        "\n".join(filter(None, [message, known.cause if known else "", folder.where_log_is()])),
        known.fix if known else "",
        location=Location(**last["place"]) if last.get("place") else None,
        fault=known.id if known else None,
        log=log,
    )


def _read(folder: RunFolder, script: Path) -> Trace:
    if not any(folder.output.rglob("op_summary*.csv")):
        if any(folder.output.rglob("mindstudio_profiler_output")):
            raise InputError(
                _("{script} ran no operator on the board.", script=script.name)
                + f"\n{folder.where_log_is()}",
                _('Put its tensors on the device, as in device="npu".'),
                fault="prof-rows",
            )
        message = _("{kernel} ran, but msprof collected no data for it.", kernel=script.name)
        raise command.tool_failure(folder, message, "prof-unparsed")
    try:
        return msprof.read(folder.output)
    except InputError as error:
        raise command.tool_failure(folder, error.message) from None
