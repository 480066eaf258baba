import torch

from npulab.course.labs import Spec


def reference(x, lag):
    return torch.nn.functional.pad(x, (lag, 0))[:, : x.shape[1]].contiguous()


def inputs(channels, n, lag, dtype=torch.float32):
    return torch.randn(channels, n).to(dtype), lag


SPEC = Spec(
    kind="bug",
    function="delay",
    reference=reference,
    inputs=inputs,
    cases=[
        {"channels": 2, "n": 16_384, "lag": 64},
        {"channels": 50, "n": 160, "lag": 0},
        {"channels": 1, "n": 160, "lag": 320},
        {"channels": 2, "n": range(20_001, 30_000, 2), "lag": 9001, "dtype": torch.float16},
        {"channels": 2, "n": 16_385, "lag": 3, "dtype": torch.float16},
    ],
    timed={"channels": 40, "n": 98_304, "lag": 64},
    starter_fails="bounds: out-of-bounds",
    within=2,
    tolerance=dict.fromkeys([torch.float32, torch.float16], (0, 0)),
    revision=2,
)
