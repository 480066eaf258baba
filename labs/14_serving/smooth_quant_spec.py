import torch

from npulab.course.labs import Spec, proofs


def reference(x, smooth):
    y = x.float() * smooth.float()
    scale = y.abs().amax(1).clamp(min=1e-6) / 127
    return (y / scale[:, None]).round().to(torch.int8), scale


def inputs(tokens, hidden, dtype=torch.float16, gap=48, outlier_column=1):
    x = torch.randn(tokens, hidden + gap).to(dtype)[:, :hidden]
    smooth = (0.5 + torch.rand(hidden)).to(dtype)
    x[0, -1] = -12
    x[1:2] = 0
    x[2:3] *= 8000
    x[3:4, 0] = x[4:5, 7] = 15
    # One row under the floor of 1e-6, and one just over it.
    x[5:6] *= 1e-7
    x[6:7] *= 1e-6
    # The other rows have their largest value at the first or last place of a tile.
    rows = torch.arange(tokens)[7:]
    x[rows, ((rows - 6) // 2 * 512 - rows % 2) % hidden] = 20
    x.clamp_(-60_000, 60_000)
    x[:, 7] *= outlier_column
    smooth[7] /= outlier_column
    # Right answers may round a value near a half either way, so there is none.
    steps = x.float() * smooth.float() / reference(x, smooth)[1][:, None]
    x[(steps.frac().abs() - 0.5).abs() < 0.002] = 0
    return x, smooth


SPEC = Spec(
    kind="write",
    function="smooth_quant",
    reference=reference,
    inputs=inputs,
    cases=[
        {"tokens": 5, "hidden": 53_248},
        {"tokens": 41, "hidden": 8704},
        {"tokens": 1, "hidden": 18_944},
        {
            "tokens": range(49, 56),
            "hidden": 1009,
            "dtype": torch.bfloat16,
            "gap": 16,
            "outlier_column": 1e9,
        },
        {"tokens": 2, "hidden": 16_385, "dtype": torch.bfloat16, "gap": 16},
    ],
    timed={"tokens": 120, "hidden": 28_672},
    starter_fails="values: unwritten",
    proofs=[proofs.no_scalar_loops()],
    within=3,
    tolerance={torch.float32: (1e-5, 0)},
)
