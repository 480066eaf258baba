import torch
import triton
import triton.language as tl


@triton.jit
def window_kernel(
    q_ptr, k_ptr, v_ptr, out_ptr, n, window, scale,
    D: tl.constexpr, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr,
):
    first = tl.program_id(0) * BLOCK_M
    rows = first + tl.arange(0, BLOCK_M)[:, None]
    dims = tl.program_id(1) * n * D + tl.arange(0, D)[None, :]
    q = tl.load(q_ptr + rows * D + dims, mask=rows < n, other=0.0)
    acc = tl.zeros((BLOCK_M, D), tl.float32)
    l_i = tl.zeros((BLOCK_M,), tl.float32)
    m_i = tl.full((BLOCK_M,), -1e30, tl.float32)

    begin = 0
    end = tl.minimum(first + BLOCK_M, n)
    for start in range(begin, end, BLOCK_N):
        cols = start + tl.arange(0, BLOCK_N)
        offsets = cols[:, None] * D + dims
        k = tl.load(k_ptr + offsets, mask=cols[:, None] < end, other=0.0)
        v = tl.load(v_ptr + offsets, mask=cols[:, None] < end, other=0.0)
        age = rows.to(tl.float32) - cols.to(tl.float32)[None, :]
        s = tl.dot(q, tl.trans(k)) * scale
        s = tl.where((age >= 0) & (age < window), s, float("-inf"))
        m_new = tl.maximum(m_i, tl.max(s, 1), tl.PropagateNan.ALL)
        p = tl.exp(s - m_new[:, None])
        alpha = tl.exp(m_i - m_new)
        l_i = l_i * alpha + tl.sum(p, 1)
        acc = tl.dot(p.to(v.dtype), v, acc * alpha[:, None])
        m_i = m_new
    tl.store(out_ptr + rows * D + dims, acc / l_i[:, None], mask=rows < n)


def window_attention(q, k, v, window, BLOCK_M=64, BLOCK_N=128):
    heads, n, D = q.shape
    out = torch.empty_like(q)
    grid = (triton.cdiv(n, BLOCK_M), heads)
    window_kernel[grid](q, k, v, out, n, window, D**-0.5, D, BLOCK_M, BLOCK_N)
    return out
