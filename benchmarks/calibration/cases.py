"""Each published timing as a launch of one of our kernels, on the chip that it was taken on."""

from __future__ import annotations

import dataclasses
import json
import math
from pathlib import Path
from typing import Any

import kernels
import torch
import triton.language as tl

from npulab import compiler
from npulab.chips import Chip, find_chip
from npulab.launching import capture
from npulab.model.workload import Workload, trace_launch

# The boards that a source does not name are inferred from its core count, clock and bandwidth.
_CHIPS = {
    "akg": find_chip("910B4"),
    "kw": find_chip("910B2C"),
    "vt": find_chip("910B3"),
    "ta-cmp": dataclasses.replace(find_chip("910B3"), clock_mhz=800),
    "ta-layernorm": dataclasses.replace(find_chip("910B2"), clock_mhz=800),
    "sgl": dataclasses.replace(find_chip("910B3"), clock_mhz=1650),
}
_PIPES = {"vec": "vector", "scalar": "scalar", "mte2": "mte2", "mte3": "mte3"}
_NEUTRAL = {"max": -math.inf, "min": math.inf, "sum": 0.0, "product": 1.0}


@dataclasses.dataclass(frozen=True)
class Case:
    id: str
    source: str
    pair: str | None
    chip: Chip
    workload: Workload
    tensor_bytes: int
    published_us: float
    # As msprof gives them: the mean over blocks, times the number of waves.
    published_pipes_us: dict[str, float]


def _tensors(row: dict[str, Any]) -> list[Any]:
    """One for each name in the row's shapes, never filled."""
    dtypes = {n: d for names, d in row["dtypes"].items() for n in names.split(", ")}
    return [
        torch.empty(shape, dtype=getattr(torch, dtypes.get(name) or dtypes["all"]))
        for names, shape in row["shapes"].items()
        for name in names.replace("two outputs", "first, second").split(", ")
    ]


def _call(row: dict[str, Any]) -> tuple[Any, list[Any], dict[str, Any]]:
    """The kernel, its arguments, and its keywords beyond the row's own."""
    name, tensors = row["id"], _tensors(row)
    x = tensors[0]
    width = x.shape[-1]
    matrix = [x.numel() // width, width, width]
    for start, (kernel, how) in {
        "akg-amax": (kernels.reduce_rows, "max"),
        "akg-amin-003": (kernels.reduce_rows, "min"),
        "akg-sum": (kernels.reduce_rows, "sum"),
        "akg-mean": (kernels.reduce_columns, "sum"),
        "akg-prod": (kernels.reduce_columns, "product"),
    }.items():
        if name.startswith(start):
            return kernel, [*tensors, *matrix], {"HOW": how, "NEUTRAL": _NEUTRAL[how]}

    out, last = torch.empty_like(x), tensors[-1]
    elu = [*tensors, width, 1.0, 1.0, 1.0], {"enable_fp_fusion": False}
    # The compiler of these timings compared any integers on the scalar unit. Today's does so for
    # int64 only, so that is how the same program is had.
    compare = {"COMPARE_AS": tl.float32 if name == "ta-cmp-float" else tl.int64}
    calls = {
        "akg-amin-005": (kernels.atomic_minimum, [*tensors, width], {}),
        "akg-weighted": (kernels.swiglu_backward, [*tensors, *matrix], {}),
        "akg-sub": (kernels.subtract_column, [*tensors, out, *matrix[:2]], {}),
        "akg-div": (kernels.divide_by_row, [*tensors, out, *matrix], {}),
        "kw-elu-loop": (kernels.elu, *elu),
        "kw-elu-persistent": (kernels.persistent_elu, *elu),
        "vt-add": (kernels.add, [*tensors, width], {}),
        "vt-softmax": (kernels.softmax, [*tensors, width, width], {}),
        "vt-fma": (kernels.multiply_add_chain, [x, out, last, last.clone(), width, len(last)], {}),
        "ta-cmp": (kernels.normalise, [*tensors, width, width, width, 1e-5], compare),
        "ta-layernorm": (kernels.layer_norm, [*tensors, width, width, 1e-5], compare),
        # The factor was not published; any but 1 gives the same program.
        "sgl": (kernels.multiply_add, tensors, {"factor": 2.5}),
    }
    return next(call for start, call in calls.items() if name.startswith(start))


def published() -> list[dict[str, Any]]:
    return json.loads(Path(__file__).with_name("timings.json").read_text("utf-8"))["timings"]


def build(row: dict[str, Any]) -> Case:
    """Raises CompileError where today's compiler refuses the published tile sizes."""
    kernel, arguments, keywords = _call(row)
    keywords = {**row["constexprs"], **keywords}
    (launch,) = capture.launches_of(lambda: kernel[tuple(row["grid"])](*arguments, **keywords))
    chip = next(chip for start, chip in _CHIPS.items() if row["id"].startswith(start))
    program = compiler.compile_launch(launch, chip).program
    pipes = row["pipes"] or {}
    return Case(
        row["id"],
        row["source"]["repo"],
        row["pair"],
        chip,
        trace_launch(program, launch.grid, list(launch.runtime_arguments.values())),
        sum(tensor.size_bytes or 0 for tensor in launch.tensors()),
        row["duration_us"],
        {ours: pipes[f"{theirs}_us"] for theirs, ours in _PIPES.items() if f"{theirs}_us" in pipes},
    )
