import torch

from npulab.course.labs import Spec, samples


def reference(x, y):
    return x + y


def inputs(n, dtype=torch.float32):
    return torch.randn(n).to(dtype), torch.randn(n).to(dtype)


SPEC = Spec(
    kind="bug",
    function="add",
    reference=reference,
    inputs=inputs,
    cases=[
        {"n": 10_000},
        {"n": 4096},
        {"n": 1},
        {"n": range(4097, 20_000, 2), "dtype": torch.float16},
        {"n": samples.WHOLE_SHARES + 1, "dtype": torch.float16},
    ],
    timed={"n": 160_000},
    starter_fails="bounds: out-of-bounds",
    revision=2,
    within=2,
)
