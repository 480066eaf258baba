"""Compiler output on disk. Entries are written whole, so a kill or a second writer does no harm."""

from __future__ import annotations

import contextlib
import functools
import gzip
import hashlib
import json
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from npulab import kernel_source
from npulab.compiler import toolchain
from npulab.storage import cache_folder, write_atomically


@functools.cache
def _tools() -> list[str]:
    """The compilers, and the code of ours that stands between a launch and them."""
    here = Path(__file__).parent
    ours = (here / "frontend.py", here / "toolchain.py", Path(kernel_source.__file__))
    found = toolchain.find()
    code = hashlib.sha256(b"".join(path.read_bytes() for path in ours)).hexdigest()
    return [found.version, str(found.compiler.stat().st_size), found.triton_version, code]


def remembered(inputs: Any, make: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    key = hashlib.sha256(json.dumps([_tools(), inputs], sort_keys=True).encode()).hexdigest()
    path = cache_folder("compiler") / f"{key}.json.gz"
    with contextlib.suppress(OSError, ValueError, EOFError, zlib.error):
        return dict(json.loads(gzip.decompress(path.read_bytes())))
    result = make()
    # A process that was killed says nothing about the kernel. A read-only cache only costs time.
    if not result.get("killed"):
        with contextlib.suppress(OSError):
            write_atomically(path, gzip.compress(json.dumps(result).encode(), compresslevel=1))
    return result
