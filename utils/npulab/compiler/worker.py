"""Long-lived processes that run the front end: importing Triton takes longer than compiling."""

import atexit
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path
from typing import Any

from npulab.compiler.toolchain import TIME_LIMIT_S, crashed, took_too_long
from npulab.errors import SetupError

# These change the code that the front end emits, so they travel with each request.
FRONT_END_VARIABLES = ("TRITON_ALLOW_NON_CONSTEXPR_GLOBALS",)


class _Worker:
    def __init__(self) -> None:
        environment = os.environ | {
            "TRITON_DISABLE_LINE_INFO": "0",
            "TRITON_INTERPRET": "0",
            # With the package first, a learner's triton.py or json.py cannot shadow anything.
            "PYTHONPATH": os.pathsep.join([str(Path(__file__).parents[2]), *_library_paths()]),
        }
        self.owner = os.getpid()
        self.log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 (lives as long as the worker)
        self.process = subprocess.Popen(
            [sys.executable, "-c", f"import {__name__} as worker; worker.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env=environment,
            cwd="/",
            start_new_session=True,
        )

    def ask(self, request: dict[str, Any]) -> dict[str, Any]:
        assert self.process.stdin and self.process.stdout
        self.log.truncate(0)
        with contextlib.suppress(BrokenPipeError):  # Its log says why it has ended.
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
        started = time.monotonic()
        timer = threading.Timer(TIME_LIMIT_S, self.process.kill)
        timer.daemon = True
        timer.start()
        answer: dict[str, Any] = {}
        # An empty line ends the answer; no line at all means that the worker has died.
        try:
            while len(line := self.process.stdout.readline()) > 1 and line.endswith(b"\n"):
                answer |= json.loads(line)
        finally:
            timer.cancel()
        self.log.seek(0)
        printed = self.log.read().decode(errors="replace")
        if line != b"\n":
            status = self.process.wait()
            if time.monotonic() - started >= TIME_LIMIT_S:
                raise took_too_long()
            return answer | {"failure": {"text": printed}, "crashed": crashed(status)}
        if "ours" in answer:
            raise SetupError(*answer["ours"])
        # MLIR's verifier prints its reason itself, and Python only learns that a pass failed.
        if "failure" in answer and "error:" in printed:
            answer["failure"]["text"] = f"{printed}\n{answer['failure']['text']}"
        return answer

    def usable(self) -> bool:
        return self.owner == os.getpid() and self.process.poll() is None

    def stop(self) -> None:
        if self.owner == os.getpid():
            self.process.kill()
            self.process.communicate()
            self.log.close()


_idle: list[_Worker] = []


def _library_paths() -> list[str]:
    paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return [os.path.abspath(path) for path in paths if path]


def _take() -> _Worker:
    try:
        while not (worker := _idle.pop()).usable():
            pass
    except IndexError:
        return _Worker()
    return worker


def lower(request: dict[str, Any]) -> dict[str, Any]:
    """Runs `frontend.lower` in an idle worker, or in a new one if all are busy."""
    worker = _take()
    try:
        answer = worker.ask(request)
    except BaseException:
        worker.stop()
        raise
    _idle.append(worker)
    return answer


@atexit.register
def stop_all() -> None:
    while _idle:
        if (worker := _idle.pop()).usable():
            worker.stop()


def serve() -> None:
    from npulab.compiler import frontend

    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # tl.static_print must not write into the answers.
    for line in sys.stdin:
        request = json.loads(line)
        os.environ.update(request["environment"])
        for stage in frontend.lower(request["program"], request["chip"]):
            print(json.dumps(stage), file=answers, flush=True)
        sys.stdout.flush()
        print(file=answers, flush=True)
