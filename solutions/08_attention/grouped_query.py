import torch
import triton
import triton.language as tl


@triton.jit
def attend(
    q, k_ptr, v_ptr, n, scale,
    D: tl.constexpr, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr,
):  # fmt: skip
    # Attention of a [BLOCK_M, D] tile of queries to n keys and values.
    acc = tl.zeros((BLOCK_M, D), tl.float32)
    l_i = tl.zeros((BLOCK_M,), tl.float32)
    m_i = tl.full((BLOCK_M,), -1e30, tl.float32)
    for start in range(0, n, BLOCK_N):
        cols = start + tl.arange(0, BLOCK_N)
        offsets = cols[:, None] * D + tl.arange(0, D)[None, :]
        k = tl.load(k_ptr + offsets, mask=cols[:, None] < n, other=0.0)
        v = tl.load(v_ptr + offsets, mask=cols[:, None] < n, other=0.0)
        s = tl.dot(q, tl.trans(k)) * scale
        s = tl.where(cols.to(tl.float32)[None, :] < n, s, float("-inf"))
        m_new = tl.maximum(m_i, tl.max(s, 1), tl.PropagateNan.ALL)
        p = tl.exp(s - m_new[:, None])
        alpha = tl.exp(m_i - m_new)
        l_i = l_i * alpha + tl.sum(p, 1)
        acc = tl.dot(p.to(v.dtype), v, acc * alpha[:, None])
        m_i = m_new
    return acc / l_i[:, None]


# %%
@triton.jit
def decode_kernel(
    q_ptr, k_ptr, v_ptr, out_ptr, n, group, scale,
    D: tl.constexpr, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr,
):  # fmt: skip
    # SOLUTION
    kv_head = tl.program_id(0)  # counted through the whole batch
    rows = tl.arange(0, BLOCK_M)[:, None]  # the query heads that share it
    offsets = (kv_head * group + rows) * D + tl.arange(0, D)[None, :]
    q = tl.load(q_ptr + offsets, mask=rows < group, other=0.0)
    base = kv_head * n * D
    out = attend(q, k_ptr + base, v_ptr + base, n, scale, D, BLOCK_M, BLOCK_N)
    tl.store(out_ptr + offsets, out, mask=rows < group)
    # END


def decode_attention(q, k, v, BLOCK_M=16, BLOCK_N=256):
    batch, heads, D = q.shape
    _, kv_heads, n, _ = k.shape
    group = heads // kv_heads
    assert group <= BLOCK_M
    out = torch.empty_like(q)
    grid = (batch * kv_heads,)  # STARTER: grid = (1,)
    decode_kernel[grid](q, k, v, out, n, group, D**-0.5, D, BLOCK_M, BLOCK_N)
    return out
