"""Norms, activations and rotary embeddings."""

from typing import Any

import torch
from torch.nn import functional

from npulab.emulator.unsupported import require


def _trailing(weight: Any) -> tuple[int, ...]:
    return tuple(range(-weight.dim(), 0))


def _rms_norm(x: Any, gamma: Any, epsilon: float, dtype: Any) -> tuple[Any, Any]:
    inverse = (x.square().mean(_trailing(gamma), keepdim=True) + epsilon).rsqrt()
    return (x * inverse * gamma.float()).to(dtype), inverse


def npu_rms_norm(self: Any, gamma: Any, epsilon: float = 1e-6) -> tuple[Any, Any]:
    return _rms_norm(self.float(), gamma, epsilon, self.dtype)


def npu_gemma_rms_norm(self: Any, gamma: Any, epsilon: float = 1e-6) -> tuple[Any, Any]:
    return _rms_norm(self.float(), 1 + gamma.float(), epsilon, self.dtype)


def npu_add_rms_norm(x1: Any, x2: Any, gamma: Any, epsilon: float = 1e-6) -> tuple[Any, ...]:
    total = x1.float() + x2.float()
    return *_rms_norm(total, gamma, epsilon, x1.dtype), total.to(x1.dtype)


def npu_add_layer_norm(
    x1: Any, x2: Any, gamma: Any, beta: Any, epsilon: float = 1e-5, additional_output: bool = False
) -> tuple[Any, ...]:
    total = x1.float() + x2.float()
    mean = total.mean(_trailing(gamma), keepdim=True)
    scaled, inverse = _rms_norm(total - mean, gamma, epsilon, torch.float32)
    return (scaled + beta.float()).to(x1.dtype), mean, inverse, total.to(x1.dtype)


def npu_swiglu(input: Any, dim: int = -1) -> Any:
    gate, up = input.float().chunk(2, dim)
    return (functional.silu(gate) * up).to(input.dtype)


def npu_silu(input: Any) -> Any:
    return functional.silu(input.float()).to(input.dtype)


def npu_gelu(input: Any, approximate: str = "none") -> Any:
    return functional.gelu(input.float(), approximate=approximate).to(input.dtype)


def npu_gelu_mul(input: Any, *, approximate: str = "none") -> Any:
    gate, up = input.float().chunk(2, -1)
    return (npu_gelu(gate, approximate) * up).to(input.dtype)


def npu_fast_gelu(input: Any) -> Any:
    return (input.float() * torch.sigmoid(1.702 * input.float())).to(input.dtype)


def npu_rotary_mul(
    input: Any, r1: Any, r2: Any, rotary_mode: str = "half", rotate: Any = None
) -> Any:
    require("npu_rotary_mul", rotary_mode=rotary_mode in ("half", "interleave"))
    x = input.float()
    if rotate is not None:
        turned = x @ rotate.float()
    elif rotary_mode == "half":
        first, second = x.chunk(2, -1)
        turned = torch.cat((-second, first), -1)
    else:
        turned = torch.stack((-x[..., 1::2], x[..., ::2]), -1).flatten(-2)
    return (x * r1.float() + turned * r2.float()).to(input.dtype)


def npu_interleave_rope(x: Any, cos: Any, sin: Any) -> Any:
    return npu_rotary_mul(torch.cat((x[..., ::2], x[..., 1::2]), -1), cos, sin)


def npu_apply_rotary_pos_emb(
    query: Any, key: Any, cos: Any, sin: Any, layout: str = "BSND", rotary_mode: str = "half"
) -> tuple[Any, ...]:
    """In place. `cos` and `sin` have one head, so they broadcast in any layout."""
    return tuple(x.copy_(npu_rotary_mul(x, cos, sin, rotary_mode)) for x in (query, key))


def npu_dtype_cast(input: Any, dtype: Any) -> Any:
    return input.to(dtype)


def npu_format_cast(input: Any, acl_format: Any) -> Any:
    """A private format changes where the elements lie, which a kernel would see: only ND (2)."""
    require("npu_format_cast", acl_format=acl_format in (0, 2))
    return input.clone()
