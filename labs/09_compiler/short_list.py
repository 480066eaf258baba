import torch
import triton
import triton.language as tl

CONFIGS = [
    triton.Config({"BLOCK_M": m, "BLOCK_N": n}, num_warps=w, num_stages=s)
    for m in (4, 32, 256)
    for n in (32, 256, 1024)
    for w in (4, 8)
    for s in (2, 3, 4)
]


@triton.jit
def rescale_kernel(
    x_ptr, scale_ptr, out_ptr, n_rows, n_cols,
    BLOCK_M: tl.constexpr, BLOCK_N: tl.constexpr,
):
    across = tl.cdiv(n_cols, BLOCK_N)
    tiles = tl.cdiv(n_rows, BLOCK_M) * across
    for tile in range(tl.program_id(0), tiles, tl.num_programs(0)):
        rows = tile // across * BLOCK_M + tl.arange(0, BLOCK_M)[:, None]
        cols = tile % across * BLOCK_N + tl.arange(0, BLOCK_N)[None, :]
        in_row = cols < n_cols
        mask = (rows < n_rows) & in_row
        x = tl.load(x_ptr + rows * n_cols + cols, mask=mask, care_padding=False)
        scale = tl.load(scale_ptr + cols, mask=in_row, care_padding=False)
        z = x.to(tl.float32) * scale.to(tl.float32)
        tl.store(out_ptr + rows * n_cols + cols, z * tl.sigmoid(z), mask=mask)


tune = triton.autotune(CONFIGS, key=["n_rows", "n_cols"])
tuned_kernel = tune(rescale_kernel)


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def rescale(x, scale, kernel=tuned_kernel, **sizes):
    out = torch.empty_like(x)
    kernel[(vector_cores(),)](x, scale, out, *x.shape, **sizes)
    return out


def rescale_both(wide, wide_scale, tall, tall_scale):
    return rescale(wide, wide_scale), rescale(tall, tall_scale)
