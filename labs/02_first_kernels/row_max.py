import triton
import triton.language as tl


@triton.jit
def row_max_kernel(x_ptr, out_ptr, n_cols, x_stride, BLOCK_SIZE: tl.constexpr):
    row = tl.program_id(0)
    cols = tl.arange(0, BLOCK_SIZE)
    # Your code here. Lines in ours: 2.


def row_max(x):
    n_rows, n_cols = x.shape
    out = x.new_empty(n_rows)
    row_max_kernel[(n_rows,)](x, out, n_cols, x.stride(0), triton.next_power_of_2(n_cols))
    return out
