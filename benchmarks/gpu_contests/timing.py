"""How one of our launchers is chosen, timed beside its rivals and checked."""

import functools
import itertools
import statistics
import sys

import torch

import npulab

SIZES = ("small", "middle", "large")
ROUNDS = 3
# Of |out - reference| / |reference|, against float32 or better.
TOLERANCE = {torch.float32: 1e-5, torch.float16: 1e-3, torch.bfloat16: 4e-3}
METHOD = (
    "Device time from torch's profiler, through npulab.trace: the median of 21 calls after 5 to "
    "warm up, with the same inputs, so what fits in L2 is warm. The fastest of a list of settings "
    f"is chosen first; then it and its rivals are timed afresh, in turn, {ROUNDS} times, and the "
    "median is kept. Values are checked on new random inputs against float32 or float64. "
    "A training step changes its weights, so one step is timed in each of 5 turns. `step-wall` and "
    "`step-graph` are by the host's clock, over 8 steps a turn, in a fresh process."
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
    """Of several results, such as an output and its gradients, the worst."""
    results = function(*inputs), reference(*inputs)
    pairs = zip(*(each if isinstance(each, tuple) else [each] for each in results), strict=True)
    errors = [
        (out.double() - exact.double()).norm() / exact.double().norm() for out, exact in pairs
    ]
    return torch.stack(errors).max().item()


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
