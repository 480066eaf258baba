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
