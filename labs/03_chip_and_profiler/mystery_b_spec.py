import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x, y):
    return x - y


def inputs(n, dtype=torch.float32):
    return torch.randn(n).to(dtype), torch.randn(n).to(dtype)


SPEC = Spec(
    kind="mystery",
    function="subtract",
    reference=reference,
    inputs=inputs,
    cases=[
        {"n": 20_000},
        {"n": 33},
        {
            "n": range(samples.WHOLE_TILES * 4 + 1, samples.WHOLE_TILES * 7, samples.WHOLE_TILES),
            "dtype": torch.float16,
        },
    ],
    timed={"n": 2**22},
    starter_fails="speed: small-transfers",
    proofs=[proofs.bytes_within(1.1)],
    questions=["LEAST_MIB", "CAUSE"],
    revision=2,
)
