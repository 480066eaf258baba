import torch
import triton
import triton.language as tl


@triton.jit
def swiglu_kernel(x_ptr, out_ptr, n_rows, n_cols, SUB_BLOCK_SIZE: tl.constexpr):
    # x is (n_rows, 2 * n_cols), and out is (n_rows, n_cols).
    # Your code here. Lines in ours: 10.
    pass


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def swiglu(x):
    n_rows, n_cols = x.shape[0], x.shape[1] // 2
    out = x.new_empty(n_rows, n_cols)
    tile = 16_384  # sigmoid's first ceiling
    swiglu_kernel[(min(vector_cores(), n_rows),)](x, out, n_rows, n_cols, tile)
    return out
