import torch

from npulab.course.labs import Spec, proofs, samples


def reference(a, b):
    return (a.float() @ b.float()).to(a.dtype)


def inputs(M, K, N, dtype=torch.float16, data="normal"):
    return tuple(matrix.to(dtype) for matrix in samples.factors(M, K, N, data))


SPEC = Spec(
    kind="speed",
    function="narrow_matmul",
    reference=reference,
    inputs=inputs,
    cases=[
        {"M": 512, "K": 512, "N": 128},
        {"M": 16, "K": 528, "N": 656, "data": "cancelling"},
        {"M": 257, "K": 513, "N": 129, "dtype": torch.bfloat16},
        {"M": range(6401, 6416), "K": 33, "N": 17, "dtype": torch.bfloat16, "data": "large"},
    ],
    timed={"M": 5120, "K": 1536, "N": 128},
    starter_fails="speed: bytes",
    proofs=[proofs.bytes_within(1.15), proofs.double_buffered()],
    within=2,
    revision=2,
)
