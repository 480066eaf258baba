import torch
import triton
import triton.language as tl


@triton.jit
def partial_rms_norm_kernel(
    x_ptr, w_ptr, out_ptr, n_rows, n_cols, n_used, eps, BLOCK_SIZE: tl.constexpr
):
    cols = tl.arange(0, BLOCK_SIZE).to(tl.int64)
    mask = cols < n_cols
    w = tl.load(w_ptr + cols, mask=mask).to(tl.float32)
    for row in range(tl.program_id(0), n_rows, tl.num_programs(0)):
        offsets = tl.cast(row, tl.int64) * n_cols + cols
        x = tl.load(x_ptr + offsets, mask=mask, other=0.0).to(tl.float32)
        used = cols.to(tl.float32) < n_used  # STARTER: used = cols < n_used
        mean_square = tl.sum(tl.where(used, x * x, 0.0), axis=0) / n_used
        y = x * tl.rsqrt(mean_square + eps) * w
        tl.store(out_ptr + offsets, y, mask=mask)


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def partial_rms_norm(x, w, n_used, eps=1e-6):
    n_rows, n_cols = x.shape
    out = torch.empty_like(x)
    partial_rms_norm_kernel[(min(vector_cores(), n_rows),)](
        x, w, out, n_rows, n_cols, n_used, eps, triton.next_power_of_2(n_cols)
    )
    return out
