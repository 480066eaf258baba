"""How soon the explorer answers a slider, with an empty compiler cache, and its size on the site.

Run: python benchmarks/slider_latency.py
"""

import os
import statistics
import sys
import tempfile
import time

import torch
import triton
import triton.language as tl

import npulab

AXES = {
    "BLOCK_SIZE": [1024, 2048, 4096, 8192, 16384, 25000, 32768, 65536],
    "SUB_BLOCK_SIZE": [1024, 4096, 8192, 16384, 25000],
}
# One slider moves at a time. The last two settings overflow UB.
MOVES = [(0, 1), (0, 3), (1, 1), (0, 5), (1, 2), (1, 3), (0, 7), (1, 4), (0, 6)]


@triton.jit
def sigmoid_kernel(x_ptr, y_ptr, n, BLOCK_SIZE: tl.constexpr, SUB_BLOCK_SIZE: tl.constexpr):
    start = tl.program_id(0) * BLOCK_SIZE
    end = tl.minimum(start + BLOCK_SIZE, n)
    for sub in range(0, BLOCK_SIZE, SUB_BLOCK_SIZE):
        offsets = start + sub + tl.arange(0, SUB_BLOCK_SIZE)
        x = tl.load(x_ptr + offsets, mask=offsets < end)
        tl.store(y_ptr + offsets, 1 / (1 + tl.exp(-x)), mask=offsets < end)


def sigmoid(x, BLOCK_SIZE, SUB_BLOCK_SIZE):
    y = torch.empty_like(x)
    grid = (triton.cdiv(x.numel(), BLOCK_SIZE),)
    sigmoid_kernel[grid](x, y, x.numel(), BLOCK_SIZE, SUB_BLOCK_SIZE)
    return y


def walk(explorer) -> list[float]:
    """Seconds from each move until the new picture is handed to the browser."""
    sliders, seconds = list(explorer.sliders.values()), []
    for axis, index in MOVES:
        before, start = explorer.picture.value, time.perf_counter()
        sliders[axis].index = index
        seconds.append(time.perf_counter() - start)
        assert explorer.picture.value != before, "the picture did not change"
    return seconds


def report(name: str, seconds: list[float], goal: float) -> bool:
    median, worst = statistics.median(seconds), max(seconds)
    print(f"{name}: median {median:.3f} s, worst {worst:.3f} s (goal: {goal} s)")
    return worst <= goal


def main() -> int:
    device = npulab.setup(target="cpu")
    x = torch.randn(1_000_000, device=device)
    explorer = npulab.explore(sigmoid, x, **AXES)
    met = [report("a new value", walk(explorer), 2)]
    for slider in explorer.sliders.values():
        slider.index = 0
    met.append(report("a value seen before", walk(explorer), 0.1))

    os.environ["NPULAB_STATIC"] = "1"
    npulab.sweep(sigmoid, x, values=False, **AXES)
    start = time.process_time()
    size = len(npulab.explore(sigmoid, x, values=False, **AXES).html.encode()) / 1000
    took = time.process_time() - start
    print(f"40 settings on the site: {size:.0f} KB (goal: 500 KB), {took:.2f} s of CPU once cached")
    return 0 if all(met) and size < 500 else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        os.environ["NPULAB_CACHE"] = cache
        sys.exit(main())
