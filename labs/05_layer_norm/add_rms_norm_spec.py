import torch

from npulab.course.labs import Spec, proofs


def reference(x, residual, w, eps=1e-6):
    h = x.float() + residual.float()
    mean_square = h.square().mean(dim=1, keepdim=True)
    return (h * torch.rsqrt(mean_square + eps) * w.float()).to(x.dtype)


def inputs(rows, cols, dtype=torch.float16):
    x, residual = torch.randn(rows, cols), torch.randn(rows, cols)
    # Real residual streams have outliers whose squares overflow float16.
    residual[::3, 0] = 400
    return x.to(dtype), residual.to(dtype), torch.randn(cols).to(dtype)


SPEC = Spec(
    kind="speed",
    function="add_rms_norm",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 50, "cols": 384},
        {"rows": 3, "cols": 4096},
        {"rows": range(250, 300), "cols": 1001, "dtype": torch.float32},
    ],
    timed={"rows": 8192, "cols": 384},
    starter_fails="speed: too-many-blocks",
    proofs=[proofs.blocks_within(2), proofs.no_scalar_loops(), proofs.bytes_within(1.1)],
)
