import torch
import triton
import triton.language as tl


def vector_cores():
    utils = triton.runtime.driver.active.utils
    return utils.get_device_properties(torch.npu.current_device())["num_vectorcore"]


# %%
@triton.jit(do_not_specialize=["num_tokens"])
def gating_kernel(
    logits_ptr, bias_ptr, ids_ptr, weights_ptr, num_tokens, scaling,
    EXPERTS: tl.constexpr, TOP_K: tl.constexpr, BLOCK_T: tl.constexpr,
):  # fmt: skip
    # SOLUTION
    cols, slots = tl.arange(0, EXPERTS), tl.arange(0, TOP_K)
    experts = cols.to(tl.float32)
    bias = tl.load(bias_ptr + cols)
    for first in range(tl.program_id(0) * BLOCK_T, num_tokens, tl.num_programs(0) * BLOCK_T):
        rows = first + tl.arange(0, BLOCK_T)[:, None]
        mask = rows < num_tokens
        logits = tl.load(logits_ptr + rows * EXPERTS + cols, mask=mask, other=0.0)
        scores = tl.sigmoid(logits.to(tl.float32))
        keys = scores + bias
        ids = tl.zeros((BLOCK_T, TOP_K), tl.float32)
        top = tl.zeros((BLOCK_T, TOP_K), tl.float32)
        for k in range(TOP_K):
            best = tl.max(keys, 1, keep_dims=True)
            pick = tl.min(tl.where(keys == best, experts, EXPERTS), 1, keep_dims=True)
            chosen = experts == pick
            keys = tl.where(chosen, float("-inf"), keys)
            slot = (slots.to(tl.float32) == k).to(tl.float32)
            ids += slot * pick
            top += slot * tl.sum(tl.where(chosen, scores, 0.0), 1, keep_dims=True)
        weights = top * (scaling / tl.sum(top, 1, keep_dims=True))
        tl.store(ids_ptr + rows * TOP_K + slots, ids.to(tl.int32), mask=mask)
        tl.store(weights_ptr + rows * TOP_K + slots, weights, mask=mask)
    # END


def biased_gating(logits, bias, top_k, scaling):
    num_tokens, experts = logits.shape
    ids = logits.new_empty(num_tokens, top_k, dtype=torch.int32)
    weights = logits.new_empty(num_tokens, top_k, dtype=torch.float32)
    BLOCK_T = 16  # STARTER: BLOCK_T = 1
    grid = (min(triton.cdiv(num_tokens, BLOCK_T), vector_cores()),)  # STARTER: grid = (1,)
    gating_kernel[grid](logits, bias, ids, weights, num_tokens, scaling, experts, top_k, BLOCK_T)
    return ids, weights
