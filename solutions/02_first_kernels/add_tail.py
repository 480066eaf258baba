import torch
import triton
import triton.language as tl


@triton.jit
def add_kernel(x_ptr, y_ptr, out_ptr, n, BLOCK_SIZE: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE)
    # SOLUTION
    mask = offsets < n
    x = tl.load(x_ptr + offsets, mask=mask)
    y = tl.load(y_ptr + offsets, mask=mask)
    tl.store(out_ptr + offsets, x + y, mask=mask)
    # STARTER
    # x = tl.load(x_ptr + offsets)
    # y = tl.load(y_ptr + offsets)
    # tl.store(out_ptr + offsets, x + y)
    # END


def add(x, y, BLOCK_SIZE=4096):
    out, n = torch.empty_like(x), x.numel()
    add_kernel[(triton.cdiv(n, BLOCK_SIZE),)](x, y, out, n, BLOCK_SIZE)
    return out
