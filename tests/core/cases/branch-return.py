"""A helper that returns from inside run-time branches."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def pick(old_ptr, new_ptr, k, split):
    if k < split:
        return tl.load(old_ptr + k)  # FAULT
    return tl.load(new_ptr + k - split)


@triton.jit
def joined(old_ptr, new_ptr, out_ptr, split, N: tl.constexpr):
    for k in range(N):
        tl.store(out_ptr + k, pick(old_ptr, new_ptr, k, split))


old, new = torch.rand(5, device="npu"), torch.rand(3, device="npu")
out = torch.empty(8, device="npu")
joined[(1,)](old, new, out, 5, N=8)
print("matches:", torch.equal(out, torch.cat([old, new])))
