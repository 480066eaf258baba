import torch
import triton
import triton.language as tl


@triton.jit
def crop_kernel(x_ptr, out_ptr, n_rows, n_cols, x_stride, ROWS: tl.constexpr, COLS: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]  # (ROWS, 1)
    cols = tl.program_id(1) * COLS + tl.arange(0, COLS)[None, :]  # (1, COLS)
    # Your code here. Lines in ours: 3.


def crop(x, ROWS=16, COLS=512):
    n_rows, n_cols = x.shape
    out = torch.empty(n_rows, n_cols, dtype=x.dtype, device=x.device)
    grid = (triton.cdiv(n_rows, ROWS), triton.cdiv(n_cols, COLS))
    crop_kernel[grid](x, out, n_rows, n_cols, x.stride(0), ROWS, COLS)
    return out
