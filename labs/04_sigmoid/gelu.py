import torch
import triton
import triton.language as tl


@triton.jit
def gelu_of(x):
    # 0.5 * x * (1 + tanh(u)) is x * sigmoid(2 * u).
    return x * tl.sigmoid(x * (1.5957691 + 0.0713548 * x * x))


@triton.jit
def gelu_kernel(
    x_ptr,
    out_ptr,
    n,
    BLOCK_SIZE: tl.constexpr,
):
    offsets = tl.program_id(0) * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE)
    mask = offsets < n
    x = tl.load(x_ptr + offsets, mask=mask)
    tl.store(out_ptr + offsets, gelu_of(x.to(tl.float32)), mask=mask)


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def gelu(x):
    out, n = torch.empty_like(x), x.numel()
    gelu_kernel[(triton.cdiv(n, 1024),)](x, out, n, BLOCK_SIZE=1024)
    return out
