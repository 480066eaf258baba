import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x):
    return torch.nn.functional.gelu(x.float(), approximate="tanh").to(x.dtype)


def inputs(n, dtype=torch.float32, size=3):
    return ((size * torch.randn(n)).to(dtype),)


SPEC = Spec(
    kind="speed",
    function="gelu",
    reference=reference,
    inputs=inputs,
    cases=[
        {"n": 50_000},
        {"n": 333, "size": 100},
        {"n": 4097, "size": 1e6},
        {"n": samples.WHOLE_TILES},
        {"n": range(400_001, 450_000, 2), "dtype": torch.float16},
        {"n": samples.WHOLE_SHARES + 1},
    ],
    timed={"n": 4_000_000},
    starter_fails="speed: too-many-blocks",
    proofs=[proofs.blocks_within(2), proofs.double_buffered()],
    revision=2,
)
