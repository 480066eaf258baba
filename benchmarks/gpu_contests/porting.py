"""The GPU's half of chapter 10."""

import torch

from gpu_contests.timing import contest, randn, settings
from npulab.course.notebooks import definitions

GOALS = {}


def tilings():
    """Chapter 10's two sweeps. Each of their points has the number of warps that suits it."""
    chapter, warps = definitions("10_gpu_to_npu"), [4, 8, 16, 32]
    by_tile = {
        str(2**k): settings(chapter["sigmoid"], BLOCK_SIZE=[2**k], num_warps=warps)
        for k in range(7, 16)
    }
    by_programs = {
        str(cores): settings(chapter["portable"], cores=[cores], BLOCK_SIZE=[8192], num_warps=warps)
        for cores in (10, 20, 40, 80, 160, 320, 640, 2048)
    }
    # The NPU's launch as it stands, with Triton's default of four warps.
    unchanged = {"40": settings(chapter["portable"], cores=[40], BLOCK_SIZE=[8192])}
    for name, ours in [("tile", by_tile), ("programs", by_programs), ("untuned", unchanged)]:
        yield from contest(
            name, lambda: [randn(2**24, torch.float32)], lambda x: x.double().sigmoid(), ours
        )


def ports():
    """Chapter 10's kernels as written for a GPU and as ported, at the chapter's sizes."""
    chapter, n = definitions("10_gpu_to_npu"), 2**22

    def floats(*shape):
        return randn(shape, torch.float32)

    def integers(below):
        return torch.randint(below, (n,), dtype=torch.int32, device="cuda")

    grids = {"cores": [None, 1024], "BLOCK_SIZE": [1024]}
    cases = {
        "power": (lambda: [floats(n, 2)], lambda z: z.double().square().sum(1), grids),
        "halve": (lambda: [floats(n, 3)], lambda x: x / 2, grids),
        "look_up": (lambda: [floats(1024), integers(1024)], lambda t, i: t[i], grids),
        "count": (lambda: [integers(8)], torch.bincount, grids),
        "add_rows": (
            lambda: [floats(64, 32768)],
            lambda x: x.double().view(16, 4, -1).sum(0),
            {"slots": [4], "BLOCK_SIZE": [256, 1024]},
        ),
    }
    for name, (make_inputs, reference, axes) in cases.items():
        ours = {
            label: settings(chapter[name], PORTED=[ported], **axes)
            for label, ported in [("as-written", False), ("ported", True)]
        }
        yield from contest(name, make_inputs, reference, ours)


def run():
    yield from tilings()
    yield from ports()
