import torch
import triton
import triton.language as tl


@triton.jit
def bias_grad_kernel(dy_ptr, out_ptr, n_rows, n_cols, BLOCK_N: tl.constexpr):
    cols = tl.program_id(1) * BLOCK_N + tl.arange(0, BLOCK_N)
    mask = cols < n_cols
    # SOLUTION
    partial = tl.zeros((BLOCK_N,), tl.float32)  # stays in UB
    for row in range(tl.program_id(0), n_rows, tl.num_programs(0)):
        dy = tl.load(dy_ptr + row * n_cols + cols, mask=mask, other=0.0)
        partial += dy.to(tl.float32)
    tl.atomic_add(out_ptr + cols, partial, mask=mask)
    # STARTER
    # for row in range(tl.program_id(0), n_rows, tl.num_programs(0)):
    #     dy = tl.load(dy_ptr + row * n_cols + cols, mask=mask, other=0.0)
    #     tl.atomic_add(out_ptr + cols, dy.to(tl.float32), mask=mask)
    # END


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def bias_grad(dy, BLOCK_N=4096):
    n_rows, n_cols = dy.shape
    out = dy.new_zeros(n_cols, dtype=torch.float32)
    grid = (vector_cores(), triton.cdiv(n_cols, BLOCK_N))
    bias_grad_kernel[grid](dy, out, n_rows, n_cols, BLOCK_N)
    return out
