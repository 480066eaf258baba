import torch

from npulab.course.labs import Spec


def reference(x):
    return x.float().sum(dim=1)


def inputs(rows, cols, dtype=torch.float32):
    return ((torch.rand(rows, cols) + 1).to(dtype),)


SPEC = Spec(
    kind="write",
    function="row_sum",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 3, "cols": 10_000},
        {"rows": 2, "cols": 160},
        {"rows": 2, "cols": range(60_000, 70_000), "dtype": torch.float16},
    ],
    timed={"rows": 40, "cols": 60_000},
    starter_fails="values: wrong-values",
)
