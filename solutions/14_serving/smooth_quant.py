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
    # SOLUTION
    for token in range(tl.program_id(0).to(tl.int64), num_tokens, tl.num_programs(0)):
        row_ptr = x_ptr + token * x_stride
        peaks = tl.zeros((BLOCK,), tl.float32)
        for first in range(0, hidden, BLOCK):
            cols = first + tl.arange(0, BLOCK)
            x = tl.load(row_ptr + cols, mask=cols < hidden, other=0.0)
            smooth = tl.load(smooth_ptr + cols, mask=cols < hidden, other=0.0)
            y = x.to(tl.float32) * smooth.to(tl.float32)
            peaks = tl.maximum(peaks, tl.abs(y), tl.PropagateNan.ALL)
        scale = tl.maximum(tl.max(peaks, 0), 1e-6) / 127
        for first in range(0, hidden, BLOCK):
            cols = first + tl.arange(0, BLOCK)
            x = tl.load(row_ptr + cols, mask=cols < hidden, other=0.0)
            smooth = tl.load(smooth_ptr + cols, mask=cols < hidden, other=0.0)
            y = x.to(tl.float32) * smooth.to(tl.float32)
            q = al.cast(tl.floor(y * (1 / scale) + 0.5), tl.int8, overflow_mode="saturate")
            tl.store(q_ptr + token * hidden + cols, q, mask=cols < hidden)
        tl.store(scale_ptr + token, scale)
    # END


def smooth_quant(x, smooth):
    num_tokens, hidden = x.shape
    q = x.new_empty(num_tokens, hidden, dtype=torch.int8)
    scale = x.new_empty(num_tokens, dtype=torch.float32)
    grid = (min(num_tokens, vector_cores()),)  # STARTER: grid = (1,)
    BLOCK = 4096  # STARTER: BLOCK = 128
    smooth_quant_kernel[grid](x, smooth, q, scale, num_tokens, hidden, x.stride(0), BLOCK)
    return q, scale
