"""A tile that is larger than the unified buffer."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def halve_sum(a_ptr, b_ptr, out_ptr, n, TILE: tl.constexpr):
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)
    a = tl.load(a_ptr + i, mask=i < n)
    b = tl.load(b_ptr + i, mask=i < n)
    tl.store(out_ptr + i, (a + b) * 0.5, mask=i < n)


n = 100_000
a, b = torch.rand(n, device="npu"), torch.rand(n, device="npu")
out = torch.empty_like(a)
halve_sum[(triton.cdiv(n, 32768),)](a, b, out, n, TILE=32768)  # FAULT
print("matches:", torch.allclose(out, (a + b) * 0.5))
