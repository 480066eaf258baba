import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x):
    return x.float().sum(dim=0)


def inputs(rows, cols, dtype=torch.float32):
    return (torch.randn(rows, cols).to(dtype),)


SPEC = Spec(
    kind="mystery",
    function="add_rows",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 8, "cols": 10_000},
        {"rows": 3, "cols": 400_000},
        {"rows": range(2, 8), "cols": range(101, 20_000, 2), "dtype": torch.float16},
        {"rows": 13, "cols": samples.WHOLE_TILES + 1, "dtype": torch.float16},
    ],
    timed={"rows": 8, "cols": 2**20},
    starter_fails="speed: bytes",
    proofs=[proofs.bytes_within(1.1)],
    questions=["LEAST_MIB", "CAUSE"],
    revision=2,
)
