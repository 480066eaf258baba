import torch

from npulab.course.labs import Spec, proofs


def reference(q, k, v, block_table, seq_lens, sinks, window):
    out = torch.zeros_like(q)
    group, page = q.shape[1] // k.shape[1], k.shape[2]
    for request, n in enumerate(seq_lens.tolist()):
        t = torch.arange(max(n - window, 0), n)
        pages = block_table[request, t // page].long()
        keys, values = (c[pages, :, t % page].float().repeat_interleave(group, 1) for c in (k, v))
        s = torch.einsum("hd,thd->ht", q[request].float(), keys) * q.shape[-1] ** -0.5
        p = torch.cat([s, sinks[:, None]], 1).softmax(1)[:, :-1]
        out[request] = torch.einsum("ht,thd->hd", p, values)
    return out


def inputs(batch, heads, kv_heads, longest, window, D=128, dtype=torch.float16):
    page = 128
    lengths = [longest, window // 2, 0, 1, 2 * page, window + 1][:batch]
    lengths += [longest - 37 * i for i in range(batch - len(lengths))]
    held = [range(max(n - window, 0) // page, -(-n // page)) for n in lengths]
    free = torch.randperm(sum(map(len, held)) + 1).tolist()
    q = 2 * torch.randn(batch, heads, D)
    q[4:5] *= 20
    k, v = (torch.full((len(free), kv_heads, page, D), torch.nan, dtype=dtype) for _ in "kv")
    block_table = torch.full((batch, -(-max(lengths) // page) + 2), -1, dtype=torch.int32)
    for request, n in enumerate(lengths):
        for i in held[request]:
            block_table[request, i] = at = free.pop()
            for cache in (k, v):
                cache[at, :, : n - i * page].normal_()
    seq_lens = torch.tensor(lengths, dtype=torch.int32)
    return q.to(dtype), k, v, block_table, seq_lens, 3 + 2 * torch.randn(heads), window


SPEC = Spec(
    kind="write",
    function="paged_window",
    reference=reference,
    inputs=inputs,
    cases=[
        {"batch": 6, "heads": 16, "kv_heads": 2, "longest": 1000, "window": 200},
        {"batch": 1, "heads": 16, "kv_heads": 2, "longest": range(257, 384), "window": 5},
        {
            "batch": 5,
            "heads": 21,
            "kv_heads": 3,
            "longest": range(4100, 4200),
            "window": 128,
            "D": 64,
            "dtype": torch.bfloat16,
        },
    ],
    timed={"batch": 10, "heads": 16, "kv_heads": 2, "longest": 8000, "window": 1000},
    starter_fails="values: unwritten",
    proofs=[proofs.bytes_within(1.75)],
    within=2.5,
    tolerance={torch.float16: (4e-3, 4e-3), torch.bfloat16: (2e-2, 2e-2)},
)
