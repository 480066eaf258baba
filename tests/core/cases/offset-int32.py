"""An offset that wraps in int32 before it is widened."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def row_starts(out_ptr, row_length):
    row = tl.program_id(0)
    start = (row * row_length).to(tl.int64)  # FAULT
    tl.store(out_ptr + row, start)


out = torch.zeros(4, dtype=torch.int64, device="npu")
row_starts[(4,)](out, 2**30)
print("got", out.tolist(), "wanted", [r * 2**30 for r in range(4)])
