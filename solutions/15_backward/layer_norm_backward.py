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
    # SOLUTION
    pid, cols = tl.program_id(0).to(tl.int64), tl.arange(0, BLOCK_N)
    w = tl.load(w_ptr + cols, cols < N_COLS, other=0.0)
    dw = tl.zeros((BLOCK_N,), tl.float32)
    db = tl.zeros((BLOCK_N,), tl.float32)
    end = tl.minimum((pid + 1) * share, n_rows)
    for first in range(pid * share, end, BLOCK_M):
        rows = first + tl.arange(0, BLOCK_M)
        offsets = rows[:, None] * N_COLS + cols
        mask = (rows[:, None] < end) & (cols < N_COLS)
        x = tl.load(x_ptr + offsets, mask, other=0.0).to(tl.float32)
        dy = tl.load(dy_ptr + offsets, mask, other=0.0).to(tl.float32)
        mean = tl.load(mean_ptr + rows, rows < end, other=0.0)[:, None]
        rstd = tl.load(rstd_ptr + rows, rows < end, other=0.0)[:, None]
        xhat, wdy = (x - mean) * rstd, w * dy
        dw += tl.sum(dy * xhat, axis=0)
        db += tl.sum(dy, axis=0)
        c1 = tl.sum(xhat * wdy, axis=1, keep_dims=True) / N_COLS
        c2 = tl.sum(wdy, axis=1, keep_dims=True) / N_COLS
        tl.store(dx_ptr + offsets, (wdy - xhat * c1 - c2) * rstd, mask)
    tl.store(dw_parts_ptr + pid * N_COLS + cols, dw, cols < N_COLS)
    tl.store(db_parts_ptr + pid * N_COLS + cols, db, cols < N_COLS)
    # END


# %%
@triton.jit
def sum_parts_kernel(
    parts_ptr, out_ptr, n_parts, n_cols, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr
):
    # SOLUTION
    rows = tl.arange(0, BLOCK_M)[:, None]
    cols = tl.program_id(0) * BLOCK_N + tl.arange(0, BLOCK_N)
    mask = (rows < n_parts) & (cols < n_cols)
    parts = tl.load(parts_ptr + rows * n_cols + cols, mask, other=0.0)
    tl.store(out_ptr + cols, tl.sum(parts, axis=0), cols < n_cols)
    # END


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
