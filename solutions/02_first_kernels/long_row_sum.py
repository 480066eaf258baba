import torch
import triton
import triton.language as tl


@triton.jit
def row_sum_kernel(x_ptr, out_ptr, n_cols, x_stride, BLOCK_SIZE: tl.constexpr):
    row = tl.program_id(0)
    partial = tl.zeros([BLOCK_SIZE], dtype=tl.float32)
    # SOLUTION
    for start in range(0, n_cols, BLOCK_SIZE):
        cols = start + tl.arange(0, BLOCK_SIZE)
        x = tl.load(x_ptr + row * x_stride + cols, mask=cols < n_cols, other=0.0)
        partial += x.to(tl.float32)
    # END
    tl.store(out_ptr + row, tl.sum(partial, axis=0))


def row_sum(x, BLOCK_SIZE=4096):
    n_rows, n_cols = x.shape
    out = x.new_empty(n_rows, dtype=torch.float32)
    row_sum_kernel[(n_rows,)](x, out, n_cols, x.stride(0), BLOCK_SIZE)
    return out
