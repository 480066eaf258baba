"""Tries a kernel with a known answer in a process of its own, which may crash or hang."""

import json
import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from npulab import faults
from npulab.doctor.check import Check
from npulab.language import _
from npulab.system.process import complaint_in, run_logged

# A board's first launch builds Triton's launcher, and msprof may have to queue.
TIMEOUT_S = 900


def checks(target: str) -> Iterator[Check]:
    print(_("Trying a kernel on the target {target}…", target=target), file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory(prefix="npulab-doctor-") as name:
        folder = Path(name)
        answers, log = folder / "checks.jsonl", folder / "log.txt"
        answers.touch()
        command = [sys.executable, "-m", "npulab.doctor.known_answer", target, str(answers)]
        # Otherwise `import torch` loads torch_npu, even for a target that has no use for it.
        environment = {**os.environ, "TORCH_DEVICE_BACKEND_AUTOLOAD": "0"}
        status = run_logged(
            command, log=log, cwd=folder, timeout_s=TIMEOUT_S, environment=environment
        )
        found = [Check(**json.loads(line)) for line in answers.read_text("utf-8").splitlines()]
        output = log.read_text("utf-8", errors="replace")
    yield from found
    if status != 0:
        yield _broken(("kernel", "timing", "estimate")[min(len(found), 2)], status, output)


def _broken(name: str, status: int | None, log: str) -> Check:
    if status is None:
        message = _("The trial kernel did not finish in {seconds} s.", seconds=TIMEOUT_S)
        return Check(name, "failure", message, _("See whether `npu-smi info` shows a busy board."))
    if known := next(iter(faults.recognise(log)), None):
        return Check(name, "failure", f"{known.seen}\n{known.cause}", known.fix, known.id)
    message = _("The trial kernel crashed with status {status}.", status=status)
    fix = _("Make a fresh environment, and install npulab into it again.")
    return Check(name, "failure", f"{message} {complaint_in(log)}".strip(), fix)
