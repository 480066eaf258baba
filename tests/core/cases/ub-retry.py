"""A tile that fits the unified buffer once, but not double-buffered."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def stream_copy(x_ptr, out_ptr, n, TILE: tl.constexpr):
    for start in range(0, n, TILE):
        i = start + tl.arange(0, TILE)
        tl.store(out_ptr + i, tl.load(x_ptr + i, mask=i < n), mask=i < n)


x = torch.rand(200_000, device="npu")
out = torch.empty_like(x)
stream_copy[(1,)](x, out, x.numel(), TILE=48000)  # FAULT
print("matches:", torch.equal(out, x))
