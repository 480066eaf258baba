import torch

from npulab.course.labs import Spec, proofs


def reference(q, k, v):
    group = q.shape[1] // k.shape[1]
    k, v = (t.float().repeat_interleave(group, dim=1) for t in (k, v))  # [batch, heads, n, D]
    s = q.float()[:, :, None] @ k.mT * q.shape[-1] ** -0.5
    return (s.softmax(-1) @ v)[:, :, 0].to(q.dtype)


def inputs(batch, heads, kv_heads, n, dtype=torch.float16):
    k, v = (torch.randn(batch, kv_heads, n, 128).to(dtype) for _ in range(2))
    return (2 * torch.randn(batch, heads, 128)).to(dtype), k, v


SPEC = Spec(
    kind="write",
    function="decode_attention",
    reference=reference,
    inputs=inputs,
    cases=[
        {"batch": 2, "heads": 8, "kv_heads": 2, "n": 300},
        {"batch": 1, "heads": 21, "kv_heads": 3, "n": 5},
        {"batch": 3, "heads": 12, "kv_heads": 1, "n": range(513, 528), "dtype": torch.bfloat16},
    ],
    timed={"batch": 5, "heads": 32, "kv_heads": 4, "n": 1000},
    starter_fails="values: unwritten",
    proofs=[proofs.bytes_within(1.75)],
    within=2.5,
    tolerance={torch.float16: (4e-3, 4e-3), torch.bfloat16: (2e-2, 2e-2)},
)
