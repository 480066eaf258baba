"""Fresh Jupyter kernels, forked from one process that has imported torch and the like.

Those imports cost seconds, and the site has dozens of pages in two languages.
"""

import asyncio
import contextlib
import importlib
import json
import os
import signal
import sys
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil
from jupyter_client.asynchronous.client import AsyncKernelClient
from jupyter_client.connect import write_connection_file

from npulab.errors import SetupError
from npulab.language import _

START_LIMIT_S = 300


class _Client(AsyncKernelClient):
    process: psutil.Process

    async def is_alive(self) -> bool:
        return self.process.is_running() and self.process.status() != psutil.STATUS_ZOMBIE


@dataclass
class Nursery:
    """Our end of the process that forks: a request is a line of JSON, its answer a process id."""

    process: asyncio.subprocess.Process
    turn: asyncio.Lock

    async def _fork(self, **request: Any) -> int:
        assert self.process.stdin and self.process.stdout
        async with self.turn:
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            answer = await self.process.stdout.readline()
        if not answer:
            raise SetupError(_("A Jupyter kernel could not start."), _("Run `npulab doctor`."))
        return int(answer)

    @contextlib.asynccontextmanager
    async def kernel(self, folder: Path, variables: dict[str, str]) -> AsyncIterator[_Client]:
        """A kernel that works in `folder`, and keeps its own files beside that."""
        private = folder.parent
        file = str(private / "kernel.json")
        key = os.urandom(16).hex().encode()
        write_connection_file(file, transport="ipc", ip=str(private / "socket"), key=key)
        variables = variables | {"IPYTHONDIR": str(private / "ipython")}
        client = _Client(connection_file=file)
        client.load_connection_file()
        pid = await self._fork(file=file, folder=str(folder), variables=variables)
        try:
            client.process = psutil.Process(pid)
            client.start_channels(stdin=False, hb=False, control=False)
            client.allow_stdin = False
            await client.wait_for_ready(timeout=START_LIMIT_S)
            yield client
        finally:
            client.stop_channels()
            with contextlib.suppress(ProcessLookupError):
                os.killpg(pid, signal.SIGKILL)


@contextlib.asynccontextmanager
async def nursery(modules: list[str]) -> AsyncIterator[Nursery]:
    """Its kernels find `modules` imported already."""
    # ipykernel would choose this back end, but only after matplotlib has been imported here.
    inline = {"MPLBACKEND": "module://matplotlib_inline.backend_inline"}
    variables = {"OMP_NUM_THREADS": "1", **os.environ, **inline}
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", __name__, *modules),
        stdin=pipe,
        stdout=pipe,
        env=variables,
        cwd="/",
        start_new_session=True,
    )
    try:
        yield Nursery(process, asyncio.Lock())
    finally:
        with contextlib.suppress(ProcessLookupError):
            process.kill()
        await process.wait()


def _serve(modules: list[str]) -> dict[str, Any]:
    """Returns only in a forked child, with the request that it is for."""
    answers = os.dup(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    for module in ("ipykernel.kernelapp", *modules):
        # The cell that imports it will show what is wrong.
        with contextlib.suppress(Exception):
            importlib.import_module(module)
    # Children are never waited for, so their ids cannot be reused while the build may signal them.
    for line in sys.stdin:
        pid = os.fork()
        if pid == 0:
            os.close(answers)
            return dict(json.loads(line))
        os.setpgid(pid, pid)
        os.write(answers, b"%d\n" % pid)
    sys.exit()


def _become_kernel(file: str, folder: str, variables: dict[str, str]) -> None:
    from ipykernel.kernelapp import IPKernelApp

    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.chdir(folder)
    os.environ.update(variables)
    del sys.path[0]
    sys.argv = ["ipykernel"]
    # With a parent to watch, the kernel ends when a build is killed.
    IPKernelApp.launch_instance(["-f", file], parent_handle=os.getppid())


if __name__ == "__main__":
    _become_kernel(**_serve(sys.argv[1:]))
