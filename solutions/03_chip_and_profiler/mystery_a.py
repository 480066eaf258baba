LEAST_MIB = 32  # STARTER: LEAST_MIB = 0
CAUSE = "idle-cores"  # STARTER: CAUSE = "?"

# %%
import torch
import triton
import triton.language as tl


@triton.jit
def a_kernel(x_ptr, out_ptr, n, BLOCK_SIZE: tl.constexpr):
    first = tl.program_id(0) * BLOCK_SIZE
    for start in range(first, n, tl.num_programs(0) * BLOCK_SIZE):
        offsets = start + tl.arange(0, BLOCK_SIZE)
        mask = offsets < n
        x = tl.load(x_ptr + offsets, mask=mask)
        tl.store(out_ptr + offsets, x * x, mask=mask)


def square(x, BLOCK_SIZE=8192):
    out = torch.empty_like(x)
    # SOLUTION
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    programs = utils.get_device_properties(device)["num_vectorcore"]
    # STARTER
    # programs = 8
    # END
    a_kernel[(programs,)](x, out, x.numel(), BLOCK_SIZE)
    return out
