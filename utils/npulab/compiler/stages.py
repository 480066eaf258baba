"""The front end and the back end, cached. A failure is the kernel's only if the tools work."""

import functools
import hashlib
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from npulab.chips import Chip
from npulab.compiler import diagnostics, memory, toolchain, worker
from npulab.errors import SetupError
from npulab.launching import kernel_source
from npulab.system import cache

# A kernel that every sound install compiles.
_CONTROL = {
    "functions": [
        {
            "name": "control",
            "text": "def control(x):\n    tl.store(x + tl.arange(0, 8), 1.0)\n",
            "file": "",
            "first_line": 1,
            "names": {"tl": {"import": ["triton.language", ""]}},
        }
    ],
    "signature": [["x", "*fp32"]],
    "constants": {},
    "divisible_by_16": [],
    "options": {},
}


def front_end(program: dict[str, Any], chip: Chip) -> dict[str, Any]:
    request = _request(program, chip)
    return _remembered(request, lambda: worker.lower(request), chip)


def back_end(front: dict[str, Any], chip: Chip, printing: list[str]) -> dict[str, Any]:
    linalg, flags = front["linalg"], toolchain.flags(front["options"], chip.name) + printing
    return _remembered([linalg, flags], lambda: toolchain.run(linalg, flags), chip)


def _request(program: dict[str, Any], chip: Chip) -> dict[str, Any]:
    environment = {name: os.environ.get(name, "0") for name in worker.FRONT_END_VARIABLES}
    return {"program": program, "chip": chip.name, "environment": environment}


@functools.cache
def _tools() -> list[str]:
    """The compilers, and the code of ours that stands between a launch and them."""
    here = Path(__file__).parent
    ours = (here / "frontend.py", here / "toolchain.py", Path(kernel_source.__file__))
    found = toolchain.find()
    code = hashlib.sha256(b"".join(path.read_bytes() for path in ours)).hexdigest()
    return [found.version, str(found.compiler.stat().st_size), found.triton_version, code]


def _remembered(inputs: Any, make: Callable[[], dict[str, Any]], chip: Chip) -> dict[str, Any]:
    entry = cache.entry("compiler", [_tools(), inputs])
    if saved := cache.recall(entry):
        return dict(saved)
    result = make()
    if (log := _failure(result)) is not None and not memory.OVERFLOW.search(log):
        try:
            diagnostics.refuse_machine_trouble(log)
            _require_working_tools(chip)
        except SetupError:
            worker.stop_all()  # They have imported what is broken, and would outlast its repair.
            raise
    # A crash may not happen again.
    if log is None or not result.get("crashed"):
        cache.remember(entry, result)
    return result


def _failure(result: dict[str, Any]) -> str | None:
    if "failure" in result:
        return str(result["failure"]["text"])
    return None if "linalg" in result or "program" in result else str(result["log"])


def _require_working_tools(chip: Chip) -> None:
    result = worker.lower(_request(_CONTROL, chip))
    if "linalg" in result:
        result = toolchain.run(result["linalg"], toolchain.flags(result["options"], chip.name))
    if (log := _failure(result)) is not None:
        raise toolchain.broken(log)
