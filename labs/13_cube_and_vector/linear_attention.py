import torch
import triton
import triton.language as tl


@triton.jit
def linear_kernel(
    q_ptr, k_ptr, v_ptr, out_ptr, n, scale,
    D: tl.constexpr, BT: tl.constexpr, BV: tl.constexpr,
):
    i_v, i_h = tl.program_id(0), tl.program_id(1)
    o_k = i_h * n * D + tl.arange(0, D)[None, :]
    o_v = i_h * n * D + i_v * BV + tl.arange(0, BV)[None, :]
    o_i = tl.arange(0, BT).to(tl.float32)
    b_h = tl.zeros((D, BV), tl.float32)
    for start in range(0, n, BT):
        o_t = start + tl.arange(0, BT)[:, None]
        b_q = tl.load(q_ptr + o_t * D + o_k, mask=o_t < n, other=0.0)
        b_k = tl.load(k_ptr + o_t * D + o_k, mask=o_t < n, other=0.0)
        b_v = tl.load(v_ptr + o_t * D + o_v, mask=o_t < n, other=0.0)
        b_q = (b_q * scale).to(b_k.dtype)
        b_s = tl.dot(b_q, tl.trans(b_k))
        b_s = tl.where(o_i[:, None] >= o_i[None, :], b_s, 0.0)
        b_o = tl.dot(b_q, b_h.to(b_q.dtype)) + tl.dot(b_s.to(b_v.dtype), b_v)
        tl.store(out_ptr + o_t * D + o_v, b_o, mask=o_t < n)
        b_h += tl.dot(tl.trans(b_k), b_v)


def linear_attention(q, k, v):
    heads, n, D = q.shape
    BT, BV = 16, 32
    out = torch.empty_like(q)
    linear_kernel[D // BV, heads](q, k, v, out, n, D**-0.5, D, BT, BV)
    return out
