"""Rows of 6 bytes, where the chip moves 32 at a time."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def scale_rows(x_ptr, gain_ptr, out_ptr, ROWS: tl.constexpr, WIDTH: tl.constexpr):
    r = tl.arange(0, ROWS)
    cell = r[:, None] * WIDTH + tl.arange(0, WIDTH)[None, :]  # FAULT
    gain = tl.load(gain_ptr + r)
    tl.store(out_ptr + cell, tl.load(x_ptr + cell) * gain[:, None])


x = torch.rand(4096, 3, device="npu").half()
gain = torch.rand(4096, device="npu").half()
out = torch.empty_like(x)
scale_rows[(1,)](x, gain, out, ROWS=4096, WIDTH=3)
print("matches:", torch.allclose(out, x * gain[:, None]))
