"""An `msprof` command that a learner typed, run word for word."""

import os
import re
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from npulab.errors import InputError
from npulab.language import _
from npulab.msprof.running import command
from npulab.msprof.running.folders import run_folder
from npulab.msprof.running.whole_program import DEFAULT_TIMEOUT_S
from npulab.system import cann
from npulab.system.process import Progress

_FORM = re.compile(r"msprof( --[\w-]+=[\w,-]+)+ python3 \w[\w-]*\.py", re.ASCII)
_OUTPUT = "--output="


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    script: Path
    output: Path


def parse(typed: str) -> Command:
    words = typed.split()
    outputs = [word.removeprefix(_OUTPUT) for word in words if word.startswith(_OUTPUT)]
    if not _FORM.fullmatch(" ".join(words)) or len(outputs) != 1:
        raise InputError(
            _("npulab cannot run the command `{command}`.", command=typed),
            _("Write it as `msprof --output=prof python3 bench.py`, with names and not paths."),
        )
    return Command(tuple(words), Path(words[-1]), Path(outputs[0]))


def run(typed: Command, lock: int, timeout_s: float | None) -> Path:
    """The run's op_summary, under the command's own output folder."""
    seconds = command.time_limit(timeout_s, DEFAULT_TIMEOUT_S)
    stage = _("Running {script} under msprof…", script=typed.script)
    progress = Progress()
    # msprof refuses many a learner's folder, for its name or its permissions.
    with run_folder() as folder:
        shutil.copy(typed.script, folder.path)
        # `python3` has to be this Python, which has the learner's packages.
        path = [os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)]
        finished = command.run_words(
            folder,
            [cann.find_msprof(), *typed.words[1:]],
            timeout_s=seconds,
            tick=lambda: progress.at(stage),
            variables={"PATH": os.pathsep.join(path)},
            inherit=[lock],
        )
    if not finished:
        raise command.timed_out(folder, seconds, stage)
    made = folder.path / typed.output
    table = next(made.rglob("op_summary*.csv"), None)
    # msprof writes its tables, and exits 0, after a script that failed half-way too.
    if "Traceback (most recent call last)" in folder.log_tail():
        raise command.tool_failure(folder, _("{script} crashed.", script=typed.script))
    if table is None:
        message = _("{kernel} ran, but msprof collected no data for it.", kernel=typed.script)
        raise command.tool_failure(folder, message, "prof-unparsed")
    shutil.copytree(made, typed.output, dirs_exist_ok=True)
    return typed.output / table.relative_to(made)
