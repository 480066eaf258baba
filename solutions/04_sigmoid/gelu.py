import torch
import triton
import triton.language as tl


@triton.jit
def gelu_of(x):
    # 0.5 * x * (1 + tanh(u)) is x * sigmoid(2 * u).
    return x * tl.sigmoid(x * (1.5957691 + 0.0713548 * x * x))


@triton.jit
def gelu_kernel(
    x_ptr,
    out_ptr,
    n,
    # SOLUTION
    share,
    SUB_BLOCK_SIZE: tl.constexpr,
    # STARTER
    # BLOCK_SIZE: tl.constexpr,
    # END
):
    # SOLUTION
    start = tl.program_id(0).to(tl.int64) * share
    end = tl.minimum(start + share, n)
    for first in range(start, end, SUB_BLOCK_SIZE):
        offsets = first + tl.arange(0, SUB_BLOCK_SIZE)
        mask = offsets < end
        x = tl.load(x_ptr + offsets, mask=mask)
        tl.store(out_ptr + offsets, gelu_of(x.to(tl.float32)), mask=mask)
    # STARTER
    # offsets = tl.program_id(0) * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE)
    # mask = offsets < n
    # x = tl.load(x_ptr + offsets, mask=mask)
    # tl.store(out_ptr + offsets, gelu_of(x.to(tl.float32)), mask=mask)
    # END


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def gelu(x):
    out, n = torch.empty_like(x), x.numel()
    # SOLUTION
    share = 1024 * triton.cdiv(n, 1024 * vector_cores())
    gelu_kernel[(triton.cdiv(n, share),)](x, out, n, share, SUB_BLOCK_SIZE=8192)
    # STARTER
    # gelu_kernel[(triton.cdiv(n, 1024),)](x, out, n, BLOCK_SIZE=1024)
    # END
    return out
