import torch
import triton
import triton.language as tl


@triton.jit
def rope_kernel(
    x_ptr, table_ptr, positions_ptr, out_ptr, heads, D: tl.constexpr
):
    token, head = tl.program_id(0), tl.program_id(1)
    dims = tl.arange(0, D).to(tl.int64)
    row = (token * heads + head) * D
    angles = table_ptr + tl.load(positions_ptr + token) * D
    cos = tl.load(angles + dims % (D // 2))
    sin = tl.load(angles + D // 2 + dims % (D // 2))
    x = tl.load(x_ptr + row + dims).to(tl.float32)
    partner = tl.load(x_ptr + row + (dims + D // 2) % D).to(tl.float32)
    partner = tl.where(dims < D // 2, -partner, partner)
    tl.store(out_ptr + row + dims, x * cos + partner * sin)


@triton.jit
def cache_kernel(x_ptr, slots_ptr, cache_ptr, heads, D: tl.constexpr):
    token, head = tl.program_id(0), tl.program_id(1)
    dims = tl.arange(0, D)
    slot = tl.load(slots_ptr + token)
    if slot >= 0:
        x = tl.load(x_ptr + (token * heads + head) * D + dims)
        tl.store(cache_ptr + (slot * heads + head) * D + dims, x)


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def rope_and_cache(q, k, v, table, positions, slots, k_cache, v_cache):
    tokens, heads, D = q.shape
    kv_heads = k.shape[1]
    out = torch.empty_like(q)
    rotated = torch.empty_like(k)
    rope_kernel[tokens, heads](q, table, positions, out, heads, D)
    rope_kernel[tokens, kv_heads](k, table, positions, rotated, kv_heads, D)
    cache_kernel[tokens, kv_heads](rotated, slots, k_cache, kv_heads, D)
    cache_kernel[tokens, kv_heads](v, slots, v_cache, kv_heads, D)
    return out


# %%
REPORT = {
    "bottleneck": "",
    "fix": "",
    "result": "",
    "limits": "",
}
