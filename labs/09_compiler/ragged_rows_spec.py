import torch

from npulab.course.labs import Spec, proofs


def reference(x):
    return torch.nn.functional.normalize(x.float(), dim=1).to(x.dtype)


def inputs(rows, cols, dtype=torch.float32):
    return (torch.randn(rows, cols).to(dtype),)


SPEC = Spec(
    kind="speed",
    function="normalise",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 32, "cols": 960},
        {"rows": 3, "cols": 100},
        {"rows": range(321, 336), "cols": 768, "dtype": torch.float16},
    ],
    timed={"rows": 8000, "cols": 960},
    starter_fails="speed: no-overlap",
    proofs=[proofs.no_finding("no-overlap")],
)
