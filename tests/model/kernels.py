"""Kernels for the model's tests, and short ways to estimate them."""

import torch
import triton
import triton.language as tl

from npulab import compiler
from npulab.chips import find_chip
from npulab.launching import capture
from npulab.model import parameters
from npulab.model.timing import time_launch
from npulab.model.workload import trace_launch
from npulab.targets.cpu import Cpu

CHIP = find_chip("910B3")


def launch_of(kernel, grid, *arguments, **keywords):
    (launch,) = capture.launches_of(lambda: kernel[grid](*arguments, **keywords))
    return launch


def estimate(launch, chip=CHIP):
    (outcome,) = Cpu(chip).profile([launch])
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


def timed(launch, exhaustive):
    """The duration and the bytes moved, with or without the model's short cuts."""
    program = compiler.compile_launch(launch, CHIP).program
    arguments = list(launch.runtime_arguments.values())
    workload = trace_launch(program, launch.grid, arguments, exhaustive=exhaustive)
    timing = time_launch(workload, CHIP, parameters.fitted(), exhaustive=exhaustive)
    moved = sum(step.move.bytes * times for step, times in workload.steps.items() if step.move)
    return timing.duration_us, moved


def line_with(profile, text):
    (line,) = (at.line for at in profile.source if text in at.text)
    return line


@triton.jit(do_not_specialize=["count", "share"])
def exponential(x_ptr, out_ptr, count, share, TILE: tl.constexpr):
    begin = tl.program_id(0) * share
    end = tl.minimum(begin + share, count)
    for start in range(begin, end, TILE):
        index = start + tl.arange(0, TILE)
        x = tl.load(x_ptr + index, mask=index < end)
        tl.store(out_ptr + index, tl.exp(x), mask=index < end)


def exponential_of(count, blocks, **options):
    x, out = torch.empty(count), torch.empty(count)
    share = triton.cdiv(count, blocks)
    return launch_of(exponential, (blocks,), x, out, count, share, TILE=2048, **options)


@triton.jit(do_not_specialize=["rows", "width"])
def flattened_tiles(x_ptr, rows, width, TILE: tl.constexpr):
    across = tl.cdiv(width, TILE)
    for tile in range(tl.program_id(0), rows * across, tl.num_programs(0)):
        column = tile % across * TILE + tl.arange(0, TILE)
        where = x_ptr + tile // across * width + column
        tl.store(where, tl.load(where, mask=column < width) * 2, mask=column < width)


