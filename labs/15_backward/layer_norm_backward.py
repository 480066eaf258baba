import torch
import triton
import triton.language as tl


@triton.jit
def layer_norm_backward_kernel(
    dy_ptr,
    x_ptr,
    w_ptr,
    mean_ptr,
    rstd_ptr,
    dx_ptr,
    dw_parts_ptr,
    db_parts_ptr,
    n_rows,
    share,
    N_COLS: tl.constexpr,
    BLOCK_M: tl.constexpr,
    BLOCK_N: tl.constexpr,
):
    # dw_parts and db_parts are (programs, N_COLS).
    # Your code here. Lines in ours: 21.
    pass


# %%
@triton.jit
def sum_parts_kernel(
    parts_ptr, out_ptr, n_parts, n_cols, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr
):
    # Your code here. Lines in ours: 5.
    pass


# %%
def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def layer_norm_backward(dy, x, w, mean, rstd):
    n_rows, n_cols = x.shape
    dx, dw, db = torch.empty_like(x), torch.empty_like(w), torch.empty_like(w)
    BLOCK_N = triton.next_power_of_2(n_cols)
    BLOCK_M = min(4096 // BLOCK_N, 32)
    share = BLOCK_M * triton.cdiv(n_rows, BLOCK_M * vector_cores())
    programs = triton.cdiv(n_rows, share)
    dw_parts, db_parts = w.new_empty(programs, n_cols), w.new_empty(programs, n_cols)
    layer_norm_backward_kernel[(programs,)](
        dy, x, w, mean, rstd, dx, dw_parts, db_parts, n_rows, share, n_cols, BLOCK_M, BLOCK_N
    )
    height = triton.next_power_of_2(vector_cores())
    for parts, out in [(dw_parts, dw), (db_parts, db)]:
        sum_parts_kernel[(triton.cdiv(n_cols, 128),)](parts, out, programs, n_cols, height, 128)
    return dx, dw, db
