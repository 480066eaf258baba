"""Which releases fit together, from data/versions.json. In each list the first is installed."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass
from pathlib import Path

from npulab.bootstrap.machine import numbers

_TABLE = json.loads((Path(__file__).parents[1] / "data" / "versions.json").read_text("utf-8"))


@dataclass(frozen=True)
class Stack:
    cann: list[str]
    triton_ascend: list[str]
    python: list[str]
    torch_npu: list[str]
    sources: list[str]
    # The release of ascendnpu-ir that came out with this CANN.
    compiler: str | None = None
    on_pypi: bool = False

    @property
    def series(self) -> str:
        return "{}.{}".format(*numbers(self.cann[0]))

    @property
    def index_options(self) -> tuple[str, ...]:
        """For pip to find this triton-ascend."""
        index = os.environ.get("NPULAB_ASCEND_INDEX") or _TABLE["vendor_index"]
        return () if self.on_pypi else ("--extra-index-url", index)


STACKS = [Stack(**row) for row in _TABLE["stacks"]]


def for_cann(version: str | None) -> Stack | None:
    """8.5.2 and 8.5.0.alpha001 take the releases of their series."""
    return next((s for s in STACKS if numbers(s.series) == numbers(version or "")), None)


def nearest(version: str) -> Stack:
    """The latest that is no newer than this CANN: what is worth a try where none is known."""
    earlier = [stack for stack in STACKS if numbers(stack.series) <= numbers(version)]
    return earlier[-1] if earlier else STACKS[0] if numbers(version) else RECOMMENDED


def torch_of(torch_npu: str) -> str:
    return ".".join(torch_npu.split(".")[:3])


RECOMMENDED = next(stack for stack in STACKS if _TABLE["recommended"] in stack.cann)
# What `--cann` takes, and the compiler that each means.
COMPILERS = {stack.series: stack.compiler for stack in STACKS if stack.compiler}
