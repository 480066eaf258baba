import torch
import triton
import triton.language as tl


@triton.jit
def add_rms_norm_kernel(
    x_ptr,
    res_ptr,
    w_ptr,
    out_ptr,
    n_rows,
    eps,
    N_COLS: tl.constexpr,
    BLOCK_N: tl.constexpr,
    # SOLUTION
    BLOCK_M: tl.constexpr,
    # STARTER
    # END
):
    # SOLUTION
    cols = tl.arange(0, BLOCK_N)[None, :]
    w = tl.load(w_ptr + cols, mask=cols < N_COLS).to(tl.float32)
    step = tl.num_programs(0) * BLOCK_M
    for first in range(tl.program_id(0) * BLOCK_M, n_rows, step):
        rows = first + tl.arange(0, BLOCK_M)[:, None]
        offsets = rows.to(tl.int64) * N_COLS + cols  # (BLOCK_M, BLOCK_N)
        mask = (rows < n_rows) & (cols < N_COLS)
        h = tl.load(x_ptr + offsets, mask=mask, other=0.0).to(tl.float32)
        h += tl.load(res_ptr + offsets, mask=mask, other=0.0).to(tl.float32)
        mean_square = tl.sum(h * h, axis=1, keep_dims=True) / N_COLS
        y = h * tl.rsqrt(mean_square + eps) * w
        tl.store(out_ptr + offsets, y, mask=mask)
    # STARTER
    # cols = tl.arange(0, BLOCK_N)
    # offsets = tl.program_id(0).to(tl.int64) * N_COLS + cols
    # mask = cols < N_COLS
    # w = tl.load(w_ptr + cols, mask=mask).to(tl.float32)
    # h = tl.load(x_ptr + offsets, mask=mask, other=0.0).to(tl.float32)
    # h += tl.load(res_ptr + offsets, mask=mask, other=0.0).to(tl.float32)
    # mean_square = tl.sum(h * h, axis=0) / N_COLS
    # y = h * tl.rsqrt(mean_square + eps) * w
    # tl.store(out_ptr + offsets, y, mask=mask)
    # END


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def add_rms_norm(x, residual, w, eps=1e-6):
    n_rows, n_cols = x.shape
    out = torch.empty_like(x)
    tensors = x, residual, w, out
    BLOCK_N = 16 * triton.cdiv(n_cols, 16)
    # SOLUTION
    BLOCK_M = max(1, min(6144 // BLOCK_N, 64))
    grid = (min(vector_cores(), triton.cdiv(n_rows, BLOCK_M)),)
    add_rms_norm_kernel[grid](*tensors, n_rows, eps, n_cols, BLOCK_N, BLOCK_M)
    # STARTER
    # add_rms_norm_kernel[(n_rows,)](*tensors, n_rows, eps, n_cols, BLOCK_N)
    # END
    return out
