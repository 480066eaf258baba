import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x, w, eps=1e-6):
    mean_square = x.float().square().mean(dim=2, keepdim=True)
    return (x.float() * torch.rsqrt(mean_square + eps) * w.float()).to(x.dtype)


def inputs(tokens, heads, head_dim, dtype=torch.float16, size=1, eps=None):
    x, w = samples.rows_of_size(tokens, heads, head_dim, size=size), torch.randn(head_dim)
    return x.to(dtype), w.to(dtype), *([eps] if eps else [])


SPEC = Spec(
    kind="speed",
    function="head_rms_norm",
    reference=reference,
    inputs=inputs,
    cases=[
        {"tokens": 5, "heads": 32, "head_dim": 128},
        {"tokens": 16, "heads": 32, "head_dim": 128, "size": 1000},
        {"tokens": 3, "heads": 32, "head_dim": 128, "size": 0.001},
        {"tokens": range(50, 60), "heads": 6, "head_dim": 80, "dtype": torch.float32, "eps": 0.25},
    ],
    timed={"tokens": 1280, "heads": 32, "head_dim": 128, "size": 0.001},
    starter_fails="speed: elementwise-access",
    proofs=[proofs.no_scalar_loops(), proofs.no_elementwise_transfers()],
    revision=2,
)
