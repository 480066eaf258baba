import torch

from npulab.course.labs import Spec, proofs, samples


def reference(q, k, v):
    n_q, n_k = q.shape[1], k.shape[1]
    hidden = torch.arange(n_k) > torch.arange(n_k - n_q, n_k)[:, None]
    s = q.float() @ k.float().mT * q.shape[-1] ** -0.5
    s = s.masked_fill(hidden, float("-inf"))
    return (s.softmax(-1) @ v.float()).to(q.dtype), s.logsumexp(-1)


def inputs(heads, n_q, n_k, dtype=torch.float16, shift=0, scores="normal", v_mean=0):
    q, k, v = (torch.randn(heads, n, 64) for n in (n_q, n_k, n_k))
    # Adds the same number to all the scores of a query: too much, or too little, for a plain exp.
    q[..., 0] = shift * torch.randn(heads, n_q).sign()
    k[..., 0] = 8
    if scores == "far":
        samples.spread_scores(q, k)
    elif scores == "rising":
        # The newest key outweighs the rest, so one key too many or too few shows.
        q[..., 1], k[..., 1] = 16, (torch.arange(n_k) - n_k + 130).clamp(min=-131)
    elif scores == "first-key":
        # The other keys add so little at each step that a float16 sum would stand still.
        q, k[:, 1:, 0] = q / 100, 0
        q[..., 0] = 6.3125
    v = v * (1 + v_mean / 8) + v_mean
    return (2 * q).to(dtype), k.to(dtype), v.to(dtype)


SPEC = Spec(
    kind="write",
    function="prefill_attention",
    reference=reference,
    inputs=inputs,
    cases=[
        {"heads": 2, "n_q": 100, "n_k": 333},
        {"heads": 1, "n_q": 270, "n_k": 270, "shift": 60},
        {"heads": 3, "n_q": 1, "n_k": 5},
        {"heads": 1, "n_q": 257, "n_k": 258, "scores": "rising"},
        {"heads": 1, "n_q": 4, "n_k": 2306, "scores": "rising"},
        {"heads": 1, "n_q": 4, "n_k": 2052, "scores": "far"},
        {"heads": 1, "n_q": 4, "n_k": 3001, "scores": "first-key"},
        {"heads": 1, "n_q": 5, "n_k": 140, "dtype": torch.bfloat16, "v_mean": 1e6},
        {"heads": 2, "n_q": range(130, 144), "n_k": range(513, 528), "dtype": torch.bfloat16},
    ],
    timed={"heads": 5, "n_q": 1024, "n_k": 1152, "shift": 60},
    starter_fails="values: unwritten",
    proofs=[proofs.bytes_within(1.4), proofs.no_scalar_loops()],
    within=3.0,
    tolerance={
        torch.float16: (4e-3, 4e-3),
        torch.bfloat16: (2e-2, 2e-2),
        torch.float32: (1e-4, 4e-3),
    },
)
