import torch

from npulab.course.labs import Spec, proofs


def reference(x):
    return x.float().sum(dim=0)


def inputs(rows, cols, dtype=torch.float32):
    return (torch.randn(rows, cols).to(dtype),)


SPEC = Spec(
    kind="mystery",
    function="add_rows",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 8, "cols": 10_000},
        {"rows": 3, "cols": 400_000},
        {"rows": range(2, 12), "cols": range(100, 20_000), "dtype": torch.float16},
    ],
    timed={"rows": 8, "cols": 2**20},
    starter_fails="speed: bytes",
    proofs=[proofs.bytes_within(1.1)],
    questions=["LEAST_MIB", "CAUSE"],
)
