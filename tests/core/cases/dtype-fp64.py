"""An intermediate value in float64."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def reciprocal(x_ptr, out_ptr, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    wide = tl.load(x_ptr + i).to(tl.float64)  # FAULT
    tl.store(out_ptr + i, (1.0 / wide).to(tl.float32))


x = torch.rand(256, device="npu") + 1
out = torch.empty_like(x)
reciprocal[(1,)](x, out, TILE=256)
print("matches:", torch.allclose(out, 1 / x))
