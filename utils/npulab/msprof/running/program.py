"""The program that msprof starts. It notes what it does in a journal, because msprof's exit
status says nothing about it."""

import json
import os
import runpy
import signal
import sys
import traceback
from pathlib import Path
from typing import Any

from npulab.launching.launch import Launch
from npulab.launching.learner import raised_at
from npulab.storage import plain

JOURNAL = "journal.jsonl"
SCRIPT_OUTPUT = "script-output.txt"
# If npulab itself is killed, this program still ends, and so frees the device's lock.
_OVERTIME_S = 60


def script_text(function: str, **arguments: object) -> str:
    """A script that calls one function of this module. Paths and the learner's arguments travel
    inside it, because msprof would split them at spaces."""
    keywords = "".join(f"    {name}={value!a},\n" for name, value in arguments.items())
    return (
        "import sys\n\n"
        f"sys.path.append({str(Path(__file__).parents[3])!a})\n"
        f"from {__name__} import {function}\n\n"
        f"{function}(\n{keywords})\n"
    )


def read_journal(folder: Path) -> list[dict[str, Any]]:
    path = folder / JOURNAL
    whole_lines = path.read_text("utf-8").split("\n")[:-1] if path.exists() else []
    return [json.loads(line) for line in whole_lines]


def _note(folder: str, event: str, **details: object) -> None:
    with open(Path(folder) / JOURNAL, "a", encoding="utf-8") as journal:
        journal.write(json.dumps({"event": event, **details}) + "\n")


def _open_device(device: int, timeout_s: float) -> Any:
    signal.alarm(int(timeout_s) + _OVERTIME_S)
    import torch
    import torch_npu  # noqa: F401

    torch.npu.set_device(device)
    return torch.npu


def replay(folder: str, files: list[str], device: int, timeout_s: float) -> None:
    """Makes each saved launch once; msprof does the warming up and the repeating."""
    npu = _open_device(device, timeout_s)
    from triton.errors import TritonError

    for number, file in enumerate(files):
        _note(folder, "started", launch=number)
        try:
            _launch(Launch.load(Path(file)), device)
            npu.synchronize()
        except TritonError as error:
            _note(folder, "refused", launch=number, log=describe(error))
        except Exception as error:
            # After a fault on the device, nothing more from this process can be trusted.
            _note(folder, "failed", launch=number, log=describe(error))
            traceback.print_exc()
            return
        else:
            _note(folder, "done", launch=number)


def _launch(launch: Launch, device: int) -> None:
    launch.copied_to(f"npu:{device}").bind()()


def describe(error: BaseException) -> str:
    """An exception with its causes, and the output of any tool that they hold."""
    text = f"{type(error).__name__}: {error}"
    output = getattr(error, "stderr", None)
    if output:
        text += "\n" + (output.decode(errors="replace") if isinstance(output, bytes) else output)
    return f"{text}\n{describe(error.__cause__)}" if error.__cause__ else text


def run_script(
    folder: str, script: str, arguments: list[str], cwd: str, device: int, timeout_s: float
) -> None:
    """Runs a learner's script as `python script arguments` would."""
    npu = _open_device(device, timeout_s)
    os.chdir(cwd)
    sys.argv = [script, *arguments]
    sys.path[0] = os.path.dirname(os.path.realpath(script))
    _note(folder, "started")
    # The script's output goes to a file of its own, which is shown; msprof's is only kept.
    with open(Path(folder) / SCRIPT_OUTPUT, "ab") as output:
        os.dup2(output.fileno(), 1)
        os.dup2(output.fileno(), 2)
    try:
        try:
            runpy.run_path(script, run_name="__main__")
        except SystemExit as stop:
            if stop.code:
                raise
        npu.synchronize()
    except (Exception, SystemExit) as error:
        _note(folder, "failed", log=describe(error), place=plain(raised_at(error)))
    else:
        _note(folder, "done")
