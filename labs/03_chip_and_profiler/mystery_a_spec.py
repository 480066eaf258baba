import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x):
    return x * x


def inputs(n, dtype=torch.float32):
    return (torch.randn(n).to(dtype),)


SPEC = Spec(
    kind="mystery",
    function="square",
    reference=reference,
    inputs=inputs,
    cases=[
        {"n": 100_000},
        {"n": 33},
        {"n": range(400_000, 500_000), "dtype": torch.float16},
        {"n": samples.WHOLE_SHARES + 1},
    ],
    timed={"n": 2**22},
    starter_fails="speed: too-few-blocks",
    proofs=[proofs.bytes_within(1.1)],
    questions=["LEAST_MIB", "CAUSE"],
    revision=2,
)
