import torch
import triton
import triton.language as tl


# %%
@triton.jit(do_not_specialize=["table_stride"])
def paged_window_kernel(
    q_ptr, k_ptr, v_ptr, block_table_ptr, seq_lens_ptr, sinks_ptr, out_ptr,
    table_stride, window, scale,
    KV_HEADS: tl.constexpr, GROUP: tl.constexpr, D: tl.constexpr, PAGE: tl.constexpr,
):
    # Your code here. Lines in ours: 25.
    pass


def paged_window(q, k, v, block_table, seq_lens, sinks, window):
    batch, heads, D = q.shape
    _, kv_heads, page, _ = k.shape
    out = torch.empty_like(q)
    grid = (1,)
    paged_window_kernel[grid](
        q, k, v, block_table, seq_lens, sinks, out, block_table.stride(0), window, D**-0.5,
        kv_heads, heads // kv_heads, D, page,
    )
    return out
