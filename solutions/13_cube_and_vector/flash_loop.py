import torch
import triton
import triton.language as tl


@triton.jit
def prefill_kernel(
    q_ptr, k_ptr, v_ptr, out_ptr, lse_ptr, n_q, n_k, scale,
    D: tl.constexpr, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr,
):  # fmt: skip
    # SOLUTION
    start_m, head = tl.program_id(0) * BLOCK_M, tl.program_id(1)
    offs_m = start_m + tl.arange(0, BLOCK_M)
    offs_d = tl.arange(0, D)[None, :]
    q_offsets = (head * n_q + offs_m[:, None]) * D + offs_d
    q = tl.load(q_ptr + q_offsets, mask=offs_m[:, None] < n_q, other=0.0)
    last_seen = (offs_m + n_k - n_q).to(tl.float32)[:, None]
    acc = tl.zeros((BLOCK_M, D), tl.float32)
    l_i = tl.zeros((BLOCK_M,), tl.float32)
    # Every query sees key 0, so the first step makes this finite.
    m_i = tl.full((BLOCK_M,), float("-inf"), tl.float32)

    end = tl.minimum(start_m + BLOCK_M + n_k - n_q, n_k)
    for start_n in range(0, end, BLOCK_N):
        offs_n = start_n + tl.arange(0, BLOCK_N)
        kv_offsets = (head * n_k + offs_n[:, None]) * D + offs_d
        k = tl.load(k_ptr + kv_offsets, mask=offs_n[:, None] < end, other=0.0)
        v = tl.load(v_ptr + kv_offsets, mask=offs_n[:, None] < end, other=0.0)
        s = tl.dot(q, tl.trans(k)) * scale
        s = tl.where(offs_n.to(tl.float32)[None, :] <= last_seen, s, float("-inf"))
        m_new = tl.maximum(m_i, tl.max(s, 1), tl.PropagateNan.ALL)
        p = tl.exp(s - m_new[:, None])
        alpha = tl.exp(m_i - m_new)
        l_i = l_i * alpha + tl.sum(p, 1)
        acc = tl.dot(p.to(v.dtype), v, acc * alpha[:, None])
        m_i = m_new
    tl.store(out_ptr + q_offsets, acc / l_i[:, None], mask=offs_m[:, None] < n_q)
    tl.store(lse_ptr + head * n_q + offs_m, m_i + tl.log(l_i), mask=offs_m < n_q)
    # END


def prefill_attention(q, k, v, BLOCK_M=64, BLOCK_N=128):
    heads, n_q, D = q.shape
    out = torch.empty_like(q)
    lse = torch.empty(heads, n_q, dtype=torch.float32, device=q.device)
    grid = (triton.cdiv(n_q, BLOCK_M), heads)
    prefill_kernel[grid](
        q, k, v, out, lse, n_q, k.shape[1], D**-0.5, D, BLOCK_M, BLOCK_N,
        limit_auto_multi_buffer_only_for_local_buffer=False, set_workspace_multibuffer=2,
    )  # fmt: skip
    return out, lse
