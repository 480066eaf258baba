import torch
import triton
import triton.language as tl


@triton.jit
def normalise_kernel(x_ptr, out_ptr, n_rows, n_cols, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr):
    cols = tl.arange(0, BLOCK_N)[None, :]
    for first in range(tl.program_id(0) * BLOCK_M, n_rows, tl.num_programs(0) * BLOCK_M):
        rows = first + tl.arange(0, BLOCK_M)[:, None]
        mask = (rows < n_rows) & (cols < n_cols)
        x = tl.load(x_ptr + rows * n_cols + cols, mask=mask, other=0.0).to(tl.float32)
        scale = 1.0 / tl.sqrt(tl.sum(x * x, axis=1) + 1e-12)
        tl.store(out_ptr + rows * n_cols + cols, x * scale[:, None], mask=mask)


def vector_cores():
    utils = triton.runtime.driver.active.utils
    return utils.get_device_properties(torch.npu.current_device())["num_vectorcore"]


def normalise(x, BLOCK_M=8):
    n_rows, n_cols = x.shape
    out = torch.empty_like(x)
    BLOCK_N = triton.next_power_of_2(n_cols)
    normalise_kernel[(vector_cores(),)](x, out, n_rows, n_cols, BLOCK_M, BLOCK_N)
    return out
