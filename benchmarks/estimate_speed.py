"""How long an estimate takes once its kernel is compiled, and how that grows with the problem."""

import os
import statistics
import tempfile
import time
from unittest import mock

import torch
import triton
import triton.language as tl

import npulab
from npulab import compiler
from npulab.chips import DEFAULT_CHIP, find_chip
from npulab.course import notebooks
from npulab.launching import capture
from npulab.targets.cpu import Cpu

TYPICAL_S, WORST_S = 0.5, 10
REPEATS = 2


@triton.jit
def sigmoid(x_ptr, out_ptr, count, share, TILE: tl.constexpr):
    for start in range(0, share, TILE):
        index = tl.program_id(0) * share + start + tl.arange(0, TILE)
        x = tl.load(x_ptr + index, mask=index < count)
        tl.store(out_ptr + index, tl.sigmoid(x), mask=index < count)


@triton.jit
def softmax(x_ptr, out_ptr, rows, width, TILE: tl.constexpr):
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        top, total = -float("inf"), 0.0
        for start in range(0, width, TILE):
            column = start + tl.arange(0, TILE)
            x = tl.load(x_ptr + row * width + column, mask=column < width, other=-float("inf"))
            higher = tl.maximum(top, tl.max(x, 0))
            total = total * tl.exp(top - higher) + tl.sum(tl.exp(x - higher), 0)
            top = higher
        for start in range(0, width, TILE):
            column = start + tl.arange(0, TILE)
            x = tl.load(x_ptr + row * width + column, mask=column < width)
            tl.store(out_ptr + row * width + column, tl.exp(x - top) / total, mask=column < width)


@triton.jit
def flat_tiles(x_ptr, rows, width, TILE: tl.constexpr):
    across = tl.cdiv(width, TILE)
    for tile in range(tl.program_id(0), rows * across, tl.num_programs(0)):
        column = tile % across * TILE + tl.arange(0, TILE)
        where = x_ptr + tile // across * width + column
        tl.store(where, tl.load(where, mask=column < width) * 2, mask=column < width)


@triton.jit
def matmul(a_ptr, b_ptr, c_ptr, size, TILE: tl.constexpr):
    row = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    column = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, size, TILE):
        inner = start + tl.arange(0, TILE)
        a = tl.load(a_ptr + row * size + inner[None, :])
        total = tl.dot(a, tl.load(b_ptr + inner[:, None] * size + column), total)
    tl.store(c_ptr + row * size + column, total.to(tl.float16))


@triton.jit
def causal_attention(q_ptr, k_ptr, v_ptr, out_ptr, length, TILE: tl.constexpr):
    lane = tl.arange(0, TILE)
    tile = tl.program_id(1) * length * TILE + lane[:, None] * TILE + lane[None, :]
    first = tl.program_id(0) * TILE
    q = tl.load(q_ptr + tile + first * TILE)
    top, weight = tl.full((TILE,), -1e30, tl.float32), tl.zeros((TILE,), tl.float32)
    total = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, first + TILE, TILE):
        scores = tl.dot(q, tl.trans(tl.load(k_ptr + tile + start * TILE)))
        visible = (first + lane).to(tl.float32)[:, None] >= (start + lane).to(tl.float32)[None, :]
        scores = tl.where(visible, scores, -1e30)
        higher = tl.maximum(top, tl.max(scores, 1))
        shares, fade = tl.exp(scores - higher[:, None]), tl.exp(top - higher)
        v = tl.load(v_ptr + tile + start * TILE)
        total = total * fade[:, None] + tl.dot(shares.to(tl.float16), v)
        top, weight = higher, weight * fade + tl.sum(shares, 1)
    tl.store(out_ptr + tile + first * TILE, (total / weight[:, None]).to(tl.float16))


def tensors(count, *shape):
    return [torch.empty(shape, dtype=torch.float16) for _ in range(count)]


def persistent(heads, length, size, **tiles):
    launcher = notebooks.definitions("08_attention")["flash_attention"]
    launcher(*tensors(3, 1, heads, length, size), cores=20, **tiles)


# Each takes the scale of the problem: 1, or 100 for a hundred times the data.
CASES = {
    "sigmoid, 40 blocks": lambda n: sigmoid[(40,)](
        *tensors(2, n * 10**6), n * 10**6, n * 25000, 5000
    ),
    "sigmoid, a block a tile": lambda n: sigmoid[(n * 245,)](
        *tensors(2, n * 10**6), n * 10**6, 4096, 4096
    ),
    "online softmax": lambda n: softmax[(40,)](*tensors(2, n * 128, 20000), n * 128, 20000, 4096),
    "tiles numbered with %": lambda n: flat_tiles[(40,)](
        *tensors(1, n * 512, 10000), n * 512, 10000, 4096
    ),
    "matmul": lambda n: matmul[(int(n**0.5) * 8,) * 2](
        *tensors(3, n * 1024**2), int(n**0.5) * 1024, 128
    ),
    "causal attention, more heads": lambda n: causal_attention[(32, n * 8)](
        *tensors(4, n * 8, 2048, 64), 2048, 64
    ),
    "causal attention, longer": lambda n: causal_attention[(n * 16, 8)](
        *tensors(4, 8, n * 1024, 64), n * 1024, 64
    ),
    "chapter 8, persistent": lambda n: persistent(n * 20, 2048, 128),
    "the same, 8192 tokens": lambda n: persistent(n * 10, 8192, 128),
    "the same, 16×16 tiles": lambda n: persistent(
        n * 10, 2048, 64, BLOCK_M=16, BLOCK_N=16, BLOCK_EDGE=16
    ),
}


def seconds(call, scale, target):
    """The least CPU time of a few estimates, each into an empty cache."""
    launches = capture.launches_of(lambda: call(scale))
    times = []
    for _ in range(REPEATS):
        with (
            tempfile.TemporaryDirectory() as folder,
            mock.patch.dict(os.environ, NPULAB_CACHE=folder),
        ):
            compiler.compile_launch(launches[0], target.chip)
            start = time.process_time()
            (profile,) = target.profile(launches)
            times.append(time.process_time() - start)
    assert profile.duration_us
    return min(times), "sampled" in profile.caveats


def main():
    npulab.setup("cpu")
    target, every = Cpu(find_chip(DEFAULT_CHIP)), []
    print(f"{'CPU seconds':32}{'1×':>8}{'100×':>8}")
    for name, call in CASES.items():
        (small, _), (large, is_rough) = (seconds(call, scale, target) for scale in (1, 100))
        every += [small, large]
        print(f"{name:32}{small:8.3f}{large:8.3f}{'  sampled' * is_rough}", flush=True)
    print(f"median {statistics.median(every):.2f} s (goal: under {TYPICAL_S})")
    print(f"worst {max(every):.2f} s (goal: under {WORST_S})")


if __name__ == "__main__":
    main()
