"""Tensors from the shape and data type columns: "48,4096;4096" beside DT_BF16;FLOAT."""

import itertools
import math
import re
from collections.abc import Iterator
from typing import Literal

from npulab.msprof.reading.numbers import ABSENT
from npulab.results import TensorUse

_TORCH_NAMES = {"float": "float32", "double": "float64", "bf16": "bfloat16"}
_SHAPE = re.compile(r"\d{1,18}(,\d{1,18}){0,31}|")


def tensors_of(
    input_shapes: str, input_dtypes: str, output_shapes: str, output_dtypes: str
) -> tuple[TensorUse, ...]:
    return (
        *_tensors("input", "read", input_shapes, input_dtypes),
        *_tensors("output", "write", output_shapes, output_dtypes),
    )


def _tensors(
    role: str, access: Literal["read", "write"], shapes: str, dtypes: str
) -> Iterator[TensorUse]:
    if shapes in ABSENT:
        return
    # Shapes are quoted twice, so one pair of quotes is still there.
    pairs = itertools.zip_longest(
        re.sub(r'[\s"]', "", shapes).split(";"), dtypes.lower().split(";"), fillvalue=""
    )
    for index, (sizes, vendors_dtype) in enumerate(pairs):
        dtype = vendors_dtype.strip().removeprefix("dt_")
        # Triton's launcher has been seen to report a stray number as a type.
        dtype = "" if dtype.isdigit() else _TORCH_NAMES.get(dtype, dtype)
        # An optional input that was not given is "undefined"; a dynamic size is negative.
        if dtype == "undefined" or not _SHAPE.fullmatch(sizes):
            continue
        shape = tuple(map(int, sizes.split(","))) if sizes else ()
        bits = _bits(dtype)
        size = (math.prod(shape) * bits + 7) // 8 if bits and shape else None
        yield TensorUse(f"{role}{index}", shape, dtype, size, access)


def _bits(dtype: str) -> int | None:
    digits = re.search(r"\d{1,3}", dtype)
    return 8 if dtype == "bool" else int(digits[0]) if digits else None
