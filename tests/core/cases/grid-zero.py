"""An empty batch gives a grid of no programs."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def negate(x_ptr, out_ptr, n, TILE: tl.constexpr):
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)
    tl.store(out_ptr + i, -tl.load(x_ptr + i, mask=i < n), mask=i < n)


x = torch.rand(0, device="npu")
out = torch.empty_like(x)
negate[(triton.cdiv(x.numel(), 512),)](x, out, x.numel(), TILE=512)  # FAULT
print("shape:", out.shape)
