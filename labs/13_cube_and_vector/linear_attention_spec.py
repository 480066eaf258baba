import torch

from npulab.course.labs import Spec, proofs


def reference(q, k, v):
    s = q.float() @ k.float().mT * q.shape[-1] ** -0.5
    return (s.tril() @ v.float()).to(q.dtype)


def inputs(heads, n, dtype=torch.float16, large=False, cancelling=False):
    q, k, v = torch.randn(3, heads, n, 128)
    if large:
        # All positive, so that nothing cancels and the relative tolerance holds.
        q, k, v = q.abs(), k.abs(), 1e6 * v.abs()
    v = v * n**-0.5
    if cancelling:
        # Token 129 takes back what token 0 put into the state. No query looks until well after.
        k[:, 129], v[:, 0], v[:, 129], q[:, :385] = k[:, 0], 256, -256, 0
    return q.to(dtype), k.to(dtype), v.to(dtype)


SPEC = Spec(
    kind="speed",
    function="linear_attention",
    reference=reference,
    inputs=inputs,
    cases=[
        {"heads": 2, "n": 150},
        {"heads": 3, "n": 5},
        {"heads": 1, "n": range(257, 272), "dtype": torch.bfloat16},
        {"heads": 1, "n": 150, "dtype": torch.bfloat16, "large": True},
        {"heads": 1, "n": 513, "dtype": torch.bfloat16, "cancelling": True},
    ],
    timed={"heads": 20, "n": 512},
    starter_fails="speed: bytes",
    proofs=[proofs.bytes_within(1.3)],
    within=3.0,
    tolerance={torch.float16: (5e-3, 5e-3), torch.bfloat16: (3e-2, 3e-2)},
)
