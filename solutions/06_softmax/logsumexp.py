import torch
import triton
import triton.language as tl

LOWEST = tl.constexpr(torch.finfo(torch.float32).min)


@triton.jit
def logsumexp_kernel(x_ptr, out_ptr, n_rows, n_cols, BLOCK_SIZE: tl.constexpr):
    for row in range(tl.program_id(0), n_rows, tl.num_programs(0)):
        row_ptr = x_ptr + tl.cast(row, tl.int64) * n_cols
        # SOLUTION
        m_i = LOWEST  # finite, so that m_i - m_new is never NaN
        l_i = 0.0
        for first in range(0, n_cols, BLOCK_SIZE):
            cols = first + tl.arange(0, BLOCK_SIZE)
            x = tl.load(row_ptr + cols, mask=cols < n_cols, other=-float("inf"))
            x = x.to(tl.float32)
            m_new = tl.maximum(m_i, tl.max(x, axis=0))
            l_i *= tl.exp(m_i - m_new)
            l_i += tl.sum(tl.exp(x - m_new), axis=0)
            m_i = m_new
        tl.store(out_ptr + row, m_i + tl.log(l_i))
        # END


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def logsumexp(x, BLOCK_SIZE=12288):
    n_rows, n_cols = x.shape
    out = x.new_empty(n_rows, dtype=torch.float32)
    grid = (min(vector_cores(), n_rows),)
    logsumexp_kernel[grid](x, out, n_rows, n_cols, BLOCK_SIZE)
    return out
