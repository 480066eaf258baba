import torch
import triton
import triton.language as tl


@triton.jit
def scale_kernel(x_ptr, out_ptr, factor, BLOCK_SIZE: tl.constexpr):
    pid = tl.program_id(0)
    # Your code here. Lines in ours: 3.


def scale(x, factor, BLOCK_SIZE=4096):
    out = torch.empty_like(x)
    scale_kernel[(x.numel() // BLOCK_SIZE,)](x, out, factor, BLOCK_SIZE)
    return out
