import torch
import triton
import triton.language as tl


@triton.jit
def fused_linear_kernel(
    x_ptr,
    w_ptr,
    bias_ptr,
    out_ptr,
    M,
    N,
    K,
    BLOCK_M: tl.constexpr,
    BLOCK_N: tl.constexpr,
    BLOCK_K: tl.constexpr,
):
    # x is (M, K), w is (K, N), bias is (N,) and out is (M, N).
    across = tl.cdiv(N, BLOCK_N)
    tiles = tl.cdiv(M, BLOCK_M) * across
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        rows = tile // across * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
        cols = tile % across * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
        # Your code here. Lines in ours: 11.


def cube_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_aicore"]


def fused_linear(x, w, bias):
    (M, K), N = x.shape, w.shape[1]
    out = x.new_empty(M, N)
    BLOCK_M, BLOCK_N, BLOCK_K = 64, 64, 64
    sizes = BLOCK_M, BLOCK_N, BLOCK_K
    tiles = triton.cdiv(M, BLOCK_M) * triton.cdiv(N, BLOCK_N)
    grid = (min(cube_cores(), tiles),)
    fused_linear_kernel[grid](x, w, bias, out, M, N, K, *sizes)
    return out
