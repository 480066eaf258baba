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
):
    # Your code here. Lines in ours: 22.
    pass


def biased_gating(logits, bias, top_k, scaling):
    num_tokens, experts = logits.shape
    ids = logits.new_empty(num_tokens, top_k, dtype=torch.int32)
    weights = logits.new_empty(num_tokens, top_k, dtype=torch.float32)
    BLOCK_T = 1
    grid = (1,)
    gating_kernel[grid](logits, bias, ids, weights, num_tokens, scaling, experts, top_k, BLOCK_T)
    return ids, weights
