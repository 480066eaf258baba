"""Where a profiler works, and where its log and tables are kept afterwards."""

import contextlib
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from npulab.errors import SetupError
from npulab.language import _
from npulab.system import cache
from npulab.system.text import decode

# msprof splits its arguments at spaces, refuses quotes and the like, and limits a path's length.
_PLAIN_PATH = re.compile(r"[A-Za-z0-9_./+-]{1,100}")


def is_plain(path: str) -> bool:
    return _PLAIN_PATH.fullmatch(path) is not None


@dataclass
class RunFolder:
    """`path` changes once, when the run ends and the folder is moved to where it is kept."""

    path: Path

    @property
    def inputs(self) -> Path:
        return self.path / "inputs"

    @property
    def output(self) -> Path:
        return self.path / "output"

    @property
    def log(self) -> Path:
        return self.path / "log.txt"

    def log_tail(self, most: int = 200_000) -> str:
        with open(self.log, "rb") as file:
            file.seek(max(0, self.log.stat().st_size - most))
            return decode(file.read())

    def where_log_is(self) -> str:
        return _("The log is kept in {path}.", path=self.log)


@contextlib.contextmanager
def run_folder() -> Iterator[RunFolder]:
    """A fresh private folder whose path msprof accepts, wherever the learner's files are."""
    folder = RunFolder(_make_private())
    try:
        folder.inputs.mkdir(mode=0o700)
        folder.output.mkdir(mode=0o700)
        folder.log.touch()
        try:
            yield folder
        finally:
            _keep(folder)
    except KeyboardInterrupt:
        print(folder.where_log_is(), file=sys.stderr)
        raise


def _make_private() -> Path:
    for place in (tempfile.gettempdir(), "/tmp", "/var/tmp"):
        real = os.path.realpath(place)
        if is_plain(real):
            with contextlib.suppress(OSError):
                return Path(tempfile.mkdtemp(prefix="npulab-", dir=real))
    raise SetupError(
        _("There is no temporary folder that the profiler can use."),
        _("Set TMPDIR to a writable folder whose path has only ASCII letters and digits."),
        fault="prof-permission",
    )


def _keep(folder: RunFolder) -> None:
    """Drops the tensors and raw dumps, which are large. If it cannot move, it stays."""
    # A kernel may itself be called "dump"; then its launches' folders are inside.
    dumps = [path for path in folder.output.rglob("dump") if not any(path.glob("*/dump"))]
    for bulky in (folder.inputs, *dumps):
        shutil.rmtree(bulky, ignore_errors=True)
    with contextlib.suppress(OSError):
        runs = cache.cache_folder("runs").absolute()
        runs.mkdir(parents=True, exist_ok=True)
        kept = runs / f"{time.strftime('%Y%m%d-%H%M%S')}-{folder.path.name}"
        folder.path = Path(shutil.move(folder.path, kept))
        cache.trim(runs, cache.LIMIT_BYTES)
