import torch
import triton
import triton.language as tl


@triton.jit
def silu_kernel(
    x_ptr,
    # SOLUTION
    out_ptr,
    # STARTER
    # END
    n,
    share,
    SUB_BLOCK_SIZE: tl.constexpr,
):
    start = tl.program_id(0).to(tl.int64) * share
    end = tl.minimum(start + share, n)
    for first in range(start, end, SUB_BLOCK_SIZE):
        offsets = first + tl.arange(0, SUB_BLOCK_SIZE)
        mask = offsets < end  # STARTER: mask = offsets < n
        x = tl.load(x_ptr + offsets, mask=mask).to(tl.float32)
        # SOLUTION
        tl.store(out_ptr + offsets, x * tl.sigmoid(x), mask=mask)
        # STARTER
        # tl.store(x_ptr + offsets, x * tl.sigmoid(x), mask=mask)
        # END


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def silu_in_place(x, SUB_BLOCK_SIZE=8192):
    n = x.numel()
    share = 1024 * triton.cdiv(n, 1024 * vector_cores())
    # SOLUTION
    silu_kernel[(triton.cdiv(n, share),)](x, x, n, share, SUB_BLOCK_SIZE)
    # STARTER
    # silu_kernel[(triton.cdiv(n, share),)](x, n, share, SUB_BLOCK_SIZE)
    # END
