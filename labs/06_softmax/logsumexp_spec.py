import torch

from npulab.course.labs import Spec, proofs


def reference(x):
    return torch.logsumexp(x.float(), dim=1)


def inputs(rows, cols, dtype=torch.float32):
    x = torch.randn(rows, cols)
    x[1] = 30 * x[1] + 100
    x[2] -= 200
    x[3] += torch.linspace(0, 8, cols)
    x[4, :-5] = -torch.inf
    return (x.to(dtype),)


SPEC = Spec(
    kind="write",
    function="logsumexp",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 5, "cols": 50_257},
        {"rows": range(50, 60), "cols": 100},
        {"rows": 5, "cols": range(70_000, 80_000), "dtype": torch.float16},
    ],
    timed={"rows": 40, "cols": 131_072},
    starter_fails="values: unwritten",
    proofs=[proofs.bytes_within(1.1)],
)
