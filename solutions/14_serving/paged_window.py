import torch
import triton
import triton.language as tl


# %%
@triton.jit(do_not_specialize=["table_stride"])
def paged_window_kernel(
    q_ptr, k_ptr, v_ptr, block_table_ptr, seq_lens_ptr, sinks_ptr, out_ptr,
    table_stride, window, scale,
    KV_HEADS: tl.constexpr, GROUP: tl.constexpr, D: tl.constexpr, PAGE: tl.constexpr,
):  # fmt: skip
    # SOLUTION
    kv_head, request = tl.program_id(0), tl.program_id(1)
    seq_len = tl.load(seq_lens_ptr + request)
    begin = tl.maximum(seq_len - window, 0)
    heads = kv_head * GROUP + tl.arange(0, GROUP)
    lanes, dims = tl.arange(0, PAGE), tl.arange(0, D)[None, :]
    rows = (request * KV_HEADS * GROUP + heads[:, None]) * D + dims
    q = tl.load(q_ptr + rows)
    m_i = tl.load(sinks_ptr + heads)  # as if one key had been seen, with a value of 0
    l_i = tl.full((GROUP,), 1.0, tl.float32)
    acc = tl.zeros((GROUP, D), tl.float32)
    for i in range(begin // PAGE, tl.cdiv(seq_len, PAGE)):
        page = tl.load(block_table_ptr + request * table_stride + i).to(tl.int64)
        offsets = (page * KV_HEADS + kv_head) * PAGE * D + lanes[:, None] * D + dims
        first, end = begin - i * PAGE, seq_len - i * PAGE
        k = tl.load(k_ptr + offsets, mask=lanes[:, None] < end, other=0.0)
        v = tl.load(v_ptr + offsets, mask=lanes[:, None] < end, other=0.0)
        visible = (lanes.to(tl.float32) >= first) & (lanes.to(tl.float32) < end)
        s = tl.where(visible, tl.dot(q, tl.trans(k)) * scale, float("-inf"))
        m_new = tl.maximum(m_i, tl.max(s, 1), tl.PropagateNan.ALL)
        p = tl.exp(s - m_new[:, None])
        alpha = tl.exp(m_i - m_new)
        l_i = l_i * alpha + tl.sum(p, 1)
        acc = tl.dot(p.to(v.dtype), v, acc * alpha[:, None])
        m_i = m_new
    tl.store(out_ptr + rows, acc / l_i[:, None])
    # END


def paged_window(q, k, v, block_table, seq_lens, sinks, window):
    batch, heads, D = q.shape
    _, kv_heads, page, _ = k.shape
    out = torch.empty_like(q)
    grid = (kv_heads, batch)  # STARTER: grid = (1,)
    paged_window_kernel[grid](
        q, k, v, block_table, seq_lens, sinks, out, block_table.stride(0), window, D**-0.5,
        kv_heads, heads // kv_heads, D, page,
    )  # fmt: skip
    return out
