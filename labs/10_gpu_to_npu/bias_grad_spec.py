import torch

from npulab.course.labs import Spec, proofs, samples


def reference(dy):
    return dy.float().sum(dim=0)


def inputs(rows, cols, dtype=torch.float16, mean=0):
    return ((torch.randn(rows, cols) * (1 + mean / 10) + mean).to(dtype),)


SPEC = Spec(
    kind="speed",
    function="bias_grad",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 160, "cols": 1024},
        {"rows": 3, "cols": samples.WHOLE_TILES + 1, "dtype": torch.float32},
        # The same shape again, so that nothing may be left over from the last call.
        {"rows": 160, "cols": 1024, "mean": -100},
        {"rows": range(145, 160), "cols": range(97, 112), "mean": 30_000},
    ],
    timed={"rows": 1920, "cols": 4096},
    starter_fails="speed: bytes",
    proofs=[proofs.bytes_within(1.25)],
    tolerance={torch.float32: (1e-4, 2e-4)},
    revision=2,
)
