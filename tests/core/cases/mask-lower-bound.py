"""A correct mask on the low side, which the compiled load does not obey."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def delay(x_ptr, out_ptr, lag, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    src = i - lag
    x = tl.load(x_ptr + src, mask=src >= 0, other=0.0)  # FAULT
    tl.store(out_ptr + i, x)


x = torch.rand(256, device="npu")
out = torch.empty_like(x)
delay[(1,)](x, out, 64, TILE=256)
print("matches:", torch.equal(out[64:], x[:-64]) and not out[:64].any())
