import torch

from npulab.course.labs import Spec, samples


def reference(x, peak):
    peak.copy_(torch.maximum(peak, x.float().abs().max()))


def inputs(n, peak=0.5, dtype=torch.float32, size=1, largest_at=None):
    x = size * torch.randn(n)
    if largest_at is not None:
        x[largest_at] = size * (10 + torch.rand(()))
    return x.to(dtype), torch.full((1,), peak)


SPEC = Spec(
    kind="bug",
    function="update_peak",
    reference=reference,
    inputs=inputs,
    cases=[
        {"n": 4000},
        {"n": 1, "largest_at": 0},
        {"n": 100_000, "largest_at": 99_999},
        {"n": samples.WHOLE_TILES, "peak": 500.0},
        {"n": 100_000, "peak": 0.0, "size": -0.001, "largest_at": 0},
        {"n": 400_000, "size": -100_000, "largest_at": range(8192, 60_000)},
        {"n": range(400_001, 450_000, 2), "dtype": torch.float16, "largest_at": 400_000},
        {"n": samples.WHOLE_TILES + 1, "dtype": torch.float16, "largest_at": samples.WHOLE_TILES},
    ],
    timed={"n": 4_000_000},
    starter_fails="bounds: store-race",
    within=2,
    tolerance=dict.fromkeys([torch.float32, torch.float16], (0, 0)),
    reads_all=["x"],
    revision=2,
)
