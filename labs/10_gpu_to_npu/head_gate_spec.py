import torch

from npulab.course.labs import Spec


def reference(x, gate):
    return (x.float() * gate.float().sigmoid()[:, :, None]).to(x.dtype)


def inputs(tokens, heads, D=64, dtype=torch.float16):
    return torch.randn(tokens, heads, D).to(dtype), torch.randn(tokens, heads).to(dtype)


SPEC = Spec(
    kind="speed",
    function="head_gate",
    reference=reference,
    inputs=inputs,
    cases=[
        {"tokens": 6, "heads": 32, "D": 64},
        {"tokens": 1, "heads": 3, "D": 128, "dtype": torch.float32},
        {"tokens": range(21, 60, 2), "heads": 7},
    ],
    timed={"tokens": 3000, "heads": 32, "D": 64},
    starter_fails="compile: grid-limit",
    within=2,
)
