"""Long-lived processes of the engine: importing Triton takes longer than most jobs."""

import atexit
import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from npulab import engine
from npulab.bootstrap import engine as installed

# npulab is loaded by its path, since the folder around it may hold the host's other packages.
_START = """
import importlib.util, sys
sys.path += sys.argv[2:]
spec = importlib.util.spec_from_file_location("npulab", sys.argv[1])
sys.modules["npulab"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules["npulab"])
from npulab.engine.serving import serve
serve()
"""


@dataclass
class Answer:
    # All that the job yielded, merged.
    parts: dict[str, Any] = field(default_factory=dict)
    log: str = ""
    # Set if the process ended before the job did.
    status: int | None = None
    timed_out: bool = False


class _Worker:
    def __init__(self) -> None:
        start = ["-c", _START, str(Path(__file__).parents[1] / "__init__.py")]
        if engine.is_host():
            command = [sys.executable, *start]
        else:
            command = [engine.python(), "-I", "-S", *start, str(installed.packages())]
        paths = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        environment = os.environ | {
            "TRITON_DISABLE_LINE_INFO": "0",
            "TRITON_INTERPRET": "0",
            "OPENBLAS_NUM_THREADS": "1",
            "PYTHONPATH": os.pathsep.join(map(os.path.abspath, paths)),
        }
        self.owner = os.getpid()
        self.log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (lives as long as the worker)
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env=environment,
            # A learner's triton.py or json.py must not shadow anything.
            cwd="/",
            start_new_session=True,
        )

    def ask(self, request: tuple[Any, ...], timeout_s: float | None) -> Answer:
        assert self.process.stdin and self.process.stdout
        self.log.truncate(0)
        answer = Answer()

        def give_up() -> None:
            answer.timed_out = True
            self.process.kill()

        timer = threading.Timer(timeout_s or threading.TIMEOUT_MAX, give_up)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump(request, self.process.stdin, protocol=5)
            self.process.stdin.flush()
            while (part := pickle.load(self.process.stdout)) is not None:
                answer.parts |= part
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            answer.status = self.process.wait()
        finally:
            timer.cancel()
        self.log.seek(0)
        answer.log = self.log.read().decode(errors="replace")
        return answer

    def usable(self) -> bool:
        return self.owner == os.getpid() and self.process.poll() is None

    def stop(self) -> None:
        if self.owner == os.getpid():
            self.process.kill()
            self.process.communicate()
            self.log.close()


_idle: list[_Worker] = []


def _take() -> _Worker:
    with contextlib.suppress(IndexError):
        while not (worker := _idle.pop()).usable():
            pass
        return worker
    return _Worker()


def ask(
    job: str, *arguments: Any, variables: dict[str, str], timeout_s: float | None = None
) -> Answer:
    """Runs `job`, a generator of dicts named as "module:function", in a worker that is idle.

    An error of npulab's that it raises is raised here.
    """
    worker = _take()
    try:
        answer = worker.ask((job, arguments, variables), timeout_s)
    except BaseException:
        worker.stop()
        raise
    _idle.append(worker)
    if "raised" in answer.parts:
        raise answer.parts["raised"]
    return answer


@atexit.register
def stop_all() -> None:
    while _idle:
        if (worker := _idle.pop()).usable():
            worker.stop()
