import torch
import triton
import triton.language as tl

CONFIGS = [
    triton.Config({"BLOCK_M": m, "BLOCK_N": n}, num_warps=warps, num_stages=stages)
    for m in (4, 32, 256)
    for n in (32, 256, 1024)
    for warps in (4, 8)
    for stages in (2, 3, 4)
]


@triton.jit
def rescale_kernel(
    x_ptr, scale_ptr, out_ptr, n_rows, n_cols, BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr
):
    across = tl.cdiv(n_cols, BLOCK_N)
    for tile in range(tl.program_id(0), tl.cdiv(n_rows, BLOCK_M) * across, tl.num_programs(0)):
        rows = tile // across * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
        cols = tile % across * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
        mask = (rows < n_rows) & (cols < n_cols)
        x = tl.load(x_ptr + rows * n_cols + cols, mask=mask, care_padding=False)
        scale = tl.load(scale_ptr + cols, mask=cols < n_cols, care_padding=False)
        z = x.to(tl.float32) * scale.to(tl.float32)
        tl.store(out_ptr + rows * n_cols + cols, z * tl.sigmoid(z), mask=mask)


tuned_kernel = triton.autotune(CONFIGS, key=["n_rows", "n_cols"])(rescale_kernel)


def vector_cores():
    utils = triton.runtime.driver.active.utils
    return utils.get_device_properties(torch.npu.current_device())["num_vectorcore"]


def rescale(x, scale, kernel=tuned_kernel, **sizes):
    out = torch.empty_like(x)
    kernel[(vector_cores(),)](x, scale, out, *x.shape, **sizes)
    return out


def rescale_both(wide, wide_scale, tall, tall_scale):
    return rescale(wide, wide_scale), rescale(tall, tall_scale)
