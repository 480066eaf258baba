import torch

from npulab.course.labs import Spec, proofs


def reference(x):
    torch.nn.functional.silu(x, inplace=True)


def inputs(n, dtype=torch.float32):
    return ((3 * torch.randn(n)).to(dtype),)


SPEC = Spec(
    kind="bug",
    function="silu_in_place",
    reference=reference,
    inputs=inputs,
    cases=[
        {"n": 1000},
        {"n": 200_000},
        {"n": range(5000, 30_000), "dtype": torch.float16},
    ],
    timed={"n": 3_000_000},
    starter_fails="values: wrong-values",
    proofs=[proofs.blocks_within(2)],
)
