import torch

from npulab.course.labs import Spec


def reference(x):
    return x.contiguous()


def inputs(rows, cols, margin=24, dtype=torch.float32):
    whole = torch.randn(rows + 2, cols + 2 * margin).to(dtype)
    return (whole[1:-1, margin:-margin],)


SPEC = Spec(
    kind="write",
    function="crop",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 20, "cols": 200},
        {"rows": 33, "cols": 1025, "margin": 8},
        {"rows": range(2, 40), "cols": range(2, 300), "dtype": torch.float16},
        {"rows": 800, "cols": 512},
    ],
    timed={"rows": 300, "cols": 1000},
    starter_fails="values: unwritten",
    within=2,
    revision=2,
)
