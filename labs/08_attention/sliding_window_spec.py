import torch

from npulab.course.labs import Spec, proofs


def reference(q, k, v, window):
    at = torch.arange(q.shape[1])
    age = at[:, None] - at[None, :]
    s = q.float() @ k.float().mT * q.shape[-1] ** -0.5
    s = s.masked_fill((age < 0) | (age >= window), float("-inf"))
    return (s.softmax(-1) @ v.float()).to(q.dtype)


def inputs(heads, n, window, dtype=torch.float16):
    return *(torch.randn(heads, n, 64).to(dtype) for _ in range(3)), window


SPEC = Spec(
    kind="speed",
    function="window_attention",
    reference=reference,
    inputs=inputs,
    cases=[
        {"heads": 2, "n": 300, "window": 50},
        {"heads": 1, "n": 100, "window": 500},
        {"heads": 1, "n": 270, "window": 2},
        {"heads": 2, "n": range(385, 400), "window": range(130, 144), "dtype": torch.bfloat16},
    ],
    timed={"heads": 2, "n": 2560, "window": 192},
    starter_fails="speed: bytes",
    proofs=[proofs.bytes_within(1.75)],
    within=2.5,
    tolerance={torch.float16: (4e-3, 4e-3), torch.bfloat16: (2e-2, 2e-2)},
)
