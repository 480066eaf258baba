import torch
import triton
import triton.language as tl


@triton.jit
def normalise_kernel(
    x_ptr, out_ptr, n_rows, n_cols,
    BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr,
):
    cols = tl.arange(0, BLOCK_N)[None, :]
    step = tl.num_programs(0) * BLOCK_M
    for first in range(tl.program_id(0) * BLOCK_M, n_rows, step):
        rows = first + tl.arange(0, BLOCK_M)[:, None]
        offsets = rows * n_cols + cols
        mask = (rows < n_rows) & (cols < n_cols)
        x = tl.load(x_ptr + offsets, mask=mask, other=0.0).to(tl.float32)
        scale = 1.0 / tl.sqrt(tl.sum(x * x, axis=1) + 1e-12)
        tl.store(out_ptr + offsets, x * scale[:, None], mask=mask)


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def normalise(x, BLOCK_M=8):
    n_rows, n_cols = x.shape
    out = torch.empty_like(x)
    BLOCK_N = triton.next_power_of_2(n_cols)
    grid = (vector_cores(),)
    normalise_kernel[grid](x, out, n_rows, n_cols, BLOCK_M, BLOCK_N)
    return out
