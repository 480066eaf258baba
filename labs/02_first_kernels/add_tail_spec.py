import torch

from npulab.course.labs import Spec


def reference(x, y):
    return x + y


def inputs(n, dtype=torch.float32):
    return torch.randn(n).to(dtype), torch.randn(n).to(dtype)


SPEC = Spec(
    kind="bug",
    function="add",
    reference=reference,
    inputs=inputs,
    cases=[{"n": 10_000}, {"n": 4096}, {"n": range(2, 20_000), "dtype": torch.float16}],
    timed={"n": 160_000},
    starter_fails="bounds: out-of-bounds",
)
