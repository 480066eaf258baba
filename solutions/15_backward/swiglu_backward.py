import torch
import triton
import triton.language as tl


@triton.jit
def swiglu_backward_kernel(
    dy_ptr, x_ptr, dx_ptr, n_rows, n_cols, dy_row_stride, BLOCK_N: tl.constexpr
):
    # dy is (n_rows, n_cols). x and dx are (n_rows, 2 * n_cols).
    # SOLUTION
    for i in range(tl.program_id(0), n_rows, tl.num_programs(0)):
        row = tl.cast(i, tl.int64)
        for first in range(0, n_cols, BLOCK_N):
            cols = first + tl.arange(0, BLOCK_N)
            mask = cols < n_cols
            offsets = row * 2 * n_cols + cols
            gate = tl.load(x_ptr + offsets, mask).to(tl.float32)
            up = tl.load(x_ptr + offsets + n_cols, mask).to(tl.float32)
            dy = tl.load(dy_ptr + row * dy_row_stride + cols, mask).to(tl.float32)
            s = tl.sigmoid(gate)
            silu = gate * s
            tl.store(dx_ptr + offsets, dy * up * (s + silu - silu * s), mask)
            tl.store(dx_ptr + offsets + n_cols, dy * silu, mask)
    # END


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def swiglu_backward(dy, x):
    n_rows, n_cols = dy.shape
    dx = torch.empty_like(x)
    BLOCK_N = 4096  # STARTER: BLOCK_N = 8192
    grid = (min(vector_cores(), n_rows),)
    swiglu_backward_kernel[grid](dy, x, dx, n_rows, n_cols, dy.stride(0), BLOCK_N)
    return dx
