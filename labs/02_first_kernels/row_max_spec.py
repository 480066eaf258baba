import torch

from npulab.course.labs import Spec


def reference(x):
    return x.amax(dim=1)


def inputs(rows, cols, mean=0.0, dtype=torch.float32):
    return ((torch.randn(rows, cols) + mean).to(dtype),)


SPEC = Spec(
    kind="write",
    function="row_max",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 4, "cols": 1000},
        {"rows": 3, "cols": 1000, "mean": -20.0},
        {"rows": range(2, 9), "cols": range(130, 256), "mean": -20.0, "dtype": torch.float16},
    ],
    timed={"rows": 40, "cols": 8000},
    starter_fails="values: unwritten",
)
