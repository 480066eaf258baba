import torch
import triton
import triton.language as tl


@triton.jit
def peak_kernel(x_ptr, peak_ptr, n, BLOCK_SIZE: tl.constexpr):
    top = tl.zeros((BLOCK_SIZE,), tl.float32)
    step = tl.num_programs(0) * BLOCK_SIZE
    for start in range(tl.program_id(0) * BLOCK_SIZE, n, step):
        offsets = start + tl.arange(0, BLOCK_SIZE)
        x = tl.load(x_ptr + offsets, mask=offsets < n, other=0.0).to(tl.float32)
        top = tl.maximum(top, tl.abs(x), tl.PropagateNan.ALL)
    mine = tl.max(top, axis=0)
    tl.store(peak_ptr, tl.maximum(tl.load(peak_ptr), mine))


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def update_peak(x, peak, BLOCK_SIZE=8192):
    grid = (min(vector_cores(), triton.cdiv(x.numel(), BLOCK_SIZE)),)
    peak_kernel[grid](x, peak, x.numel(), BLOCK_SIZE)
