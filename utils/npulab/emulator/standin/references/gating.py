"""The choice of experts in a mixture of experts. Of equal scores the first wins."""

import math
from typing import Any

import torch

from npulab.emulator.unsupported import require


def _best(scores: Any, count: int) -> Any:
    return scores.argsort(dim=-1, descending=True, stable=True)[..., :count]


def npu_moe_gating_top_k_softmax(x: Any, finished: Any = None, k: int = 1) -> tuple[Any, ...]:
    # Its page does not say what a finished row is given.
    require("npu_moe_gating_top_k_softmax", finished=finished is None or not finished.any())
    weights = x.float().softmax(-1)
    experts = _best(weights, k)
    rows = torch.arange(experts.numel(), device=x.device).view(k, -1).T.reshape(experts.shape)
    return weights.gather(-1, experts).to(x.dtype), experts.int(), rows.int().contiguous()


def npu_moe_gating_top_k(
    x: Any,
    k: int,
    *,
    bias: Any = None,
    k_group: int = 1,
    group_count: int = 1,
    group_select_mode: int = 0,
    renorm: int = 0,
    norm_type: int = 0,
    out_flag: bool = False,
    routed_scaling_factor: float = 1.0,
    eps: float = 1e-20,
) -> tuple[Any, ...]:
    require("npu_moe_gating_top_k", renorm=renorm == 0, norm_type=norm_type in (0, 1))
    weights = x.float().sigmoid() if norm_type else x.float().softmax(-1)
    scores = weights if bias is None else weights + bias.float()
    if group_count > 1:
        groups = scores.unflatten(-1, (group_count, -1))
        merit = groups.topk(2 if group_select_mode else 1).values.sum(-1)
        dropped = torch.ones_like(merit, dtype=torch.bool).scatter(-1, _best(merit, k_group), False)
        scores = groups.masked_fill(dropped[..., None], -math.inf).flatten(-2)
    experts = _best(scores, k)
    chosen = weights.gather(-1, experts)
    if norm_type:
        chosen = chosen / (chosen.sum(-1, keepdim=True) + eps)
    return (chosen * routed_scaling_factor).to(x.dtype), experts.int(), weights
