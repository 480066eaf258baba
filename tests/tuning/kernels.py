import torch
import triton
import triton.language as tl


@triton.jit
def scale_kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out_ptr + offsets, 2 * tl.load(x_ptr + offsets, offsets < n), offsets < n)


def scale(x, BLOCK=256, fixed=False):
    out, n = torch.empty_like(x), x.numel()
    grid = (triton.cdiv(n, BLOCK),) if fixed else lambda meta: (triton.cdiv(n, meta["BLOCK"]),)
    scale_kernel[grid](x, out, n, BLOCK)
    return out


@triton.jit
def row_sum_kernel(x_ptr, out_ptr, rows, N: tl.constexpr, B: tl.constexpr, R: tl.constexpr):
    columns = tl.arange(0, B)[None, :]
    for first in range(tl.program_id(0) * R, rows, tl.num_programs(0) * R):
        row = first + tl.arange(0, R)
        inside = (row[:, None] < rows) & (columns < N)
        x = tl.load(x_ptr + row[:, None] * N + columns, inside, 0.0).to(tl.float32)
        tl.store(out_ptr + row, tl.sum(x * tl.exp(x), 1), row < rows)


def row_sum(x, B, R=1, programs=40):
    out = torch.empty(len(x), device=x.device)
    row_sum_kernel[(programs,)](x, out, *x.shape, B, R)
    return out


@triton.heuristics({"EVEN": lambda given: given["n"] % given["BLOCK"] == 0})
@triton.jit
def copy_kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr, EVEN: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    if EVEN:
        tl.store(out_ptr + offsets, tl.load(x_ptr + offsets))
    else:
        tl.store(out_ptr + offsets, tl.load(x_ptr + offsets, offsets < n), offsets < n)


def copy(x, out):
    copy_kernel[lambda meta: (triton.cdiv(len(x), meta["BLOCK"]),)](x, out, len(x), BLOCK=64)


@triton.jit
def fill_kernel(out_ptr, BLOCK: tl.constexpr, STEP: tl.constexpr):
    for start in range(0, BLOCK, STEP):
        offsets = tl.program_id(0) * BLOCK + start + tl.arange(0, STEP)
        tl.store(out_ptr + offsets, offsets.to(tl.float32))


@triton.jit
def add_one_kernel(out_ptr, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out_ptr + offsets, tl.load(out_ptr + offsets) + 1)


@triton.jit
def misspelt_kernel(out_ptr, BLOCK: tl.constexpr):
    tl.store(out_ptr + tl.arange(0, BLOCK), 1.0, maks=None)
