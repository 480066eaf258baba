import torch
import triton
import triton.language as tl


@triton.jit
def gate_kernel(x_ptr, gate_ptr, out_ptr, heads, D: tl.constexpr):
    row = tl.program_id(0) * heads + tl.program_id(1)
    offsets = row * D + tl.arange(0, D)
    gate = tl.load(gate_ptr + row).to(tl.float32)
    x = tl.load(x_ptr + offsets).to(tl.float32)
    tl.store(out_ptr + offsets, x * tl.sigmoid(gate))


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def head_gate(x, gate):
    tokens, heads, D = x.shape
    out = torch.empty_like(x)
    gate_kernel[tokens, heads](x, gate, out, heads, D, num_warps=1)
    return out
