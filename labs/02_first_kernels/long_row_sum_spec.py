import torch

from npulab.course.labs import Spec, samples


def reference(x):
    return x.float().sum(dim=1)


def inputs(rows, cols, dtype=torch.float32, size=1, gap=0):
    return (samples.with_gaps((size * (torch.rand(rows, cols) + 1)).to(dtype), gap),)


SPEC = Spec(
    kind="write",
    function="row_sum",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 3, "cols": 10_000},
        {"rows": range(50, 60), "cols": 160, "gap": 32},
        {"rows": 2, "cols": samples.WHOLE_TILES, "size": -100_000},
        {"rows": 2, "cols": range(60_001, 70_000, 2), "dtype": torch.float16, "size": 20_000},
        {"rows": 2, "cols": samples.WHOLE_TILES + 1, "dtype": torch.float16},
    ],
    timed={"rows": 40, "cols": 60_000},
    starter_fails="values: wrong-values",
    reads_all=["x"],
    revision=2,
    within=2,
)
