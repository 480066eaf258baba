import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x):
    gate, up = x.float().chunk(2, dim=1)
    return (gate * torch.sigmoid(gate) * up).to(x.dtype)


def inputs(rows, cols, dtype=torch.float16, size=3, gate_mean=0, up_size=1):
    gate, up = size * torch.randn(2, rows, cols)
    return (torch.cat([gate + gate_mean, up_size * up], dim=1).to(dtype),)


SPEC = Spec(
    kind="write",
    function="swiglu",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 4, "cols": 1000},
        {"rows": 4, "cols": 1000, "size": 1, "gate_mean": -16, "up_size": 10_000},
        {"rows": range(50, 60), "cols": 33},
        {"rows": 1, "cols": 5, "dtype": torch.bfloat16},
        {"rows": 2, "cols": samples.WHOLE_TILES + 1, "dtype": torch.bfloat16, "size": 100_000},
    ],
    timed={"rows": 240, "cols": 14_336},
    starter_fails="values: unwritten",
    proofs=[proofs.blocks_within(2), proofs.double_buffered()],
    within=1.75,
    revision=2,
)
