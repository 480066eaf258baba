import torch
import triton
import triton.language as tl

try:
    import triton.language.extra.cann.extension as al
except ImportError:
    al = tl


def vector_cores():
    utils = triton.runtime.driver.active.utils
    return utils.get_device_properties(torch.npu.current_device())["num_vectorcore"]


# %%
@triton.jit(do_not_specialize=["num_tokens"])
def smooth_quant_kernel(
    x_ptr, smooth_ptr, q_ptr, scale_ptr, num_tokens, hidden, x_stride, BLOCK: tl.constexpr
):
    # Your code here. Lines in ours: 18.
    pass


def smooth_quant(x, smooth):
    num_tokens, hidden = x.shape
    q = x.new_empty(num_tokens, hidden, dtype=torch.int8)
    scale = x.new_empty(num_tokens, dtype=torch.float32)
    grid = (1,)
    BLOCK = 128
    smooth_quant_kernel[grid](x, smooth, q, scale, num_tokens, hidden, x.stride(0), BLOCK)
    return q, scale
