import torch

from npulab.course.labs import Spec, proofs


def reference(x, w, bias):
    y = x.float() @ w.float() + bias.float()
    return torch.nn.functional.silu(y).to(x.dtype)


def inputs(M, K, N, dtype=torch.float16):
    x, w = torch.randn(M, K), torch.randn(K, N) / K**0.5
    return x.to(dtype), w.to(dtype), torch.randn(N).to(dtype)


SPEC = Spec(
    kind="write",
    function="fused_linear",
    reference=reference,
    inputs=inputs,
    cases=[
        {"M": 256, "K": 1024, "N": 256},
        {"M": 16, "K": 48, "N": 16},
        {"M": range(129, 144), "K": 333, "N": 270, "dtype": torch.bfloat16},
    ],
    timed={"M": 1280, "K": 2048, "N": 1024},
    starter_fails="values: unwritten",
    proofs=[proofs.launches_at_most(1), proofs.bytes_within(1.3)],
    within=2,
)
