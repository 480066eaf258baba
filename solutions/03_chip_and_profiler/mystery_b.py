LEAST_MIB = 48  # STARTER: LEAST_MIB = 0
CAUSE = "small-transfers"  # STARTER: CAUSE = "?"

# %%
import torch
import triton
import triton.language as tl


@triton.jit
def b_kernel(x_ptr, y_ptr, out_ptr, n, BLOCK_SIZE: tl.constexpr):
    first = tl.program_id(0) * BLOCK_SIZE
    for start in range(first, n, tl.num_programs(0) * BLOCK_SIZE):
        offsets = start + tl.arange(0, BLOCK_SIZE)
        mask = offsets < n
        x = tl.load(x_ptr + offsets, mask=mask)
        y = tl.load(y_ptr + offsets, mask=mask)
        tl.store(out_ptr + offsets, x - y, mask=mask)


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def subtract(x, y):
    out = torch.empty_like(x)
    BLOCK_SIZE = 4096  # STARTER: BLOCK_SIZE = 256
    b_kernel[(vector_cores(),)](x, y, out, x.numel(), BLOCK_SIZE)
    return out
