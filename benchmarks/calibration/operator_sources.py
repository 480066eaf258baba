"""Reads published times of CANN's own operators from the two sources that give their shapes."""

from __future__ import annotations

import ast
import csv
import json
import math
import statistics
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import checkouts

from npulab.operators import calls
from npulab.operators.calls import Call, Shape
from npulab.operators.published import Row

# Later commits cap the main set's times at ten times a roofline, and fill gaps by formula.
_MAIN = "bc7fa5c311015526d31fc4bf4213272f13e73954", "tasks"
_LAB = "d59d44ca1cf14ed20c1e90cbbcbf4a3747ff84de", "bench_lab/tilelang_ascend_bench"
_ACCURACY = "tilesim/tests/st/ops_accuracy"
SOURCES = {
    "cann-bench": f"github.com/hicann/cann-bench: {_MAIN[1]} at {_MAIN[0]}, {_LAB[1]} at {_LAB[0]};"
    " metadata/910b2.json and each operator's cases.csv",
    "msopmodeling": f"PyPI msopmodeling 1.0.9, {_ACCURACY}: each shape's median profiling_time",
}
_CANN_BENCH = {
    _MAIN: (
        *("level1/sigmoid", "level1/gelu", "level1/mish", "level2/maximum", "level2/softmax"),
        *("level2/rms_norm", "level2/group_norm", "level4/mha", "level4/gqa"),
    ),
    _LAB: ("gemm", "flash_attention"),
}
_MSOPMODELING = ("add", "mul", "layer_norm_v3", "rms_norm", "softmax_v2", "matmul", "batch_matmul")
_WIDTHS = {"float16": 2, "bfloat16": 2, "float32": 4}


def _call(name: str, shapes: list[Shape], width: int, settings: dict[str, Any]) -> Call | None:
    x = shapes[0]
    match name:
        case "sigmoid" | "maximum" | "add" | "mul":
            output = settings.get("output", x)
            return calls.elementwise("elementwise", shapes, output, width)
        case "gelu" | "mish":
            return calls.elementwise(name, shapes, x, width)
        case "softmax" | "softmax_v2":
            return calls.softmax(x, settings.get("dim", -1), width)
        case "rms_norm" | "layer_norm_v3":
            return calls.by_rows(name.removesuffix("_v3"), x, math.prod(shapes[1]), width)
        case "group_norm":
            return calls.by_rows(name, x, math.prod(x[1:]) // settings["num_groups"], width)
        case "mha" | "gqa" | "flash_attention":
            query, key = ((b, heads, tokens, size) for b, tokens, heads, size in shapes[:2])
            return calls.attention(query, key, settings["is_causal"], width)
    # The files do not say which operands are transposed; the result's shape does.
    *batch, m, n = settings.get("output") or (x[0], shapes[1][1])
    return calls.matmul(math.prod(batch), m, n, math.prod(x[-2:]) // m, width)


def _written(shapes: list[Shape], dtype: str) -> str:
    return f"{', '.join('×'.join(map(str, shape)) or '1' for shape in shapes)} {dtype}"


def _cann_bench(clone: Path) -> Iterator[Row]:
    """Its evaluator clears L2 before each step, so the times are taken to be cold."""
    for (commit, folder), operators in _CANN_BENCH.items():
        times = json.loads(checkouts.read(clone, commit, f"{folder}/metadata/910b2.json"))
        for path in operators:
            level, _, name = path.rpartition("/")
            table = checkouts.read(clone, commit, f"{folder}/{path}/cases.csv")
            for case in csv.DictReader(table.splitlines()):
                us = times.get(level, times)[name].get(case["case_id"], {}).get("baseline_perf_us")
                shapes = [tuple(shape) for shape in json.loads(case["input_shape"]) if shape]
                dtype = json.loads(case["dtype"])[0]
                kernels = case["note"].partition("baseline_kernels:")[2].strip()
                if us and dtype in _WIDTHS and "+" not in kernels:
                    call = _call(name, shapes, _WIDTHS[dtype], json.loads(case["attrs"] or "{}"))
                    operator = kernels.partition("×")[0] or case["operator"]
                    written = _written(shapes, dtype)
                    yield Row(call, "Ascend910B2", us, operator, written, "cann-bench", True)


def _msopmodeling(package: Path) -> Iterator[Row]:
    for name in _MSOPMODELING:
        folder = package / _ACCURACY / "eng_ops_classic" / name
        for file in sorted(folder.glob("*_profiling_910B*.csv")):
            chip = "Ascend910B4-1" if file.stem.endswith("910B4_1") else "Ascend910B1"
            times = defaultdict(list)
            with file.open(encoding="utf-8-sig") as table:
                for row in csv.DictReader(table):
                    key = ("kernel_type", "inputs_shape", "inputs_dtype", "outputs_shape")
                    times[tuple(row[column] for column in key)].append(float(row["profiling_time"]))
            for (operator, *lists), each in times.items():
                inputs, dtypes, outputs = map(ast.literal_eval, lists)
                shapes, dtype = list(map(tuple, inputs)), "".join(dtypes[:1]).removeprefix("torch.")
                if shapes and outputs and dtype in _WIDTHS and all(map(math.prod, shapes)):
                    call = _call(name, shapes, _WIDTHS[dtype], {"output": tuple(outputs[0])})
                    us = round(statistics.median(each), 2)
                    yield Row(
                        call, chip, us, operator, _written(shapes, dtype), "msopmodeling", False
                    )


def read(cann_bench: Path, msopmodeling: Path) -> list[Row]:
    return [*_cann_bench(cann_bench), *_msopmodeling(msopmodeling)]
