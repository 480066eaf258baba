import torch

from npulab.course.labs import Spec, proofs, samples


def reference(q, k, v, window):
    at = torch.arange(q.shape[1])
    age = at[:, None] - at[None, :]
    s = q.float() @ k.float().mT * q.shape[-1] ** -0.5
    s = s.masked_fill((age < 0) | (age >= window), float("-inf"))
    return (s.softmax(-1) @ v.float()).to(q.dtype)


def inputs(heads, n, window, dtype=torch.float16, D=64, far_scores=False, v_mean=0):
    q, k, v = (torch.randn(heads, n, D) for _ in range(3))
    if far_scores:
        samples.spread_scores(q, k)
    v = v * (1 + v_mean / 8) + v_mean
    return q.to(dtype), k.to(dtype), v.to(dtype), window


SPEC = Spec(
    kind="speed",
    function="window_attention",
    reference=reference,
    inputs=inputs,
    cases=[
        {"heads": 2, "n": 300, "window": 50},
        {"heads": 1, "n": 100, "window": 500},
        {"heads": 1, "n": 700, "window": 600},
        {"heads": 2, "n": 300, "window": 150, "far_scores": True},
        {"heads": 1, "n": 2070, "window": 2},
        {"heads": 4, "n": 257, "window": 66},
        {
            "heads": 2,
            "n": range(385, 400),
            "window": range(130, 144),
            "dtype": torch.bfloat16,
            "D": 32,
        },
        {"heads": 1, "n": 70, "window": 50, "dtype": torch.bfloat16, "D": 32, "v_mean": 1e6},
    ],
    timed={"heads": 2, "n": 2560, "window": 192, "far_scores": True},
    starter_fails="speed: bytes",
    proofs=[proofs.bytes_within(1.75)],
    within=2.5,
    tolerance={torch.float16: (4e-3, 4e-3), torch.bfloat16: (2e-2, 2e-2)},
    revision=2,
)
