import torch

from npulab.course.labs import Spec, proofs


def reference(a, b):
    return (a.float() @ b.float()).to(a.dtype)


def inputs(M, K, N, dtype=torch.float16):
    return torch.randn(M, K).to(dtype), (torch.randn(K, N) / K**0.5).to(dtype)


SPEC = Spec(
    kind="speed",
    function="narrow_matmul",
    reference=reference,
    inputs=inputs,
    cases=[
        {"M": 512, "K": 512, "N": 128},
        {"M": 16, "K": 48, "N": 16},
        {"M": range(257, 272), "K": 333, "N": 150, "dtype": torch.bfloat16},
    ],
    timed={"M": 5120, "K": 1536, "N": 128},
    starter_fails="speed: bytes",
    proofs=[proofs.bytes_within(1.15), proofs.double_buffered()],
    within=2,
)
