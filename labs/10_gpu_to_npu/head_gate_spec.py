import torch

from npulab.course.labs import Spec


def reference(x, gate):
    return (x.float() * gate.float().sigmoid()[:, :, None]).to(x.dtype)


def inputs(tokens, heads, D=64, dtype=torch.float16, gate_size=1):
    gate = gate_size * torch.randn(tokens, heads)
    return torch.randn(tokens, heads, D).to(dtype), gate.to(dtype)


SPEC = Spec(
    kind="speed",
    function="head_gate",
    reference=reference,
    inputs=inputs,
    cases=[
        {"tokens": 6, "heads": 32, "D": 64},
        {"tokens": 1, "heads": 3, "D": 128, "dtype": torch.float32},
        {
            "tokens": range(441, 480, 2),
            "heads": 7,
            "D": 128,
            "dtype": torch.float32,
            "gate_size": 50,
        },
        {"tokens": 27, "heads": 19, "D": 128, "dtype": torch.float32},
    ],
    timed={"tokens": 3000, "heads": 32, "D": 64},
    starter_fails="compile: grid-limit",
    within=2,
    revision=2,
)
