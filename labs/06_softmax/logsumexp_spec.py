import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x):
    return torch.logsumexp(x.float(), dim=1)


def inputs(rows, cols, dtype=torch.float32):
    return (samples.hard_logits(rows, cols).to(dtype),)


SPEC = Spec(
    kind="write",
    function="logsumexp",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 8, "cols": 50_257},
        {"rows": range(50, 60), "cols": 100},
        {"rows": 8, "cols": range(70_001, 80_000, 2), "dtype": torch.float16},
        {"rows": 8, "cols": samples.WHOLE_TILES},
        {"rows": 8, "cols": samples.WHOLE_TILES + 1},
    ],
    timed={"rows": 40, "cols": 131_072},
    starter_fails="values: unwritten",
    proofs=[proofs.bytes_within(1.1)],
    revision=2,
    within=1.6,
)
