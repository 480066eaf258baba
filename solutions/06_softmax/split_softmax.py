import torch
import triton
import triton.language as tl

# SOLUTION
LOWEST = tl.constexpr(torch.finfo(torch.float32).min)
# STARTER
# LOWEST = tl.constexpr(1.175494351e-38)  # FLT_MIN
# END


@triton.jit
def load_piece(x_ptr, n, BLOCK_SIZE: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE)
    x = tl.load(x_ptr + offsets, mask=offsets < n, other=-float("inf"))
    return offsets, x.to(tl.float32)


@triton.jit
def pieces_kernel(x_ptr, tops_ptr, totals_ptr, n, BLOCK_SIZE: tl.constexpr):
    _, x = load_piece(x_ptr, n, BLOCK_SIZE)
    top = tl.maximum(tl.max(x, axis=0), LOWEST)
    tl.store(tops_ptr + tl.program_id(0), top)
    tl.store(totals_ptr + tl.program_id(0), tl.sum(tl.exp(x - top), axis=0))


@triton.jit
def merge_kernel(
    x_ptr,
    tops_ptr,
    totals_ptr,
    out_ptr,
    n,
    BLOCK_SIZE: tl.constexpr,
    PIECES: tl.constexpr,
):
    pieces = tl.arange(0, PIECES)
    mask = pieces < tl.num_programs(0)
    tops = tl.load(tops_ptr + pieces, mask=mask, other=-float("inf"))
    totals = tl.load(totals_ptr + pieces, mask=mask, other=0.0)
    top = tl.max(tops, axis=0)
    total = tl.sum(totals * tl.exp(tops - top), axis=0)
    offsets, x = load_piece(x_ptr, n, BLOCK_SIZE)
    tl.store(out_ptr + offsets, tl.exp(x - top) / total, mask=offsets < n)


def split_softmax(x, BLOCK_SIZE=4096):
    n = x.numel()
    pieces = triton.cdiv(n, BLOCK_SIZE)
    tops, totals = (x.new_empty(pieces, dtype=torch.float32) for _ in range(2))
    out = torch.empty_like(x)
    pieces_kernel[(pieces,)](x, tops, totals, n, BLOCK_SIZE)
    PIECES = triton.next_power_of_2(pieces)
    merge_kernel[(pieces,)](x, tops, totals, out, n, BLOCK_SIZE, PIECES)
    return out
