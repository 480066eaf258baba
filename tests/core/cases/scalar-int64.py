"""Index arithmetic on int64 vectors."""

import torch
import torch_npu
import triton
import triton.language as tl


@triton.jit
def page_slot(pos_ptr, out_ptr, page, TILE: tl.constexpr):
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)
    pos = tl.load(pos_ptr + i)
    slot = pos % page  # FAULT
    tl.store(out_ptr + i, slot)


pos = torch.arange(8192, dtype=torch.int64, device="npu")
out = torch.empty_like(pos)
page_slot[(8,)](pos, out, 96, TILE=1024)
print("matches:", torch.equal(out, pos % 96))
