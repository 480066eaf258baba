import torch
import triton
import triton.language as tl


@triton.jit
def head_rms_norm_kernel(
    x_ptr,
    w_ptr,
    out_ptr,
    n_rows,
    eps,
    HEADS: tl.constexpr,
    HEAD_DIM: tl.constexpr,
):
    cols = tl.arange(0, HEADS * HEAD_DIM)
    w = tl.load(w_ptr + cols % HEAD_DIM).reshape(HEADS, HEAD_DIM)
    for row in range(tl.program_id(0), n_rows, tl.num_programs(0)):
        offsets = tl.cast(row, tl.int64) * HEADS * HEAD_DIM + cols
        x = tl.load(x_ptr + offsets).to(tl.float32).reshape(HEADS, HEAD_DIM)
        mean_square = tl.sum(x * x, axis=1, keep_dims=True) / HEAD_DIM
        y = x * tl.rsqrt(mean_square + eps) * w.to(tl.float32)
        tl.store(out_ptr + offsets, y.reshape(HEADS * HEAD_DIM))


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def head_rms_norm(x, w, eps=1e-6):
    n_rows, heads, head_dim = x.shape
    out = torch.empty_like(x)
    grid = (min(vector_cores(), n_rows),)
    head_rms_norm_kernel[grid](x, w, out, n_rows, eps, heads, head_dim)
    return out
