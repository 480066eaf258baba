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
    for tile in range(tl.program_id(0), tl.cdiv(M, BLOCK_M) * across, tl.num_programs(0)):
        rows = tile // across * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
        cols = tile % across * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
        # SOLUTION
        acc = tl.zeros((BLOCK_M, BLOCK_N), tl.float32)
        for start in range(0, K, BLOCK_K):
            ks = start + tl.arange(0, BLOCK_K)
            x_mask, w_mask = (rows < M) & (ks[None, :] < K), (ks[:, None] < K) & (cols < N)
            x = tl.load(x_ptr + rows * K + ks[None, :], mask=x_mask, other=0.0)
            w = tl.load(w_ptr + ks[:, None] * N + cols, mask=w_mask, other=0.0)
            acc = tl.dot(x, w, acc)
        acc += tl.load(bias_ptr + cols, mask=cols < N, other=0.0).to(tl.float32)
        y = acc * tl.sigmoid(acc)
        tl.store(out_ptr + rows * N + cols, y, mask=(rows < M) & (cols < N))
        # END


def cube_cores():
    utils = triton.runtime.driver.active.utils
    return utils.get_device_properties(torch.npu.current_device())["num_aicore"]


def fused_linear(x, w, bias):
    (M, K), N = x.shape, w.shape[1]
    out = x.new_empty(M, N)
    # SOLUTION
    BLOCK_M, BLOCK_N, BLOCK_K = 128, 256, 256
    # STARTER
    # BLOCK_M, BLOCK_N, BLOCK_K = 64, 64, 64  # get the values right, then choose these
    # END
    grid = (min(cube_cores(), triton.cdiv(M, BLOCK_M) * triton.cdiv(N, BLOCK_N)),)
    fused_linear_kernel[grid](x, w, bias, out, M, N, K, BLOCK_M, BLOCK_N, BLOCK_K)
    return out
