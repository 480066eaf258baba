import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x, residual, w, eps=1e-6):
    h = x.float() + residual.float()
    mean_square = h.square().mean(dim=1, keepdim=True)
    return (h * torch.rsqrt(mean_square + eps) * w.float()).to(x.dtype)


def inputs(rows, cols, dtype=torch.float16, size=1, eps=None):
    x, residual = (samples.rows_of_size(rows, cols, size=size) for _ in range(2))
    # Real residual streams have outliers whose squares overflow float16.
    residual[::3, 0] = 400 * size
    return x.to(dtype), residual.to(dtype), torch.randn(cols).to(dtype), *([eps] if eps else [])


SPEC = Spec(
    kind="speed",
    function="add_rms_norm",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 50, "cols": 384},
        {"rows": 5, "cols": 384, "size": 0.001},
        {"rows": 49, "cols": 384},
        {"rows": 1, "cols": 4096},
        {"rows": range(289, 304), "cols": 1025, "dtype": torch.float32, "eps": 0.25},
    ],
    timed={"rows": 8192, "cols": 384, "size": 0.001},
    starter_fails="speed: too-many-blocks",
    proofs=[proofs.blocks_within(2), proofs.no_scalar_loops(), proofs.bytes_within(1.1)],
    revision=2,
)
