import torch
import triton
import triton.language as tl


@triton.jit
def prefill_kernel(
    q_ptr, k_ptr, v_ptr, out_ptr, lse_ptr, n_q, n_k, scale,
    D: tl.constexpr, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr,
):
    # Your code here. Lines in ours: 25.
    pass


def prefill_attention(q, k, v, BLOCK_M=64, BLOCK_N=128):
    heads, n_q, D = q.shape
    out = torch.empty_like(q)
    lse = torch.empty(heads, n_q, dtype=torch.float32, device=q.device)
    grid = (triton.cdiv(n_q, BLOCK_M), heads)
    prefill_kernel[grid](
        q, k, v, out, lse, n_q, k.shape[1], D**-0.5, D, BLOCK_M, BLOCK_N,
        limit_auto_multi_buffer_only_for_local_buffer=False, set_workspace_multibuffer=2,
    )
    return out, lse
