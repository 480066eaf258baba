import torch

from npulab.course.labs import Spec, proofs, samples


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


def inputs(
    batch,
    heads,
    kv_heads,
    longest,
    window,
    D=128,
    dtype=torch.float16,
    short=0,
    far_scores=False,
    v_mean=0,
):
    page = 128
    edges = [window // 2, 0, 1, 2 * page, window + 1, window + page - 1]
    lengths = [longest, *edges[:short]][:batch]
    lengths += [longest - 37 * i for i in range(batch - len(lengths))]
    held = [range(max(n - window, 0) // page, -(-n // page)) for n in lengths]
    free = torch.randperm(sum(map(len, held)) + 1).tolist()
    q, sinks = 2 * torch.randn(batch, heads, D), 3 + 2 * torch.randn(heads)
    k, v = (torch.full((len(free), kv_heads, page, D), torch.nan, dtype=dtype) for _ in "kv")
    block_table = torch.full((batch, -(-max(lengths) // page) + 2), -1, dtype=torch.int32)
    for request, n in enumerate(lengths):
        keys, values = torch.randn(2, kv_heads, n - held[request].start * page, D)
        if far_scores and n:
            samples.spread_scores(q[request], keys)
        values = values * (1 + v_mean / 8) + v_mean
        for cache, rows in ((k, keys), (v, values)):
            for i, part in enumerate(rows.split(page, dim=1)[: len(held[request])]):
                cache[free[i], :, : part.shape[1]] = part
        for i in held[request]:
            block_table[request, i] = free.pop(0)
    if far_scores:
        # Far from the scores, so that how they are rounded does not change a sink's share.
        sinks[:-1], sinks[-1] = -350, 300
    seq_lens = torch.tensor(lengths, dtype=torch.int32)
    return q.to(dtype), k, v, block_table, seq_lens, sinks, window


SPEC = Spec(
    kind="write",
    function="paged_window",
    reference=reference,
    inputs=inputs,
    cases=[
        {"batch": 6, "heads": 16, "kv_heads": 2, "longest": 1000, "window": 200, "short": 5},
        {
            "batch": 7,
            "heads": 16,
            "kv_heads": 2,
            "longest": range(257, 384),
            "window": 5,
            "short": 6,
        },
        {
            "batch": 1,
            "heads": 16,
            "kv_heads": 2,
            "longest": 1500,
            "window": 3000,
            "far_scores": True,
        },
        {
            "batch": 1,
            "heads": 21,
            "kv_heads": 3,
            "longest": 200,
            "window": 128,
            "D": 64,
            "dtype": torch.bfloat16,
            "v_mean": 1e6,
        },
        {
            "batch": 6,
            "heads": 21,
            "kv_heads": 3,
            "longest": range(4100, 4200),
            "window": 128,
            "D": 64,
            "dtype": torch.bfloat16,
            "short": 5,
        },
    ],
    timed={
        "batch": 10,
        "heads": 16,
        "kv_heads": 2,
        "longest": 8000,
        "window": 1000,
        "far_scores": True,
    },
    starter_fails="values: unwritten",
    proofs=[proofs.bytes_within(1.75)],
    within=2.5,
    tolerance={torch.float16: (4e-3, 4e-3), torch.bfloat16: (2e-2, 2e-2)},
)
