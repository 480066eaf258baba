"""How long the emulator takes over typical launches, in processor time on one thread."""

from __future__ import annotations

import sys
import time
import timeit
from collections.abc import Callable

import torch
import triton
import triton.language as tl

from npulab.targets.support import resolver

ATTENTION_GOAL_S = 3.0


@triton.jit
def sigmoid(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + i, mask=i < n)
    tl.store(out_ptr + i, 1 / (1 + tl.exp(-x)), mask=i < n)


@triton.jit
def layer_norm(x_ptr, out_ptr, n, BLOCK: tl.constexpr):
    column = tl.arange(0, BLOCK)
    cell = tl.program_id(0) * n + column
    x = tl.load(x_ptr + cell, mask=column < n, other=0.0).to(tl.float32)
    centred = tl.where(column < n, x - tl.sum(x, 0) / n, 0.0)
    scale = tl.rsqrt(tl.sum(centred * centred, 0) / n + 1e-5)
    tl.store(out_ptr + cell, centred * scale, mask=column < n)


@triton.jit
def attention(q_ptr, k_ptr, v_ptr, out_ptr, n, HEAD: tl.constexpr, TILE: tl.constexpr):
    tile = tl.arange(0, TILE)[:, None] * HEAD + tl.arange(0, HEAD)[None, :]
    mine = tl.program_id(0) * TILE * HEAD + tile
    q = tl.load(q_ptr + mine)
    top = tl.full([TILE], -float("inf"), tl.float32)
    total = tl.zeros([TILE], tl.float32)
    out = tl.zeros([TILE, HEAD], tl.float32)
    for start in range(0, n, TILE):
        scores = tl.dot(q, tl.trans(tl.load(k_ptr + start * HEAD + tile))) * HEAD**-0.5
        new_top = tl.maximum(top, tl.max(scores, 1))
        weights, shrink = tl.exp(scores - new_top[:, None]), tl.exp(top - new_top)
        total = total * shrink + tl.sum(weights, 1)
        v = tl.load(v_ptr + start * HEAD + tile)
        out = tl.dot(weights.to(v.dtype), v, out * shrink[:, None])
        top = new_top
    tl.store(out_ptr + mine, out / total[:, None])


def timed(title: str, launch: Callable[[torch.Tensor], object], expected: torch.Tensor) -> float:
    out = torch.empty_like(expected)
    start = time.process_time()
    launch(out)
    seconds = time.process_time() - start
    torch.testing.assert_close(out, expected, atol=4e-3, rtol=4e-3)
    print(f"{title}: {seconds:.2f} s")
    return seconds


def main() -> int:
    torch.set_num_threads(1)
    torch.manual_seed(0)
    start = time.process_time()
    resolver.start("cpu")
    print(f"activate, once torch and Triton are imported: {time.process_time() - start:.2f} s")
    for device in ("cpu", "npu"):
        small = torch.ones(8, device=device)
        seconds = timeit.timeit(small.neg, timer=time.process_time, number=20_000)
        print(f"one small torch call on {device}: {seconds / 20_000 * 1e6:.1f} µs")

    x = torch.randn(1_000_000, device="npu")
    timed(
        "sigmoid, 1,000,000 fp32, 977 programs",
        lambda out: sigmoid[(977,)](x, out, len(x), 1024),
        x.sigmoid(),
    )
    rows = torch.randn(4096, 1000, device="npu").half()
    timed(
        "layer norm, 4096×1000 fp16, a program a row",
        lambda out: layer_norm[(4096,)](rows, out, 1000, 1024),
        torch.nn.functional.layer_norm(rows, [1000]),
    )
    q, k, v = torch.randn(3, 1024, 64, device="npu").half()
    seconds = timed(
        f"attention, 1024×64 fp16, tiles of 64 (goal: under {ATTENTION_GOAL_S:g} s)",
        lambda out: attention[(16,)](q, k, v, out, 1024, 64, 64),
        ((q.float() @ k.float().T / 8).softmax(1) @ v.float()).half(),
    )
    return 0 if seconds < ATTENTION_GOAL_S else 1


if __name__ == "__main__":
    sys.exit(main())
