import torch
import triton
import triton.language as tl


# SOLUTION
@triton.jit
def rotate(src_ptr, dst_ptr, cos, sin, HEADS: tl.constexpr, D: tl.constexpr):
    # All the heads of one token, as a tile for each half.
    low = tl.arange(0, HEADS)[:, None] * D + tl.arange(0, D // 2)[None, :]
    a = tl.load(src_ptr + low).to(tl.float32)
    b = tl.load(src_ptr + low + D // 2).to(tl.float32)
    tl.store(dst_ptr + low, a * cos - b * sin)
    tl.store(dst_ptr + low + D // 2, b * cos + a * sin)


@triton.jit
def rope_cache_kernel(
    q_ptr, k_ptr, v_ptr, table_ptr, positions_ptr, slots_ptr,
    k_cache_ptr, v_cache_ptr, out_ptr, tokens,
    HEADS: tl.constexpr, KV_HEADS: tl.constexpr, D: tl.constexpr,
):  # fmt: skip
    half = tl.arange(0, D // 2)[None, :]
    whole = tl.arange(0, KV_HEADS * D)
    for token in range(tl.program_id(0), tokens, tl.num_programs(0)):
        angles = table_ptr + tl.load(positions_ptr + token) * D
        slot = tl.load(slots_ptr + token)  # int64, but only a scalar
        cos, sin = tl.load(angles + half), tl.load(angles + D // 2 + half)
        row = token * HEADS * D
        rotate(q_ptr + row, out_ptr + row, cos, sin, HEADS, D)
        if slot >= 0:
            source, target = token * KV_HEADS * D, slot * KV_HEADS * D
            rotate(k_ptr + source, k_cache_ptr + target, cos, sin, KV_HEADS, D)
            v = tl.load(v_ptr + source + whole)
            tl.store(v_cache_ptr + target + whole, v)


# STARTER
# @triton.jit
# def rope_kernel(
#     x_ptr, table_ptr, positions_ptr, out_ptr, heads, D: tl.constexpr
# ):
#     token, head = tl.program_id(0), tl.program_id(1)
#     dims = tl.arange(0, D).to(tl.int64)
#     row = (token * heads + head) * D
#     angles = table_ptr + tl.load(positions_ptr + token) * D
#     cos = tl.load(angles + dims % (D // 2))
#     sin = tl.load(angles + D // 2 + dims % (D // 2))
#     x = tl.load(x_ptr + row + dims).to(tl.float32)
#     partner = tl.load(x_ptr + row + (dims + D // 2) % D).to(tl.float32)
#     partner = tl.where(dims < D // 2, -partner, partner)
#     tl.store(out_ptr + row + dims, x * cos + partner * sin)
#
#
# @triton.jit
# def cache_kernel(x_ptr, slots_ptr, cache_ptr, heads, D: tl.constexpr):
#     token, head = tl.program_id(0), tl.program_id(1)
#     dims = tl.arange(0, D)
#     slot = tl.load(slots_ptr + token)
#     if slot >= 0:
#         x = tl.load(x_ptr + (token * heads + head) * D + dims)
#         tl.store(cache_ptr + (slot * heads + head) * D + dims, x)
#
#
# END
def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def rope_and_cache(q, k, v, table, positions, slots, k_cache, v_cache):
    tokens, heads, D = q.shape
    kv_heads = k.shape[1]
    out = torch.empty_like(q)
    # SOLUTION
    rope_cache_kernel[(min(tokens, vector_cores()),)](
        q, k, v, table, positions, slots, k_cache, v_cache, out,
        tokens, heads, kv_heads, D,
    )  # fmt: skip
    # STARTER
    # rotated = torch.empty_like(k)
    # rope_kernel[tokens, heads](q, table, positions, out, heads, D)
    # rope_kernel[tokens, kv_heads](k, table, positions, rotated, kv_heads, D)
    # cache_kernel[tokens, kv_heads](rotated, slots, k_cache, kv_heads, D)
    # cache_kernel[tokens, kv_heads](v, slots, v_cache, kv_heads, D)
    # END
    return out


# %%
# SOLUTION
REPORT = {
    "bottleneck": """The scalar unit was busy throughout: `%` in three
        addresses made those loads go an element at a time. Behind that lay a
        block for each head, and four launches.""",
    "fix": """Loading each half of a head as a plain run gained about 12 times.
        The rest came from one kernel that takes all of a token's heads at
        once, with a factor of 3 from running one program a core.""",
    "result": """Estimated for a 910B3, with 32 and 8 heads of 128 in float16.
        At 512 tokens it is over 1000 times faster than the starter, and takes
        about 4 times its transfer floor; at 4096, about 3 times. One token
        takes little more than the launch.""",
    "limits": """Not run on a board, so there is no Ratio to torch_npu. Inputs
        must be contiguous, slots distinct, and a token's heads must fit UB.""",
}
# STARTER
# REPORT = {
#     "bottleneck": "",
#     "fix": "",
#     "result": "",
#     "limits": "",
# }
# END
