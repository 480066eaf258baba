"""Results that can be made again. A cache that cannot be read or written only costs time."""

import contextlib
import gzip
import hashlib
import json
import os
import shutil
import zlib
from pathlib import Path
from typing import Any

from npulab.system.files import write_atomically

# For each cache. Past it, the entries that were used longest ago go.
LIMIT_BYTES = 256 * 2**20
# What this process may still add to each folder before it looks at the size again.
_allowance: dict[Path, int] = {}


def cache_folder(name: str) -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(os.environ.get("NPULAB_CACHE") or Path(home) / "npulab") / name


def entry(cache: str, key: object) -> Path:
    digest = hashlib.sha256(json.dumps(key, sort_keys=True, default=repr).encode()).hexdigest()
    return cache_folder(cache) / f"{digest}.json.gz"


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
        _allowance[path.parent] = _allowance.get(path.parent, 0) - len(data)
        if _allowance[path.parent] < 0:
            _allowance[path.parent] = LIMIT_BYTES // 16
            trim(path.parent, LIMIT_BYTES - LIMIT_BYTES // 16)


def trim(folder: Path, room: int) -> None:
    """Keeps the latest files or folders that fit in `room`, and the very latest in any case."""
    entries = (path for path in folder.iterdir() if not path.name.startswith("."))
    for number, path in enumerate(sorted(entries, key=os.path.getmtime, reverse=True)):
        files = path.rglob("*") if path.is_dir() else [path]
        room -= sum(file.lstat().st_size for file in files if not file.is_dir())
        if number and room < 0:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
