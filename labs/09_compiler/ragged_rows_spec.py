import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x):
    return torch.nn.functional.normalize(x.float(), dim=1).to(x.dtype)


def inputs(rows, cols, dtype=torch.float32, size=1):
    return (samples.rows_of_size(rows, cols, size=size).to(dtype),)


SPEC = Spec(
    kind="speed",
    function="normalise",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 32, "cols": 960},
        {"rows": 385, "cols": 99, "size": 0.0001},
        {"rows": range(17, 32), "cols": 1024, "dtype": torch.float16, "size": 1000},
    ],
    timed={"rows": 8000, "cols": 960, "size": 0.0001},
    starter_fails="speed: no-overlap",
    proofs=[proofs.no_filled_loads(), proofs.double_buffered()],
    revision=2,
)
