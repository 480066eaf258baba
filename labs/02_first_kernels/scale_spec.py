import torch

from npulab.course.labs import Spec


def reference(x, factor):
    return x * factor


def inputs(blocks, dtype=torch.float32, sign=1):
    return torch.randn(blocks * 4096).to(dtype), sign * (1.5 + torch.rand(()).item())


SPEC = Spec(
    kind="write",
    function="scale",
    reference=reference,
    inputs=inputs,
    cases=[
        {"blocks": 3},
        {"blocks": 1, "sign": -1},
        {"blocks": range(49, 60), "dtype": torch.float16},
    ],
    timed={"blocks": 40},
    starter_fails="values: unwritten",
    within=2,
    revision=2,
)
