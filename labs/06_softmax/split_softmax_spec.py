import torch

from npulab.course.labs import Spec, proofs


def reference(x):
    return torch.softmax(x.double(), dim=0).to(x.dtype)


def inputs(n, mean=0, banned=0, dtype=torch.float32, last=0):
    x = 3 * torch.randn(n) + mean
    x[:banned] = -torch.inf
    x[-1] += last
    return (x.to(dtype),)


SPEC = Spec(
    kind="bug",
    function="split_softmax",
    reference=reference,
    inputs=inputs,
    cases=[
        {"n": 32_000},
        {"n": 50_257, "mean": -120},
        {"n": range(34_001, 60_000, 2), "mean": -20_000, "banned": 9000},
        {"n": 50_257, "mean": -1e12},
        {"n": 2049, "mean": 1e12},
        {"n": 32_769, "last": 10},
        {"n": 245_760, "last": 200},
        {"n": 50_257, "mean": 120, "dtype": torch.bfloat16},
    ],
    timed={"n": 151_936, "mean": -120},
    starter_fails="values: not-finite",
    proofs=[proofs.launches_at_most(2), proofs.bytes_within(1.1)],
    # Most probabilities of a long row are far below the usual absolute tolerance.
    tolerance={torch.float32: (1e-4, 1e-12), torch.bfloat16: (2e-2, 1e-12)},
    revision=2,
)
