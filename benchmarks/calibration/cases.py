"""Each published timing as the launches that were timed, on the chip that it was taken on."""

from __future__ import annotations

import dataclasses
import functools
import json
import math
from collections import Counter
from pathlib import Path
from typing import Any

import borrowed
import kernels
import torch
import triton.language as tl
from checkouts import NoCheckout

from npulab import compiler
from npulab.chips import Chip, find_chip
from npulab.errors import CompileError
from npulab.launching import capture
from npulab.launching.launch import Launch
from npulab.model.l2 import L2, Misses, after_clearing
from npulab.model.workload import Workload, trace_launch
from npulab.targets.support import resolver

# The boards that a source does not name are inferred from its core count, clock and bandwidth.
_CHIPS = {
    "akg": find_chip("910B4"),
    "kw": find_chip("910B2C"),
    "vt": find_chip("910B3"),
    "ta-cmp": dataclasses.replace(find_chip("910B3"), clock_mhz=800),
    "ta-layernorm": dataclasses.replace(find_chip("910B2"), clock_mhz=800),
    "sgl": find_chip("910B4-1"),
}
_PIPES = {"vec": "vector", "scalar": "scalar", "mte2": "mte2", "mte3": "mte3"}
_NEUTRAL = {"max": -math.inf, "min": math.inf, "sum": 0.0, "product": 1.0}


@dataclasses.dataclass(frozen=True, eq=False)
class Case:
    id: str
    source: str
    kernel: str
    kind: str
    # The others are of low confidence, and only check the bands.
    is_fitted: bool
    pair: str | None
    sweep: str | None
    chip: Chip
    launches: tuple[tuple[Workload, Misses], ...]
    tensor_bytes: int
    # Without the host's share, where the timer counted that.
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


def _attention(row: dict[str, Any]) -> None:
    batch, queries, keys, heads, shared, dtype = list(row["settings"].values())[:6]
    shapes = [(queries, heads), (keys, shared), (keys, shared), (queries, heads)]
    tensors = [torch.empty(batch, *shape, 128, dtype=getattr(torch, dtype)) for shape in shapes]
    strides = [stride for tensor in tensors for stride in tensor.stride()[:3]]
    sizes = queries, keys, 128, heads, heads // shared
    kernels.grouped_attention[tuple(row["grid"])](
        *tensors, *strides, *sizes, 0.1275, **row["constexprs"]
    )


def _int8_matmul(row: dict[str, Any]) -> None:
    size = row["settings"]["size"]
    tensors = [torch.empty(size, size, dtype=t) for t in (torch.int8, torch.int8, torch.float16)]
    kernels.int8_matmul[tuple(row["grid"])](*tensors, size, **row["constexprs"])


def launches(row: dict[str, Any], checkouts: Path | None) -> list[Launch]:
    """Raises NoCheckout for a kernel that is read from its own repository."""
    if "settings" not in row:
        kernel, arguments, keywords = _call(row)
        keywords = {**row["constexprs"], **keywords}
        return capture.launches_of(lambda: kernel[tuple(row["grid"])](*arguments, **keywords))
    for start, call in {"gqa": _attention, "mojo-int8": _int8_matmul}.items():
        if row["id"].startswith(start):
            return capture.launches_of(functools.partial(call, row))
    with resolver.overriding("cpu", row["estimated_on"]):
        return borrowed.launches(row, checkouts)


def chip_of(row: dict[str, Any]) -> Chip:
    if "estimated_on" in row:
        return find_chip(row["estimated_on"])
    return next(chip for start, chip in _CHIPS.items() if row["id"].startswith(start))


def published() -> list[dict[str, Any]]:
    rows = json.loads(Path(__file__).with_name("timings.json").read_text("utf-8"))["timings"]
    return [row for row in rows if row.get("use") != "none"]


def build(row: dict[str, Any], checkouts: Path | None = None, cann: str | None = None) -> Case:
    """Raises CompileError where the compiler refuses the published tile sizes."""
    chip, parts, tensor_bytes = chip_of(row), [], 0
    l2 = L2(chip)
    for launch in launches(row, checkouts):
        program = compiler.compile_launch(launch, chip, cann).program
        workload = trace_launch(program, launch.grid, list(launch.runtime_arguments.values()))
        misses = l2.serve(workload.reaches, workload.tensors.arguments)
        is_cleared = row.get("l2") == "cold" and not parts
        parts.append((workload, after_clearing(misses) if is_cleared else misses))
        tensor_bytes += sum(tensor.size_bytes or 0 for tensor in launch.tensors())
    pipes = row["pipes"] or {}
    return Case(
        row["id"],
        row["source"].get("repo") or row["kernel"]["repo"],
        f"{Path(row['kernel']['path']).stem}.{row['kernel']['function']}",
        row.get("kind", "vector"),
        row.get("use", "fit") == "fit",
        row["pair"],
        row["sweep"],
        chip,
        tuple(parts),
        tensor_bytes,
        round(row["duration_us"] - (row.get("host_us") or 0), 3),
        {ours: pipes[f"{theirs}_us"] for theirs, ours in _PIPES.items() if f"{theirs}_us" in pipes},
    )


def build_all(checkouts: Path | None, cann: str | None = None) -> list[Case]:
    """Says which it had to leave out."""
    cases, missing = [], Counter[str]()
    for row in published():
        try:
            cases.append(build(row, checkouts, cann))
        except NoCheckout as error:
            missing[str(error)] += 1
        except CompileError:
            missing["the compiler refuses the kernel"] += 1
    for reason, count in missing.items():
        print(f"{count} timings left out: {reason}")
    return cases
