import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x, w, bias):
    y = x.float() @ w.float() + bias.float()
    return torch.nn.functional.silu(y).to(x.dtype)


def inputs(M, K, N, dtype=torch.float16, data="normal"):
    x, w = samples.factors(M, K, N, data)
    bias = 1e6 * torch.rand(N) if data == "large" else 4 * torch.randn(N)
    if data == "cancelling":
        # The bias takes back what is left, so a sum that is rounded before it is added shows.
        w[-1] += 8
        bias = torch.full((N,), -2048.0)
    return x.to(dtype), w.to(dtype), bias.to(dtype)


SPEC = Spec(
    kind="write",
    function="fused_linear",
    reference=reference,
    inputs=inputs,
    cases=[
        {"M": 256, "K": 1024, "N": 256},
        {"M": 16, "K": 528, "N": 656, "data": "cancelling"},
        {"M": 129, "K": 513, "N": 257, "dtype": torch.bfloat16},
        {"M": range(3201, 3216), "K": 33, "N": 17, "dtype": torch.bfloat16, "data": "large"},
    ],
    timed={"M": 1280, "K": 2048, "N": 1024},
    starter_fails="values: unwritten",
    proofs=[proofs.launches_at_most(1), proofs.bytes_within(1.3)],
    # One rounding. Far below zero SiLU magnifies a second one, in results that are tiny.
    tolerance={torch.bfloat16: (1e-2, 5e-5)},
    within=2,
    revision=2,
)
