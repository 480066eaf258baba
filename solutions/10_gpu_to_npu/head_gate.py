import torch
import triton
import triton.language as tl


# SOLUTION
@triton.jit
def gate_kernel(
    x_ptr, gate_ptr, out_ptr, n_rows,
    D: tl.constexpr, BLOCK_M: tl.constexpr,
):  # fmt: skip
    cols = tl.arange(0, D)[None, :]
    step = tl.num_programs(0) * BLOCK_M
    for first in range(tl.program_id(0) * BLOCK_M, n_rows, step):
        rows = first + tl.arange(0, BLOCK_M)  # a row is one head of one token
        offsets, mask = rows[:, None] * D + cols, rows[:, None] < n_rows
        gate = tl.load(gate_ptr + rows, mask=rows < n_rows).to(tl.float32)
        x = tl.load(x_ptr + offsets, mask=mask).to(tl.float32)
        tl.store(out_ptr + offsets, x * tl.sigmoid(gate)[:, None], mask=mask)


# STARTER
# @triton.jit
# def gate_kernel(x_ptr, gate_ptr, out_ptr, heads, D: tl.constexpr):
#     row = tl.program_id(0) * heads + tl.program_id(1)
#     offsets = row * D + tl.arange(0, D)
#     gate = tl.load(gate_ptr + row).to(tl.float32)
#     x = tl.load(x_ptr + offsets).to(tl.float32)
#     tl.store(out_ptr + offsets, x * tl.sigmoid(gate))
#
#
# END
def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def head_gate(x, gate):
    tokens, heads, D = x.shape
    out = torch.empty_like(x)
    # SOLUTION
    gate_kernel[(vector_cores(),)](x, gate, out, tokens * heads, D, 8192 // D)
    # STARTER
    # gate_kernel[tokens, heads](x, gate, out, heads, D, num_warps=1)
    # END
    return out
