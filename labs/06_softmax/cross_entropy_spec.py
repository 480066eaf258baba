import torch

from npulab.course.labs import Spec, proofs


def reference(x, labels):
    return torch.nn.functional.cross_entropy(x.float(), labels, ignore_index=-100, reduction="none")


def inputs(rows, cols, dtype=torch.float32, ignored=0):
    x, labels = 5 * torch.randn(rows, cols), torch.randint(cols, (rows,))
    x[-1] += 100
    labels[-2], labels[-1] = 0, cols - 1
    labels[:ignored] = -100
    return x.to(dtype), labels


SPEC = Spec(
    kind="speed",
    function="cross_entropy",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 4, "cols": 50_257},
        {"rows": range(50, 60), "cols": 100, "ignored": 3},
        {"rows": 4, "cols": range(70_000, 80_000), "dtype": torch.float16, "ignored": 1},
    ],
    timed={"rows": 40, "cols": 131_072},
    starter_fails="speed: bytes",
    proofs=[proofs.bytes_within(1.1), proofs.no_scalar_loops()],
)
