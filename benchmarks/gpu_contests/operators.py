"""The kernels of chapters 4 to 10 beside torch's operators."""

import functools

import torch
import torch.nn.functional as F

from gpu_contests.timing import SIZES, contest, randn, settings
from npulab.course.notebooks import definitions

SHAPES = {
    "sigmoid": [(1_000_000,), (16_000_000,), (128_000_000,)],
    "softmax": [(16, 4096), (4096, 4096), (4096, 32768)],
    "layer-norm": [(16, 4096), (4096, 4096), (4096, 32768)],
    "attention": [(1, 8, 512, 128), (4, 32, 2048, 128), (1, 32, 8192, 128)],
}
# (operator, ours, rival): the least geometric mean of the rival's time over ours.
GOALS = {
    ("sigmoid", "triton", "torch"): 1.0,
    ("softmax", "triton", "torch"): 1.3,
    ("layer-norm", "triton", "torch"): 1.3,
    ("attention", "triton", "unfused"): 3.0,
    ("attention", "triton", "torch"): 0.9,
    ("attention", "hopper", "unfused"): 3.0,
    ("attention", "hopper", "torch"): 0.9,
}


def sigmoid(name, shape):
    chapter = definitions("04_sigmoid")
    ours = settings(chapter["sigmoid"], BLOCK_SIZE=[256, 512, 1024, 2048, 4096])
    for size, warps in [(512, 2), (1024, 8), (2048, 8), (2048, 16), (4096, 16), (4096, 32)]:
        tiles = {"BLOCK_SIZE": size, "SUB_BLOCK_SIZE": size, "num_warps": warps}
        ours.append(functools.partial(chapter["sigmoid_share"], **tiles))
    return contest(
        name,
        lambda: [randn(shape, torch.float32)],
        lambda x: x.double().sigmoid(),
        {"triton": ours},
        {"torch": torch.sigmoid},
    )


def softmax(name, shape):
    chapter = definitions("06_softmax")
    ours = settings(chapter["softmax_naive"], num_warps=[4, 8, 16, 32])
    ours += settings(chapter["softmax_online"], BLOCK_SIZE=[4096, 16384], num_warps=[16, 32])
    return contest(
        name,
        lambda: [randn(shape)],
        lambda x: x.float().softmax(-1),
        {"triton": ours},
        {"torch": lambda x: x.softmax(-1)},
    )


def layer_norm(name, shape):
    return contest(
        name,
        lambda: [randn(shape), randn(shape[1:]), randn(shape[1:])],
        lambda x, w, b: F.layer_norm(x.float(), shape[1:], w.float(), b.float()),
        {"triton": settings(definitions("05_layer_norm")["layer_norm"], num_warps=[4, 8, 16, 32])},
        {"torch": lambda x, w, b: F.layer_norm(x, shape[1:], w, b)},
    )


def attention(name, shape):
    hidden = torch.ones(shape[2], shape[2], dtype=torch.bool, device="cuda").triu(1)

    def unfused(q, k, v):
        scores = q @ k.mT * shape[-1] ** -0.5
        return scores.masked_fill(hidden, -torch.inf).softmax(-1) @ v

    flash = definitions("08_attention")["flash_attention"]
    ours = [
        functools.partial(flash, BLOCK_M=m, BLOCK_N=n, BLOCK_EDGE=edge, num_warps=w, num_stages=3)
        for m, n, edge, w in [
            (64, 64, 64, 4),
            (64, 32, 32, 4),
            (64, 128, 64, 4),
            (128, 64, 64, 8),
            (128, 128, 64, 8),
            (128, 128, 128, 8),
        ]
    ]
    hopper = definitions("10_gpu_to_npu")["hopper_flash"]
    tuned = [
        candidate
        for m, n, w, stages in [(64, 64, 4, 3), (128, 64, 4, 2), (128, 128, 8, 3)]
        for candidate in settings(
            hopper, BLOCK_M=[m], BLOCK_N=[n], GROUP=[2, 4, 8], num_warps=[w], num_stages=[stages]
        )
    ]
    return contest(
        name,
        lambda: [randn(shape) for _ in "qkv"],
        lambda *qkv: unfused(*(tensor.float() for tensor in qkv)),
        {"triton": ours, "hopper": tuned},
        {
            "torch": lambda *qkv: F.scaled_dot_product_attention(*qkv, is_causal=True),
            "unfused": unfused,
        },
    )


def run():
    for (name, shapes), operator in zip(
        SHAPES.items(), [sigmoid, softmax, layer_norm, attention], strict=True
    ):
        for size, shape in zip(SIZES, shapes, strict=True):
            yield from operator(f"{name}/{size}", shape)
