import torch
import triton
import triton.language as tl


@triton.jit
def swiglu_kernel(x_ptr, out_ptr, n_rows, n_cols, SUB_BLOCK_SIZE: tl.constexpr):
    # x is (n_rows, 2 * n_cols), and out is (n_rows, n_cols).
    # SOLUTION
    for row in range(tl.program_id(0), n_rows, tl.num_programs(0)):
        start = tl.cast(row, tl.int64) * n_cols
        for first in range(0, n_cols, SUB_BLOCK_SIZE):
            cols = first + tl.arange(0, SUB_BLOCK_SIZE)
            mask = cols < n_cols
            gate_ptrs = x_ptr + 2 * start + cols
            gate = tl.load(gate_ptrs, mask=mask).to(tl.float32)
            up = tl.load(gate_ptrs + n_cols, mask=mask).to(tl.float32)
            y = gate * tl.sigmoid(gate) * up
            tl.store(out_ptr + start + cols, y, mask=mask)
    # END


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def swiglu(x):
    n_rows, n_cols = x.shape[0], x.shape[1] // 2
    out = x.new_empty(n_rows, n_cols)
    # SOLUTION
    # Equal tiles under the first ceiling, each a multiple of 32 bytes.
    tile = 16 * triton.cdiv(n_cols, 16 * triton.cdiv(n_cols, 8192))
    # STARTER
    # tile = 16_384  # sigmoid's first ceiling
    # END
    swiglu_kernel[(min(vector_cores(), n_rows),)](x, out, n_rows, n_cols, tile)
    return out
