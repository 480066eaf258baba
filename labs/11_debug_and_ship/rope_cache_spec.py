import torch

from npulab.course.labs import Spec, proofs


def rotate_in_torch(x, angles):
    cos, sin = angles[:, None, :].chunk(2, dim=-1)
    a, b = x.float().chunk(2, dim=-1)
    return torch.cat([a * cos - b * sin, b * cos + a * sin], dim=-1).to(x.dtype)


def reference(q, k, v, table, positions, slots, k_cache, v_cache):
    real = slots >= 0
    k_cache[slots[real]] = rotate_in_torch(k, table[positions])[real]
    v_cache[slots[real]] = v[real]
    return rotate_in_torch(q, table[positions])


def inputs(tokens, heads, kv_heads, D=128, dtype=torch.float16, outliers=0):
    base = 10_000 * (1 + torch.rand(()))
    angles = torch.arange(1024)[:, None] * base ** (-torch.arange(0, D, 2) / D)
    table = torch.cat([angles.cos(), angles.sin()], dim=1)
    positions, slots = torch.randint(1024, (tokens,)), torch.randperm(2 * tokens - 1)[:tokens] + 1
    slots[2::16] = -1
    positions[1:2], positions[3:4], slots[-1] = 0, 1023, 0
    q, k, v = (torch.randn(tokens, n, D) for n in (heads, kv_heads, kv_heads))
    for x in (q, k, v):
        x[:, :, [0, -1]] += outliers
    caches = (torch.randn(2 * tokens, kv_heads, D).to(dtype) for _ in range(2))
    return q.to(dtype), k.to(dtype), v.to(dtype), table, positions, slots, *caches


SPEC = Spec(
    kind="capstone",
    function="rope_and_cache",
    reference=reference,
    inputs=inputs,
    cases=[
        {"tokens": 4, "heads": 32, "kv_heads": 8, "D": 128},
        {"tokens": 1, "heads": 31, "kv_heads": 31, "D": 128},
        {
            "tokens": range(49, 56),
            "heads": 6,
            "kv_heads": 2,
            "D": 64,
            "dtype": torch.bfloat16,
            "outliers": 1e6,
        },
    ],
    timed={"tokens": 512, "heads": 32, "kv_heads": 8, "D": 128},
    starter_fails="speed: elementwise",
    proofs=[
        proofs.no_scalar_loops(),
        proofs.no_elementwise_transfers(),
        proofs.launches_at_most(1),
    ],
    within=2,
    report=["bottleneck", "fix", "result", "limits"],
    revision=2,
)
