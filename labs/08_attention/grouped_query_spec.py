import torch

from npulab.course.labs import Spec, proofs, samples


def reference(q, k, v):
    group = q.shape[1] // k.shape[1]
    k, v = (t.float().repeat_interleave(group, dim=1) for t in (k, v))  # [batch, heads, n, D]
    s = q.float()[:, :, None] @ k.mT * q.shape[-1] ** -0.5
    return (s.softmax(-1) @ v)[:, :, 0].to(q.dtype)


def inputs(
    batch, heads, kv_heads, n, dtype=torch.float16, D=128, far_scores=False, v_mean=0, q_size=2
):
    q = q_size * torch.randn(batch, heads, D)
    k, v = (torch.randn(batch, kv_heads, n, D) for _ in range(2))
    if far_scores:
        samples.spread_scores(q, k)
    v = v * (1 + v_mean / 8) + v_mean
    return q.to(dtype), k.to(dtype), v.to(dtype)


SPEC = Spec(
    kind="write",
    function="decode_attention",
    reference=reference,
    inputs=inputs,
    cases=[
        {"batch": 2, "heads": 8, "kv_heads": 2, "n": 300},
        {"batch": 1, "heads": 21, "kv_heads": 3, "n": 5},
        {"batch": 13, "heads": 2, "kv_heads": 2, "n": 20},
        {"batch": 1, "heads": 4, "kv_heads": 1, "n": 2049, "far_scores": True},
        {
            "batch": 3,
            "heads": 12,
            "kv_heads": 1,
            "n": range(513, 528),
            "dtype": torch.bfloat16,
            "D": 64,
        },
        {
            "batch": 1,
            "heads": 16,
            "kv_heads": 1,
            "n": 50,
            "dtype": torch.bfloat16,
            "D": 64,
            "v_mean": 1e6,
        },
        # Equal scores, whose weights add up to more than float16 holds.
        {
            "batch": 1,
            "heads": 2,
            "kv_heads": 1,
            "n": 66_001,
            "dtype": torch.bfloat16,
            "D": 64,
            "v_mean": 1,
            "q_size": 0,
        },
    ],
    timed={"batch": 5, "heads": 32, "kv_heads": 4, "n": 1500, "far_scores": True},
    starter_fails="values: unwritten",
    proofs=[proofs.bytes_within(1.75)],
    within=4,
    tolerance={torch.float16: (4e-3, 4e-3), torch.bfloat16: (2e-2, 2e-2)},
    revision=2,
)
