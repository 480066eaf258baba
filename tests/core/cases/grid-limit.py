"""Each grid axis is small, but their product is above 65535."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def stamp(out_ptr):
    slot = tl.program_id(0) * tl.num_programs(1) + tl.program_id(1)
    tl.store(out_ptr + slot, slot)


out = torch.zeros(260 * 256, dtype=torch.int32, device="npu")
stamp[(260, 256)](out)  # FAULT
print("last:", out[-1].item())
