import torch

from npulab.course.labs import Spec, proofs


def reference(codes, tables):
    return tables.gather(1, codes.long())


def inputs(rows, cols, entries, dtype=torch.float16):
    codes = torch.randint(entries, (rows, cols), dtype=torch.int8)
    return codes, torch.randn(rows, entries).to(dtype)


SPEC = Spec(
    kind="speed",
    function="dequantise",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 16, "cols": 4096, "entries": 16},
        {"rows": 401, "cols": 33, "entries": 128, "dtype": torch.float32},
        {"rows": 2, "cols": 81_921, "entries": 48},
        {"rows": range(3, 8), "cols": range(4097, 6000, 2), "entries": 48},
    ],
    timed={"rows": 480, "cols": 8192, "entries": 16},
    starter_fails="speed: elementwise",
    proofs=[proofs.no_elementwise_transfers(), proofs.no_scalar_loops()],
    within=2,
    tolerance=dict.fromkeys([torch.float32, torch.float16], (0, 0)),
    revision=2,
)
