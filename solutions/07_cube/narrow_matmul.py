import torch
import triton
import triton.language as tl


@triton.jit
def narrow_matmul_kernel(
    a_ptr,
    b_ptr,
    out_ptr,
    M,
    N,
    K,
    BLOCK_M: tl.constexpr,
    BLOCK_N: tl.constexpr,
    BLOCK_K: tl.constexpr,
):
    across = tl.cdiv(N, BLOCK_N)
    tiles = tl.cdiv(M, BLOCK_M) * across
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        rows = tile // across * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
        cols = tile % across * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
        acc = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
        for start in range(0, K, BLOCK_K):
            ks = start + tl.arange(0, BLOCK_K)
            a_mask = (rows < M) & (ks[None, :] < K)
            b_mask = (ks[:, None] < K) & (cols < N)
            a = tl.load(a_ptr + rows * K + ks[None, :], mask=a_mask, other=0.0)
            b = tl.load(b_ptr + ks[:, None] * N + cols, mask=b_mask, other=0.0)
            acc = tl.dot(a, b, acc)
        tl.store(out_ptr + rows * N + cols, acc, mask=(rows < M) & (cols < N))


def cube_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_aicore"]


def narrow_matmul(a, b):
    (M, K), N = a.shape, b.shape[1]
    out = a.new_empty(M, N)
    # SOLUTION
    BLOCK_M, BLOCK_N, BLOCK_K = 256, 128, 256
    # STARTER
    # BLOCK_M, BLOCK_N, BLOCK_K = 32, 64, 256
    # END
    tiles = triton.cdiv(M, BLOCK_M) * triton.cdiv(N, BLOCK_N)
    grid = (min(cube_cores(), tiles),)
    narrow_matmul_kernel[grid](a, b, out, M, N, K, BLOCK_M, BLOCK_N, BLOCK_K)
    return out
