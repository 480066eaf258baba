import torch
import triton
import triton.language as tl


@triton.jit
def dequantise_kernel(
    codes_ptr, tables_ptr, out_ptr, n_rows, n_cols,
    ENTRIES: tl.constexpr, BLOCK_N: tl.constexpr,
):
    for row in range(tl.program_id(0), n_rows, tl.num_programs(0)):
        for start in range(0, n_cols, BLOCK_N):
            cols = start + tl.arange(0, BLOCK_N)
            mask = cols < n_cols
            codes = tl.load(codes_ptr + row * n_cols + cols, mask=mask, other=0)
            weights = tl.load(tables_ptr + row * ENTRIES + codes.to(tl.int32))
            tl.store(out_ptr + row * n_cols + cols, weights, mask=mask)


def vector_cores():
    utils = triton.runtime.driver.active.utils
    device = torch.npu.current_device()
    return utils.get_device_properties(device)["num_vectorcore"]


def dequantise(codes, tables, BLOCK_N=4096):
    out = tables.new_empty(codes.shape)
    grid, ENTRIES = (vector_cores(),), tables.shape[1]
    dequantise_kernel[grid](codes, tables, out, *codes.shape, ENTRIES, BLOCK_N)
    return out
