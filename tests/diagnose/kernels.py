"""Kernels with one known fault each, and their cures."""

import triton
import triton.language as tl


@triton.jit
def sigmoid(x, out, n, BLOCK: tl.constexpr, SUB: tl.constexpr):
    start = tl.program_id(0) * BLOCK
    for offset in range(0, BLOCK, SUB):
        i = start + offset + tl.arange(0, SUB)
        tl.store(out + i, tl.sigmoid(tl.load(x + i, mask=i < n)), mask=i < n)


@triton.jit
def clip_early(x, positions, out, limit, CAST: tl.constexpr, TILE: tl.constexpr):
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)
    position = tl.load(positions + i)
    if CAST:
        position = position.to(tl.float32)
    early = position < limit
    tl.store(out + i, tl.where(early, tl.load(x + i), 0.0))


@triton.jit
def page_slot(positions, out, page, HOW: tl.constexpr, TILE: tl.constexpr):
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)
    position = tl.load(positions + i)
    if HOW == "remainder":
        slot = position % page
    elif HOW == "and":
        slot = position.to(tl.int32) & (page - 1)
    else:
        narrow = position.to(tl.int32)
        slot = narrow - narrow // page * page
    tl.store(out + i, slot)


@triton.jit
def take(x, indices, out, TILE: tl.constexpr):
    i = tl.program_id(0) * TILE + tl.arange(0, TILE)
    picked = tl.load(x + tl.load(indices + i))
    tl.store(out + i, picked)


@triton.jit
def delay(x, out, lag, TILE: tl.constexpr):
    i = tl.arange(0, TILE)
    earlier = tl.load(x + i - lag, mask=i - lag >= 0, other=0.0)
    tl.store(out + i, earlier)


@triton.jit
def copy_columns(x, out, stride, TURNS: tl.constexpr, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    columns = tl.arange(0, COLUMNS)[None, :]
    for turn in range(TURNS):
        rows = (tl.program_id(0) * TURNS + turn) * ROWS + tl.arange(0, ROWS)[:, None]
        tile = tl.load(x + rows * stride + columns)
        tl.store(out + rows * COLUMNS + columns, tile)


@triton.jit
def running_sum(x, out, AXIS: tl.constexpr, SIDE: tl.constexpr):
    i = tl.arange(0, SIDE)[:, None] * SIDE + tl.arange(0, SIDE)[None, :]
    sums = tl.cumsum(tl.load(x + i), AXIS)
    tl.store(out + i, sums)


@triton.jit
def silu_rows(x, out, rows, columns, TILE: tl.constexpr, CARE: tl.constexpr):
    i = tl.arange(0, TILE)
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        tile = tl.load(x + row * columns + i, mask=i < columns, care_padding=CARE)
        tl.store(out + row * columns + i, tile * tl.sigmoid(tile), mask=i < columns)


@triton.jit
def sigmoid_in_place(x, TURNS: tl.constexpr, TILE: tl.constexpr):
    for turn in range(TURNS):
        i = (tl.program_id(0) * TURNS + turn) * TILE + tl.arange(0, TILE)
        tl.store(x + i, tl.sigmoid(tl.load(x + i)))


@triton.jit
def best_of_rows(x, out, n, ROWS: tl.constexpr):
    columns = tl.arange(0, 256)[None, :]
    for first in range(tl.program_id(0) * ROWS, n, tl.num_programs(0) * ROWS):
        rows = first + tl.arange(0, ROWS)[:, None]
        scores = tl.load(x + rows * 256 + columns, mask=rows < n, other=0.0)
        for rank in range(2):
            at = tl.argmax(scores, 1)[:, None].to(tl.float32)
            scores = tl.where(columns.to(tl.float32) == at, -1.0 * rank, scores)
        tl.store(out + rows * 256 + columns, scores, mask=rows < n)


@triton.jit
def unpack_bits(words, out, BY_WEIGHTS: tl.constexpr):
    weights = 1 << tl.arange(0, 32)
    for start in range(0, 256, 32):
        packed = tl.load(words + tl.program_id(0) * 256 + start + tl.arange(0, 32))
        if BY_WEIGHTS:
            bits = (packed[:, None] & weights[None, :]) != 0
        else:
            bits = ((packed[:, None] >> tl.arange(0, 32)[None, :]) & 1) != 0
        offsets = (tl.program_id(0) * 256 + start) * 32 + tl.arange(0, 1024)
        tl.store(out + offsets, tl.where(tl.reshape(bits, (1024,)), 1.0, 0.0))


@triton.jit
def square_product(a, b, c, n, stride, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros([TILE, TILE], tl.float32)
    for start in range(0, n, TILE):
        k = start + tl.arange(0, TILE)
        left = tl.load(a + rows * stride + k[None, :], (rows < n) & (k[None, :] < n), 0.0)
        right = tl.load(b + k[:, None] * stride + columns, (columns < n) & (k[:, None] < n), 0.0)
        total = tl.dot(left, right, total)
    tl.store(c + rows * stride + columns, total.to(tl.float16), (rows < n) & (columns < n))


@triton.jit
def raise_to(x, out, TILE: tl.constexpr):
    offsets = tl.program_id(0) * TILE + tl.arange(0, TILE)
    value = tl.load(x + offsets)
    power = tl.exp(tl.log(tl.erf(tl.sin(value)) + tl.erf(tl.cos(value)) + 3) * value)
    tl.store(out + offsets, power)


@triton.jit
def copy_groups(x, out, sizes, GROUPS: tl.constexpr):
    start = 0
    for group in range(GROUPS):
        size = tl.load(sizes + group)
        offsets = start + tl.arange(0, 1024)
        inside = offsets < start + size
        tl.store(out + offsets, tl.load(x + offsets, inside), inside)
        start += size


@triton.jit
def repeat_each(x, out, n, TILE: tl.constexpr):
    offsets = tl.arange(0, TILE)
    tl.store(out + offsets, tl.load(x + offsets // 3, offsets < n), offsets < n)
