"""Three conditions joined without parentheses."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def mark_edges(out_ptr, last, middle):
    p = tl.program_id(0)
    if p == 0 or p == last or p == middle:  # FAULT
        tl.store(out_ptr + p, 1)


out = torch.zeros(9, dtype=torch.int32, device="npu")
mark_edges[(9,)](out, 8, 4)
print(out.tolist())
