import torch
import triton
import triton.language as tl


@triton.jit
def variance_kernel(
    x_ptr, out_ptr, n_rows,
    N: tl.constexpr, BLOCK_M: tl.constexpr,
):
    cols = tl.arange(0, N)[None, :]
    step = tl.num_programs(0) * BLOCK_M
    for first in range(tl.program_id(0) * BLOCK_M, n_rows, step):
        rows = first + tl.arange(0, BLOCK_M)
        offsets = rows[:, None] * N + cols
        x = tl.load(x_ptr + offsets, mask=rows[:, None] < n_rows, other=0.0)
        x = x.to(tl.float32)
        mean = tl.sum(x, axis=1) / N
        variance = tl.sum(x * x, axis=1) / N - mean * mean
        tl.store(out_ptr + rows, variance, mask=rows < n_rows)


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def row_variance(x, BLOCK_M=8):
    n_rows, N = x.shape
    out = x.new_empty(n_rows, dtype=torch.float32)
    variance_kernel[(vector_cores(),)](x, out, n_rows, N, BLOCK_M)
    return out
