import torch
import triton
import triton.language as tl

LOWEST = tl.constexpr(torch.finfo(torch.float32).min)


@triton.jit
def load_tile(row_ptr, cols, n_cols):
    x = tl.load(row_ptr + cols, mask=cols < n_cols, other=-float("inf"))
    return x.to(tl.float32)


@triton.jit
def cross_entropy_kernel(
    x_ptr,
    labels_ptr,
    out_ptr,
    n_rows,
    n_cols,
    BLOCK_SIZE: tl.constexpr,
):
    tile = tl.arange(0, BLOCK_SIZE)
    for row in range(tl.program_id(0), n_rows, tl.num_programs(0)):
        row_ptr = x_ptr + tl.cast(row, tl.int64) * n_cols
        label = tl.load(labels_ptr + row).to(tl.int32)
        m_i = LOWEST
        l_i = 0.0
        for first in range(0, n_cols, BLOCK_SIZE):
            x = load_tile(row_ptr, first + tile, n_cols)
            m_new = tl.maximum(m_i, tl.max(x, axis=0))
            l_i *= tl.exp(m_i - m_new)
            l_i += tl.sum(tl.exp(x - m_new), axis=0)
            m_i = m_new
        loss = 0.0
        for first in range(0, n_cols, BLOCK_SIZE):
            x = load_tile(row_ptr, first + tile, n_cols)
            log_p = x - m_i - tl.log(l_i)
            loss -= tl.sum(tl.where(tile == label - first, log_p, 0.0))
        tl.store(out_ptr + row, loss)


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def cross_entropy(x, labels, BLOCK_SIZE=8192):
    n_rows, n_cols = x.shape
    out = x.new_empty(n_rows, dtype=torch.float32)
    grid = (min(vector_cores(), n_rows),)
    cross_entropy_kernel[grid](x, labels, out, n_rows, n_cols, BLOCK_SIZE)
    return out
