"""Results that can be made again. A cache that cannot be read or written only costs time."""

import contextlib
import functools
import gzip
import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from npulab.system.files import write_atomically

# For each cache. Past it, the entries that were used longest ago go.
LIMIT_BYTES = 256 * 2**20
# Looking at a full folder takes a second. So all processes keep a tally of what they have added
# since the last look, as the length of a file: one byte for this many.
_TALLY_UNIT = 256


def cache_folder(name: str) -> Path:
    return _folder(name, *map(os.environ.get, ("NPULAB_CACHE", "XDG_CACHE_HOME", "HOME")))


@functools.lru_cache(maxsize=64)
def _folder(name: str, ours: str | None, caches: str | None, _home: str | None) -> Path:
    """Each launch asks several times, and paths are slow to make."""
    return Path(ours or Path(caches or Path.home() / ".cache") / "npulab") / name


def entry(cache: str, key: object) -> Path:
    digest = hashlib.sha256(json.dumps(key, sort_keys=True, default=repr).encode()).hexdigest()
    return cache_folder(cache) / f"{digest}.json.gz"


def code_digest(files: Iterable[Path]) -> str:
    """For a key, so that an entry goes when the code that made it changes."""
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def recall(path: Path) -> Any:
    """None if the entry is missing or damaged."""
    value = None
    with contextlib.suppress(OSError, ValueError, EOFError, zlib.error):
        value = json.loads(gzip.decompress(path.read_bytes()))
        os.utime(path)
    return value


def remember(path: Path, value: object) -> None:
    data = gzip.compress(json.dumps(value).encode(), compresslevel=1)
    with contextlib.suppress(OSError):
        write_atomically(path, data)
        with open(path.parent.with_name(f".{path.parent.name}.added"), "ab") as tally:
            tally.write(bytes(len(data) // _TALLY_UNIT + 1))
            if tally.tell() * _TALLY_UNIT > LIMIT_BYTES // 16:
                tally.truncate(0)
                trim(path.parent, LIMIT_BYTES - LIMIT_BYTES // 16)


def trim(folder: Path, room: int) -> None:
    """Keeps the latest files or folders that fit in `room`, and the very latest in any case."""
    entries = (path for path in folder.iterdir() if not path.name.startswith("."))
    for number, path in enumerate(sorted(entries, key=os.path.getmtime, reverse=True)):
        files = path.rglob("*") if path.is_dir() else [path]
        room -= sum(file.lstat().st_size for file in files if not file.is_dir())
        if number and room < 0:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
