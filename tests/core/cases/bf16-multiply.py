"""A valid bfloat16 product, which the stock interpreter gets wrong."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def weigh(x_ptr, w_ptr, out_ptr, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    y = tl.load(x_ptr + i) * tl.load(w_ptr + i)  # FAULT
    tl.store(out_ptr + i, y.to(tl.float32))


x = torch.full((1024,), 1.5, dtype=torch.bfloat16, device="npu")
w = torch.full((1024,), 3.0, dtype=torch.bfloat16, device="npu")
out = torch.empty(1024, device="npu")
weigh[(1,)](x, w, out, TILE=1024)
print("got", out[0].item(), "wanted 4.5")
