import torch

from npulab.course.labs import Spec, proofs


def reference(logits, bias, top_k, scaling):
    scores = logits.double().sigmoid()
    ids = (scores + bias).argsort(dim=1, descending=True, stable=True)[:, :top_k]
    top = scores.gather(1, ids)
    return ids.int(), (scaling * top / top.sum(1, keepdim=True)).float()


def inputs(tokens, experts, top_k, dtype=torch.bfloat16, biases="small"):
    # On these grids, two keys are equal or further apart than any rounding.
    logits = torch.randn(tokens, experts).mul(4).round().clamp(-12, 12) / 4
    logits[1:2] = -60
    logits[2:3, 0], logits[2:3, -1] = -100, 100
    level = torch.randint(4, (experts,))
    bias = -200.0 - 2 * level if biases == "large" else level * 0.07 - 1.1
    if biases == "close":
        bias += 4e-6 * torch.randint(2, (experts,))
    return logits.to(dtype), bias, top_k, 1 + top_k / 4


SPEC = Spec(
    kind="write",
    function="biased_gating",
    reference=reference,
    inputs=inputs,
    cases=[
        {"tokens": 37, "experts": 256, "top_k": 8},
        {"tokens": 1, "experts": 256, "top_k": 8},
        {"tokens": 65, "experts": 256, "top_k": 8, "biases": "close"},
        {"tokens": range(785, 800), "experts": 160, "top_k": 6, "dtype": torch.float32},
        {"tokens": 5, "experts": 24, "top_k": 12, "dtype": torch.float16, "biases": "large"},
    ],
    timed={"tokens": 1280, "experts": 256, "top_k": 8},
    starter_fails="values: unwritten",
    proofs=[proofs.no_scalar_loops()],
    within=4,
)
