"""A running count taken straight from a comparison."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def rank_positive(x_ptr, out_ptr, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    seen = tl.cumsum(tl.load(x_ptr + i) > 0.5, 0)  # FAULT
    tl.store(out_ptr + i, seen)


x = torch.rand(128, device="npu")
out = torch.zeros(128, dtype=torch.int32, device="npu")
rank_positive[(1,)](x, out, TILE=128)
print("matches:", torch.equal(out.long(), (x > 0.5).cumsum(0)))
