import torch

from npulab.course.labs import Spec


def reference(x, peak):
    peak.copy_(torch.maximum(peak, x.float().abs().max()))


def inputs(n, peak=0.5, dtype=torch.float32):
    rising = torch.linspace(1, 20, n)
    return (torch.randn(n) * rising).to(dtype), torch.full((1,), peak)


SPEC = Spec(
    kind="bug",
    function="update_peak",
    reference=reference,
    inputs=inputs,
    cases=[
        {"n": 4000},
        {"n": 100_000},
        {"n": 20_000, "peak": 500.0},
        {"n": range(30_001, 60_000, 2), "dtype": torch.float16},
    ],
    timed={"n": 4_000_000},
    starter_fails="bounds: store-race",
    within=2,
)
