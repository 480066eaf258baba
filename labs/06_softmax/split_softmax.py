import torch
import triton
import triton.language as tl

LOWEST = tl.constexpr(1.175494351e-38)  # FLT_MIN in C


@triton.jit
def load_piece(x_ptr, n, BLOCK_SIZE: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE)
    x = tl.load(x_ptr + offsets, mask=offsets < n, other=-float("inf"))
    return offsets, x.to(tl.float32)


@triton.jit
def pieces_kernel(x_ptr, maxima_ptr, sums_ptr, n, BLOCK_SIZE: tl.constexpr):
    _, x = load_piece(x_ptr, n, BLOCK_SIZE)
    m_i = tl.maximum(tl.max(x, axis=0), LOWEST)
    tl.store(maxima_ptr + tl.program_id(0), m_i)
    tl.store(sums_ptr + tl.program_id(0), tl.sum(tl.exp(x - m_i), axis=0))


@triton.jit
def merge_kernel(
    x_ptr,
    maxima_ptr,
    sums_ptr,
    out_ptr,
    n,
    BLOCK_SIZE: tl.constexpr,
    PIECES: tl.constexpr,
):
    pieces = tl.arange(0, PIECES)
    mask = pieces < tl.num_programs(0)
    maxima = tl.load(maxima_ptr + pieces, mask=mask, other=-float("inf"))
    sums = tl.load(sums_ptr + pieces, mask=mask, other=0.0)
    m_i = tl.max(maxima, axis=0)
    l_i = tl.sum(sums * tl.exp(maxima - m_i), axis=0)
    offsets, x = load_piece(x_ptr, n, BLOCK_SIZE)
    tl.store(out_ptr + offsets, tl.exp(x - m_i) / l_i, mask=offsets < n)


def split_softmax(x, BLOCK_SIZE=4096):
    n = x.numel()
    pieces = triton.cdiv(n, BLOCK_SIZE)
    maxima, sums = (x.new_empty(pieces, dtype=torch.float32) for _ in range(2))
    out = torch.empty_like(x)
    pieces_kernel[(pieces,)](x, maxima, sums, n, BLOCK_SIZE)
    PIECES = triton.next_power_of_2(pieces)
    merge_kernel[(pieces,)](x, maxima, sums, out, n, BLOCK_SIZE, PIECES)
    return out
