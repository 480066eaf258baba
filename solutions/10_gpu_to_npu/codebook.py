import torch
import triton
import triton.language as tl


@triton.jit
def dequantise_kernel(
    codes_ptr, tables_ptr, out_ptr, n_rows, n_cols, ENTRIES: tl.constexpr, BLOCK_N: tl.constexpr
):
    for row in range(tl.program_id(0), n_rows, tl.num_programs(0)):
        # SOLUTION
        table = tl.load(tables_ptr + row * ENTRIES + tl.arange(0, ENTRIES))  # one transfer a row
        # STARTER
        # END
        for start in range(0, n_cols, BLOCK_N):
            cols = start + tl.arange(0, BLOCK_N)
            codes = tl.load(codes_ptr + row * n_cols + cols, mask=cols < n_cols, other=0)
            # SOLUTION
            weights = tl.gather(table, codes.to(tl.int32), axis=0)
            # STARTER
            # weights = tl.load(tables_ptr + row * ENTRIES + codes.to(tl.int32))
            # END
            tl.store(out_ptr + row * n_cols + cols, weights, mask=cols < n_cols)


def vector_cores():
    utils = triton.runtime.driver.active.utils
    return utils.get_device_properties(torch.npu.current_device())["num_vectorcore"]


def dequantise(codes, tables, BLOCK_N=4096):
    out = tables.new_empty(codes.shape)
    grid = (vector_cores(),)
    dequantise_kernel[grid](codes, tables, out, *codes.shape, tables.shape[1], BLOCK_N)
    return out
