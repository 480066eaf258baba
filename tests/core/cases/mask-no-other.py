"""Masked-off lanes with no fill value reach a reduction."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def smallest(x_ptr, out_ptr, n, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    x = tl.load(x_ptr + i, mask=i < n)  # FAULT
    tl.store(out_ptr, tl.min(x, 0))


x = torch.rand(100, device="npu") + 1
out = torch.empty(1, device="npu")
smallest[(1,)](x, out, 100, TILE=128)
print("got", out.item(), "wanted", x.min().item())
