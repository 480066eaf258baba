"""To and from int8. Packed int4 and the 8-bit floats are refused."""

from typing import Any

import torch

from npulab.emulator.standin.references.elementwise import npu_swiglu
from npulab.emulator.unsupported import require

_INTEGERS = {torch.qint8: torch.int8, torch.quint8: torch.uint8, torch.qint32: torch.int32}


def _saturated(x: Any, dtype: Any = torch.int8) -> Any:
    limits = torch.iinfo(dtype)
    return x.round().nan_to_num(0).double().clamp(limits.min, limits.max).to(dtype)


def _smoothed(x: Any, scales: Any, group_ends: Any) -> Any:
    """With groups, row i of `scales` serves the tokens before `group_ends[i]`."""
    if scales is None:
        return x.float()
    if group_ends is not None:
        tokens = torch.arange(x[..., 0].numel()).view(x.shape[:-1])
        groups = torch.bucketize(tokens, group_ends.long(), right=True).clamp(max=len(scales) - 1)
        scales = scales.reshape(len(scales), -1)[groups]
    return x.float() * scales.float()


def npu_dynamic_quant(
    input: Any, *, smooth_scales: Any = None, group_index: Any = None, dst_type: Any = None
) -> tuple[Any, Any]:
    require("npu_dynamic_quant", dst_type=dst_type in (None, torch.int8))
    x = _smoothed(input, smooth_scales, group_index)
    scale = x.abs().amax(-1) / 127
    return _saturated(x / scale[..., None]), scale


def npu_dynamic_quant_asymmetric(
    input: Any, *, smooth_scales: Any = None, group_index: Any = None, dst_type: Any = None
) -> tuple[Any, Any, Any]:
    require("npu_dynamic_quant_asymmetric", dst_type=dst_type in (None, torch.int8))
    x = _smoothed(input, smooth_scales, group_index)
    scale = (x.amax(-1) - x.amin(-1)) / 255
    offset = 127 - x.amax(-1) / scale
    return _saturated(x / scale[..., None] + offset[..., None]), scale, offset


def npu_quantize(
    input: Any, scales: Any, zero_points: Any, dtype: Any, axis: int = 1, div_mode: bool = True
) -> Any:
    dtype = _INTEGERS.get(dtype, dtype)
    require("npu_quantize", dtype=dtype in _INTEGERS.values())
    axis = axis if div_mode or axis == -2 else -1

    def along(values: Any) -> Any:
        inner = [1] * (input.dim() - 1 - axis % input.dim())
        return (values.reshape(-1, *inner) if values.dim() <= 1 else values).float()

    x = input.float() / along(scales) if div_mode else input.float() * along(scales)
    return _saturated(x if zero_points is None else x + along(zero_points), dtype)


def npu_anti_quant(
    x: Any, scale: Any, *, offset: Any = None, dst_dtype: Any = None, src_dtype: Any = None
) -> Any:
    require("npu_anti_quant", x=x.dtype == torch.int8, src_dtype=src_dtype in (None, torch.int8))
    shifted = x.float() if offset is None else x.float() + offset.float()
    return (shifted * scale.float()).to(dst_dtype or torch.float16)


def npu_swiglu_quant(
    x: Any,
    *,
    smooth_scales: Any = None,
    group_index: Any = None,
    activate_left: bool = False,
    quant_mode: int = 0,
    group_list_type: int = 0,
    dst_type: Any = None,
) -> tuple[Any, Any]:
    require("npu_swiglu_quant", quant_mode=quant_mode == 1, dst_type=dst_type in (None, torch.int8))
    halves = x.float() if activate_left else x.float().roll(x.shape[-1] // 2, -1)
    if group_index is not None and group_list_type == 1:
        group_index = group_index.cumsum(0)
    return npu_dynamic_quant(
        npu_swiglu(halves), smooth_scales=smooth_scales, group_index=group_index
    )


def npu_quant_matmul(
    x1: Any,
    x2: Any,
    scale: Any,
    *,
    offset: Any = None,
    pertoken_scale: Any = None,
    bias: Any = None,
    output_dtype: Any = None,
) -> Any:
    require(
        "npu_quant_matmul",
        x1=x1.dtype == x2.dtype == torch.int8,
        scale=scale.is_floating_point() and scale.dim() == 1,
        output_dtype=output_dtype in (None, torch.int8, torch.float16, torch.bfloat16),
    )
    product = x1.double() @ x2.double()
    if bias is not None and not bias.is_floating_point():
        product, bias = product + bias, None
    result = product.float() * scale.float()
    if pertoken_scale is not None:
        result = result * pertoken_scale.float()[:, None]
    result = result + sum(term.float() for term in (bias, offset) if term is not None)
    return _saturated(result) if output_dtype in (None, torch.int8) else result.to(output_dtype)
