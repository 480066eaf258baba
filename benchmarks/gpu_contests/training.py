"""Chapter 15's kernels, forward and backward, beside torch's: alone, and in a training step.

They run as the chapter launches them, with no choice of settings.
"""

import functools
import multiprocessing
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import torch
import torch.nn.functional as F

import npulab
from gpu_contests.timing import SIZES, contest, randn, summary
from npulab.course.notebooks import definitions

DTYPE, EPS = torch.bfloat16, 1e-6
NORM_SHAPES = [(2048, 768), (8192, 2048), (16384, 4096)]
# About the size of the smallest GPT-2.
MODEL = {"vocab": 32000, "width": 768, "n_heads": 12, "n_layers": 12}
LENGTH, BATCHES = 1024, [1, 8, 32]
TURNS, STEPS_A_TURN = 5, 8
GOALS = {
    ("rms-norm", "triton", "torch"): 1.3,
    ("step", "triton", "torch"): 1.0,
    ("step-wall", "triton", "torch"): 1.0,
    ("step-graph", "triton", "torch"): 1.0,
}


def norm_pass(norm):
    def both_ways(x, w, dy):
        x, w = x.detach().requires_grad_(), w.detach().requires_grad_()
        y = norm(x, w)
        return y.detach(), *torch.autograd.grad(y, (x, w), dy)

    return both_ways


def loss_pass(loss_fn):
    def both_ways(logits, labels):
        logits = logits.detach().requires_grad_()
        loss = loss_fn(logits, labels)
        return loss.detach(), *torch.autograd.grad(loss, logits)

    return both_ways


def rms_norm(chapter, name, shape):
    fused = norm_pass(lambda x, w: F.rms_norm(x, w.shape, w, EPS))
    return contest(
        name,
        lambda: [randn(shape, DTYPE), randn(shape[1:], DTYPE), randn(shape, DTYPE)],
        lambda *inputs: fused(*(tensor.double() for tensor in inputs)),
        {"triton": [norm_pass(chapter["rms_norm"])]},
        {"torch": fused, "unfused": norm_pass(chapter["rms_norm_unfused"])},
    )


def cross_entropy(chapter, name, shape):
    # With no cast of the logits to float32, which many models make and which slows torch down.
    theirs = loss_pass(F.cross_entropy)
    return contest(
        name,
        lambda: [randn(shape, DTYPE), torch.randint(shape[1], shape[:1], device="cuda")],
        lambda logits, labels: theirs(logits.float(), labels),
        {"triton": [loss_pass(chapter["cross_entropy"])]},
        {"torch": theirs},
    )


def warm_steps(chapter, batch, capturable=False):
    """A training step with our kernels and one with torch's, from the same weights."""
    with torch.device("cuda"):
        model = chapter["Transformer"](**MODEL).to(DTYPE)
        tokens = torch.randint(MODEL["vocab"], (batch, LENGTH + 1))
    steps = {}
    for label, each, loss_fn in [
        ("triton", chapter["swapped"](model), chapter["cross_entropy"]),
        ("torch", model, F.cross_entropy),
    ]:
        optimizer = torch.optim.AdamW(each.parameters(), 1e-4, fused=True, capturable=capturable)
        steps[label] = functools.partial(chapter["train_step"], each, loss_fn, optimizer, tokens)
    ours, theirs = ([step().item() for _ in range(3)] for step in steps.values())
    # torch's loss is rounded to bfloat16.
    if not all(abs(a - b) < 0.01 * b for a, b in zip(ours, theirs, strict=True)):
        sys.exit(f"The losses differ: {ours} and {theirs}")
    return steps


def graphed(step):
    """The caller keeps `step`, whose tensors the graph uses."""
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()
    return graph.replay


def device_time(step):
    return summary(npulab.trace(step))


def wall_time(step):
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(STEPS_A_TURN):
        step()
    torch.cuda.synchronize()
    seconds = (time.perf_counter() - start) / STEPS_A_TURN
    return {"kernel": "train_step", "duration_us": round(seconds * 1e6, 2)}


def in_turn(name, batch, steps, clock):
    turns = [{label: clock(step) for label, step in steps.items()} for _ in range(TURNS)]
    for label in steps:
        times = sorted(turn[label]["duration_us"] for turn in turns)
        row = turns[0][label] | {
            "kernel": "train_step",
            "block_dim": None,
            "duration_us": statistics.median(times),
            "range_us": [times[0], times[-1]],
            "settings": {key: str(value) for key, value in MODEL.items()},
            "shape": [batch, LENGTH],
            "dtype": str(DTYPE).removeprefix("torch."),
        }
        print(f"{name}/{label}: {row['duration_us']} µs, {row['range_us']}")
        yield f"gpu/{name}/{label}", row


def by_the_hosts_clock():
    """With no npulab session, whose watch on launches a real training run does not pay for."""
    chapter = definitions("15_backward")
    for size, batch in zip(SIZES, BATCHES, strict=True):
        yield from in_turn(f"step-wall/{size}", batch, warm_steps(chapter, batch), wall_time)
    for size, batch in zip(SIZES, BATCHES, strict=True):
        steps = warm_steps(chapter, batch, capturable=True)
        graphs = {label: graphed(step) for label, step in steps.items()}
        yield from in_turn(f"step-graph/{size}", batch, graphs, wall_time)


def listed(rows):
    return list(rows())


def run():
    chapter = definitions("15_backward")
    for size, shape in zip(SIZES, NORM_SHAPES, strict=True):
        yield from rms_norm(chapter, f"rms-norm/{size}", shape)
    for size, batch in zip(SIZES, BATCHES, strict=True):
        tokens = batch * LENGTH
        yield from rms_norm(chapter, f"step-norm/{size}", (tokens, MODEL["width"]))
        yield from cross_entropy(chapter, f"step-loss/{size}", (tokens, MODEL["vocab"]))
        yield from in_turn(f"step/{size}", batch, warm_steps(chapter, batch), device_time)
    torch.cuda.empty_cache()
    # Launches stay slow in a process that has used the profiler.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        yield from fresh.submit(listed, by_the_hosts_clock).result()
