LEAST_MIB = 36  # STARTER: LEAST_MIB = 0
CAUSE = "extra-bytes"  # STARTER: CAUSE = "?"

# %%
import torch
import triton
import triton.language as tl


@triton.jit
def c_kernel(x_ptr, out_ptr, n_rows, n_cols, BLOCK_SIZE: tl.constexpr):
    first = tl.program_id(0) * BLOCK_SIZE
    for start in range(first, n_cols, tl.num_programs(0) * BLOCK_SIZE):
        cols = start + tl.arange(0, BLOCK_SIZE)
        mask = cols < n_cols
        # SOLUTION
        total = tl.zeros([BLOCK_SIZE], dtype=tl.float32)  # stays in UB
        for row in range(n_rows):
            total += tl.load(x_ptr + row * n_cols + cols, mask=mask)
        tl.store(out_ptr + cols, total, mask=mask)
        # STARTER
        # for row in range(n_rows):
        #     total = tl.load(out_ptr + cols, mask=mask)
        #     total += tl.load(x_ptr + row * n_cols + cols, mask=mask)
        #     tl.store(out_ptr + cols, total, mask=mask)
        # END


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def add_rows(x, BLOCK_SIZE=4096):
    n_rows, n_cols = x.shape
    # SOLUTION
    out = x.new_empty(n_cols, dtype=torch.float32)
    # STARTER
    # out = x.new_zeros(n_cols, dtype=torch.float32)
    # END
    c_kernel[(vector_cores(),)](x, out, n_rows, n_cols, BLOCK_SIZE)
    return out