@triton.jit
def shuffled_triangle(x_ptr, out_ptr, side, TILE: tl.constexpr):
    task, offsets = tl.program_id(0), tl.arange(0, TILE)
    total = tl.zeros((TILE,), tl.float32)
    for tile in range((task + task // side) % side + 1):
        total += tl.load(x_ptr + tile * TILE + offsets)
    tl.store(out_ptr + task * TILE + offsets, total)


@triton.jit
def masked_sum(x_ptr, out_ptr, width, AS: tl.constexpr, TILE: tl.constexpr):
    column = tl.arange(0, TILE)
    x = tl.load(x_ptr + tl.program_id(0) * TILE + column)
    kept = tl.where(column.to(AS) < width, x, 0.0)
    tl.store(out_ptr + tl.program_id(0), tl.sum(kept, 0))


@triton.jit
def copy_tile(x_ptr, out_ptr, stride, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    index = tl.arange(0, ROWS)[:, None] * stride + tl.arange(0, COLUMNS)[None, :]
    tl.store(out_ptr + index, tl.load(x_ptr + index))


@triton.jit
def gather(x_ptr, index_ptr, out_ptr, TILE: tl.constexpr):
    offsets = tl.arange(0, TILE)
    tl.store(out_ptr + offsets, tl.load(x_ptr + tl.load(index_ptr + offsets)))


@triton.jit
def ragged_sum(x_ptr, length_ptr, out_ptr, HOW: tl.constexpr, TILE: tl.constexpr):
    offsets = tl.arange(0, TILE)
    if HOW == "own":
        length = tl.load(length_ptr + tl.program_id(0))
    elif HOW == "longest":
        length = tl.max(tl.load(length_ptr + tl.arange(0, 8)) + 1, 0) - 1
    else:
        length = tl.argmax(tl.load(x_ptr + offsets), 0)
    total = tl.zeros((TILE,), tl.float32)
    for tile in range(length):
        total += tl.load(x_ptr + tile * TILE + offsets)
    tl.store(out_ptr + tl.program_id(0) * TILE + offsets, total)


@triton.jit(do_not_specialize=["stop", "step"])
def counting(x_ptr, stop, step, TILE: tl.constexpr):
    where = x_ptr + tl.arange(0, TILE)
    counter = 0
    while counter != stop:
        tl.store(where, tl.load(where) + 1)
        counter += step


@triton.jit
def delay(x_ptr, out_ptr, lag, TILE: tl.constexpr):
    source = tl.arange(0, TILE) - lag
    x = tl.load(x_ptr + source, mask=source >= 0, other=0.0)
    tl.store(out_ptr + tl.arange(0, TILE), x)


@triton.jit
def matmul(a_ptr, b_ptr, c_ptr, size, TILE: tl.constexpr):
    row = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    column = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    a_ptrs = a_ptr + row * size + tl.arange(0, TILE)[None, :]
    b_ptrs = b_ptr + tl.arange(0, TILE)[:, None] * size + column
    total = tl.zeros((TILE, TILE), tl.float32)
    for _ in range(0, size, TILE):
        total = tl.dot(tl.load(a_ptrs), tl.load(b_ptrs), total)
        a_ptrs += TILE
        b_ptrs += TILE * size
    tl.store(c_ptr + row * size + column, total.to(tl.float16))


def matmul_of(size):
    matrices = [torch.empty(size, size, dtype=torch.float16) for _ in range(3)]
    return launch_of(matmul, (size // 128, size // 128), *matrices, size, TILE=128)


@triton.jit
def causal_attention(q_ptr, k_ptr, v_ptr, out_ptr, length, TILE: tl.constexpr):
    head = tl.program_id(1) * length * TILE
    tile = tl.arange(0, TILE)[:, None] * TILE + tl.arange(0, TILE)[None, :]
    mine = head + tl.program_id(0) * TILE * TILE + tile
    q = tl.load(q_ptr + mine)
    weights = tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, TILE), tl.float32)
    for step in range(tl.program_id(0) + 1):
        theirs = head + step * TILE * TILE + tile
        scores = tl.exp(tl.dot(q, tl.trans(tl.load(k_ptr + theirs))))
        weights += tl.sum(scores, 1)
        total = total * 0.5 + tl.dot(scores.to(tl.float16), tl.load(v_ptr + theirs))
    tl.store(out_ptr + mine, (total / weights[:, None]).to(tl.float16))


def attention_of(length, heads):
    tensors = [torch.empty(heads, length, 64, dtype=torch.float16) for _ in range(4)]
    return launch_of(causal_attention, (length // 64, heads), *tensors, length, TILE=64)


@triton.jit(do_not_specialize=["count", "passes"])
def sum_again(x_ptr, out_ptr, count, passes, HOW: tl.constexpr, TILE: tl.constexpr):
    """Reads all of x `passes` times, in one of several orders."""
    total, lane = tl.zeros((TILE,), tl.float32), tl.arange(0, TILE)
    core, cores, tiles = tl.program_id(1), tl.num_programs(1), count // TILE
    if HOW == "loop":
        for _turn in range(passes):
            for tile in range(core, tiles, cores):
                total += tl.load(x_ptr + tile * TILE + lane)
    elif HOW == "while":
        turn = 0
        while turn < passes:
            for tile in range(core, tiles, cores):
                total += tl.load(x_ptr + tile * TILE + lane)
            turn += 1
    elif HOW == "remainder":
        for tile in range(core, tiles * passes, cores):
            total += tl.load(x_ptr + tile % tiles * TILE + lane)
    elif HOW == "grid":
        for tile in range(core, tiles, cores):
            total += tl.load(x_ptr + tile * TILE + lane)
    else:
        for tile in range(core, tiles, cores):
            for turn in range(passes):
                total += tl.load(x_ptr + tile * TILE + lane, mask=lane >= turn - passes)
    tl.store(out_ptr + core * TILE + lane, total)


@triton.jit
def pointers_first(x_ptr, out_ptr, a, b):
    index = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(out_ptr + index, tl.load(x_ptr + index) * a + b)


@triton.jit
def pointers_between(a, x_ptr, b, out_ptr):
    index = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(out_ptr + index, tl.load(x_ptr + index) * a + b)


@triton.jit
def many_arguments(x_ptr, out_ptr, a, b, c, d):
    index = tl.program_id(0) * 64 + tl.arange(0, 64)
    tl.store(out_ptr + index, tl.load(x_ptr + index) * (a + c) + (b + d))


@triton.jit
def count_live(ids_ptr, counts_ptr, n, ROWS: tl.constexpr):
    rows, columns = tl.arange(0, ROWS)[:, None], tl.arange(0, 2)[None, :]
    live = (rows < n) & (columns < 2)
    ids = tl.load(ids_ptr + rows * 2 + tl.minimum(columns, 1), mask=live, other=-1)
    ids = tl.reshape(ids, [2 * ROWS])
    counted = tl.reshape(live, [2 * ROWS]) & (ids >= 0)
    tl.atomic_add(counts_ptr + tl.where(counted, ids, 0), 1, mask=counted)
