import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x):
    torch.nn.functional.silu(x, inplace=True)


def inputs(n, dtype=torch.float32, size=3, rows=None):
    return ((size * torch.randn((rows, n) if rows else (n,))).to(dtype),)


SPEC = Spec(
    kind="bug",
    function="silu_in_place",
    reference=reference,
    inputs=inputs,
    cases=[
        {"n": 1000},
        {"n": 200_000},
        {"rows": 17, "n": 241, "size": 100},
        {"n": range(400_001, 450_000, 2), "dtype": torch.float16},
        {"n": samples.WHOLE_SHARES + 1},
    ],
    timed={"n": 3_000_000},
    starter_fails="values: wrong-values",
    proofs=[proofs.blocks_within(2)],
    revision=2,
    within=2,
)
