import torch

from npulab.course.labs import Spec, samples


def reference(x):
    return x.amax(dim=1)


def inputs(rows, cols, mean=0.0, dtype=torch.float32, gap=0, lowest_row=False):
    x = torch.randn(rows, cols) + mean
    # From row to row the largest value moves from the first column to the last.
    x[torch.arange(rows), torch.linspace(0, cols - 1, rows).long()] += 10
    if lowest_row:
        x[1] = -torch.inf
    return (samples.with_gaps(x.to(dtype), gap),)


SPEC = Spec(
    kind="write",
    function="row_max",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 4, "cols": 1000},
        {"rows": 3, "cols": 513, "mean": -20.0},
        {"rows": 3, "cols": 1000, "mean": -1e30, "lowest_row": True},
        {"rows": range(50, 60), "cols": 1000, "gap": 32},
        {"rows": range(2, 9), "cols": range(129, 256, 2), "mean": -20.0, "dtype": torch.float16},
        {"rows": 2, "cols": 8192},
    ],
    timed={"rows": 40, "cols": 8000},
    starter_fails="values: unwritten",
    tolerance=dict.fromkeys([torch.float32, torch.float16], (0, 0)),
    reads_all=["x"],
    revision=2,
    within=2,
)
