"""The front end and the back end, cached. A failure is the kernel's only if the tools work."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from npulab import language
from npulab.bootstrap.engine import TRITON_ASCEND
from npulab.chips import DEFAULT_CHIP, Chip
from npulab.compiler import clock, diagnostics, memory, toolchain
from npulab.compiler.toolchain import Toolchain
from npulab.engine import worker
from npulab.errors import SetupError
from npulab.launching import kernel_source, later_releases
from npulab.system import cache

# These change the code that the front end emits, so they travel with each request.
_FRONT_END_VARIABLES = ("TRITON_ALLOW_NON_CONSTEXPR_GLOBALS",)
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
    key = [TRITON_ASCEND, program, chip.name, variables()]
    return _remembered(key, lambda: _lower(program, chip.name), None)


def back_end(
    front: dict[str, Any], chip: Chip, tools: Toolchain, printing: list[str]
) -> dict[str, Any]:
    linalg, flags = front["linalg"], toolchain.flags(tools, front["options"], chip.name)
    key = [tools.version, tools.compiler.stat().st_size, linalg, flags, printing]
    return _remembered(key, lambda: toolchain.run(tools, linalg, flags, printing), tools)


def require_working_tools(tools: Toolchain | None) -> None:
    """The front end, and the compiler if one is given."""
    result = _lower(_CONTROL, DEFAULT_CHIP)
    if tools and "linalg" in result:
        flags = toolchain.flags(tools, result["options"], DEFAULT_CHIP)
        result = toolchain.run(tools, result["linalg"], flags, [])
    if (log := _failure(result)) is not None:
        raise toolchain.broken(log)


def variables() -> dict[str, str]:
    return {name: os.environ.get(name, "0") for name in _FRONT_END_VARIABLES}


def _lower(program: dict[str, Any], chip_name: str) -> dict[str, Any]:
    answer = worker.ask(
        "npulab.compiler.frontend:lower",
        program,
        chip_name,
        variables={**variables(), language.VARIABLE: language.current()},
        timeout_s=clock.seconds_for_a_step(),
    )
    if answer.timed_out:
        raise clock.took_too_long()
    if answer.status is not None:
        ended = {"failure": {"text": answer.log}, "crashed": toolchain.crashed(answer.status)}
        return answer.parts | ended
    # MLIR's verifier prints its reason itself, and Python only learns that a pass failed.
    if (failure := answer.parts.get("failure")) and "error:" in answer.log:
        failure["text"] = f"{answer.log}\n{failure['text']}"
    return answer.parts


@functools.cache
def _our_code() -> str:
    """That which stands between a launch and the compilers."""
    here = Path(__file__).parent
    ours = [here / "frontend.py", here / "spelling.py", here / "toolchain.py"]
    ours += [Path(str(module.__file__)) for module in (kernel_source, later_releases)]
    return cache.code_digest(ours)


def _remembered(
    key: Any, make: Callable[[], dict[str, Any]], tools: Toolchain | None
) -> dict[str, Any]:
    entry = cache.entry("compiler", [_our_code(), key])
    if saved := cache.recall(entry):
        return dict(saved)
    try:
        result = make()
        if (log := _failure(result)) is not None and not memory.OVERFLOW.search(log):
            diagnostics.refuse_machine_trouble(log, "place" in result.get("failure", {}))
            require_working_tools(tools)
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
