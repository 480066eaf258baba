"""The course's kernels beside torch on an NVIDIA GPU, and the GPU's half of chapter 10.

    python benchmarks/gpu.py                                # prints the figures and the goals
    python benchmarks/gpu.py --save utils/npulab/data/gpu.json

Needs upstream Triton and a Hopper GPU of 80 GB. The kernels are the chapters' own cells.
"""

import argparse
import datetime
import functools
import itertools
import json
import statistics
import sys
from pathlib import Path

import torch
import torch.nn.functional as F
import triton

import npulab
from npulab.api.published_figures import GPU_FORMAT
from npulab.course.notebooks import definitions

SHAPES = {
    "sigmoid": [(1_000_000,), (16_000_000,), (128_000_000,)],
    "softmax": [(16, 4096), (4096, 4096), (4096, 32768)],
    "layer-norm": [(16, 4096), (4096, 4096), (4096, 32768)],
    "attention": [(1, 8, 512, 128), (4, 32, 2048, 128), (1, 32, 8192, 128)],
}
SIZES = ("small", "middle", "large")
# (ours, rival): the least geometric mean of the rival's time over ours.
GOALS = {
    ("sigmoid", "triton", "torch"): 1.0,
    ("softmax", "triton", "torch"): 1.3,
    ("layer-norm", "triton", "torch"): 1.3,
    ("attention", "triton", "unfused"): 3.0,
    ("attention", "triton", "torch"): 0.9,
    ("attention", "hopper", "unfused"): 3.0,
    ("attention", "hopper", "torch"): 0.9,
}
ROUNDS = 3
# Of |out - reference| / |reference|, against float32 or better.
TOLERANCE = {torch.float32: 1e-5, torch.float16: 1e-3}
METHOD = (
    "Device time from torch's profiler, through npulab.trace: the median of 21 calls after 5 to "
    "warm up, with the same inputs, so what fits in L2 is warm. The fastest of a list of settings "
    f"is chosen first; then it and its rivals are timed afresh, in turn, {ROUNDS} times, and the "
    "median is kept. Values are checked on new random inputs against float32 or float64."
)


def settings(launcher, **axes):
    rows = (dict(zip(axes, row, strict=True)) for row in itertools.product(*axes.values()))
    return [functools.partial(launcher, **row) for row in rows]


def randn(shape, dtype=torch.float16):
    return torch.randn(shape, dtype=dtype, device="cuda")


def fastest(candidates, inputs):
    def time(candidate):
        try:
            return npulab.trace(candidate, *inputs).duration_us
        except npulab.CompileError:  # Too much shared memory for this card.
            return float("inf")

    return min(candidates, key=time)


def error_of(function, reference, inputs):
    expected = reference(*inputs).double()
    return ((function(*inputs).double() - expected).norm() / expected.norm()).item()


def contest(name, make_inputs, reference, ours, rivals=None):
    """`ours` maps a label to candidate launchers, and `rivals` to one function of torch."""
    inputs = make_inputs()
    chosen = {label: fastest(candidates, inputs) for label, candidates in ours.items()}
    functions = chosen | (rivals or {})
    rounds = [
        {label: summary(npulab.trace(function, *inputs)) for label, function in functions.items()}
        for _ in range(ROUNDS)
    ]
    for label, function in functions.items():
        times = sorted(each[label]["duration_us"] for each in rounds)
        row = rounds[0][label] | {
            "duration_us": statistics.median(times),
            "range_us": [times[0], times[-1]],
            "settings": {k: str(v) for k, v in getattr(function, "keywords", {}).items()},
            "shape": list(inputs[0].shape),
            "dtype": str(inputs[0].dtype).removeprefix("torch."),
        }
        if label in chosen:
            fresh = make_inputs()
            row["error"] = float(f"{error_of(function, reference, fresh):.2g}")
            if not row["error"] < TOLERANCE.get(fresh[0].dtype, TOLERANCE[torch.float32]):
                sys.exit(f"{name}/{label} gives wrong values: {row}")
        print(f"{name}/{label}: {row['duration_us']} µs, {row['kernel'][:30]}", row["settings"])
        yield f"gpu/{name}/{label}", row


def summary(trace):
    longest = max(trace, key=lambda profile: profile.duration_us)
    row = {"kernel": longest.kernel, "operators": len(trace), "block_dim": longest.block_dim}
    return row | {"duration_us": round(trace.duration_us, 2)}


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


def verdicts(results):
    """Prints each goal, and gives whether all are met."""
    met = []
    for (operator, ours, rival), goal in GOALS.items():
        times = [
            [results[f"gpu/{operator}/{size}/{label}"]["duration_us"] for label in (rival, ours)]
            for size in SIZES
        ]
        ratios = [theirs / mine for theirs, mine in times]
        mean = statistics.geometric_mean(ratios)
        met.append(mean >= goal)
        print(
            f"{operator}, {rival} / {ours}, measured (GPU): "
            f"{', '.join(f'{ratio:.2f}' for ratio in ratios)}; geometric mean {mean:.2f}, "
            f"goal {goal}: {'met' if met[-1] else 'MISSED'}"
        )
    return all(met)


def save(results, path):
    head = {
        "format": GPU_FORMAT,
        "card": torch.cuda.get_device_name(),
        "tools": {"torch": str(torch.__version__), "triton": triton.__version__},
        "date": datetime.date.today().isoformat(),
        "command": "python benchmarks/gpu.py",
        "method": METHOD,
    }
    rows = ",\n".join(f"  {json.dumps(name)}: {json.dumps(row)}" for name, row in results.items())
    opening = json.dumps(head, indent=1).removesuffix("\n}")
    path.write_text(f'{opening},\n "results": {{\n{rows}\n }}\n}}\n')


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--save", type=Path, metavar="FILE", help="write every figure as JSON")
    args = parser.parse_args()
    try:
        npulab.setup("cuda")
    except npulab.NpulabError as error:
        sys.exit(str(error))
    torch.manual_seed(0)
    results = dict([*tilings(), *ports()])
    for (name, shapes), run in zip(
        SHAPES.items(), [sigmoid, softmax, layer_norm, attention], strict=True
    ):
        for size, shape in zip(SIZES, shapes, strict=True):
            results.update(run(f"{name}/{size}", shape))
    if args.save:
        save(results, args.save)
    return 0 if verdicts(results) else 1


if __name__ == "__main__":
    sys.exit(main())
