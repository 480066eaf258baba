"""The fused operators that have a stand-in: kernels are commonly checked and timed against them."""

from __future__ import annotations

from typing import Any

import torch

from npulab.emulator.unsupported import not_emulated


def npu_fusion_attention(
    query: Any,
    key: Any,
    value: Any,
    head_num: int,
    input_layout: str,
    *,
    atten_mask: Any = None,
    scale: float = 1.0,
    keep_prob: float = 1.0,
    pre_tockens: int = 2**31 - 1,
    next_tockens: int = 2**31 - 1,
    sparse_mode: int = 0,
    **others: Any,
) -> _Outputs:
    """Dense attention with an optional full mask, in which True hides a position."""
    banded = atten_mask is not None and (
        pre_tockens < query.shape[2] or next_tockens < key.shape[2]
    )
    unusual = {
        "input_layout": input_layout != "BNSD",
        "keep_prob": keep_prob != 1,
        "sparse_mode": sparse_mode not in (0, 1),
        "next_tockens": sparse_mode == 0 and banded,
        **{name: setting is not None for name, setting in others.items()},
    }
    if names := [name for name, differs in unusual.items() if differs]:
        raise not_emulated(f"torch_npu.npu_fusion_attention({names[0]}=…)")
    output = torch.nn.functional.scaled_dot_product_attention(
        query.float(),
        key.float(),
        value.float(),
        attn_mask=None if atten_mask is None else ~atten_mask.bool(),
        scale=scale,
        enable_gqa=key.shape[1] != head_num,
    )
    return _Outputs(output.to(query.dtype))


def npu_rms_norm(input: Any, gamma: Any, epsilon: float = 1e-6) -> tuple[Any, Any]:
    """The result, and each row's reciprocal root mean square in float32."""
    wide = input.float()
    scale = torch.rsqrt(wide.square().mean(tuple(range(-gamma.dim(), 0)), keepdim=True) + epsilon)
    return (wide * scale * gamma.float()).to(input.dtype), scale


class _Outputs:
    """The operator has seven results. Only the first, the attention itself, is computed."""

    def __init__(self, attention: Any) -> None:
        self._attention = attention

    def __getitem__(self, index: int) -> Any:
        if index != 0:
            raise not_emulated(f"torch_npu.npu_fusion_attention(…)[{index}]")
        return self._attention
