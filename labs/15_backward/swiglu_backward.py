import torch
import triton
import triton.language as tl


@triton.jit
def swiglu_backward_kernel(
    dy_ptr, x_ptr, dx_ptr, n_rows, n_cols, dy_row_stride, BLOCK_N: tl.constexpr
):
    # dy is (n_rows, n_cols). x and dx are (n_rows, 2 * n_cols).
    # Your code here. Lines in ours: 13.
    pass


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def swiglu_backward(dy, x):
    n_rows, n_cols = dy.shape
    dx = torch.empty_like(x)
    BLOCK_N = 8192
    grid = (min(vector_cores(), n_rows),)
    swiglu_backward_kernel[grid](dy, x, dx, n_rows, n_cols, dy.stride(0), BLOCK_N)
    return dx
