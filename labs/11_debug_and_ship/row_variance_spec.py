import torch

from npulab.course.labs import Spec


def reference(x):
    return x.double().var(dim=1, correction=0).float()


def inputs(rows, cols, level=0, dtype=torch.float32, spread=1):
    levels = level * (1 + torch.rand(rows, 1))
    return ((levels + spread * torch.randn(rows, cols)).to(dtype),)


SPEC = Spec(
    kind="bug",
    function="row_variance",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 16, "cols": 1024},
        {"rows": 16, "cols": 1024, "level": 3000},
        {"rows": 16, "cols": 1024, "level": -1, "spread": 0.001},
        {"rows": 16, "cols": 1024, "spread": 100_000},
        {"rows": range(385, 520, 64), "cols": 640, "level": 100, "dtype": torch.float16},
    ],
    timed={"rows": 3200, "cols": 1024, "level": 3000},
    starter_fails="values: wrong-values",
    tolerance={torch.float32: (1e-4, 0)},
    revision=2,
)
