import torch

from npulab.course.labs import Spec, proofs


def reference(x, w, n_used, eps=1e-6):
    mean_square = x[:, :n_used].float().square().mean(dim=1, keepdim=True)
    return (x.float() * torch.rsqrt(mean_square + eps) * w.float()).to(x.dtype)


def inputs(rows, cols, n_used, dtype=torch.float32):
    return torch.randn(rows, cols).to(dtype), torch.randn(cols).to(dtype), n_used


SPEC = Spec(
    kind="speed",
    function="partial_rms_norm",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 5, "cols": 3000, "n_used": 750},
        {"rows": 8, "cols": 4000, "n_used": 3001},
        {"rows": range(50, 60), "cols": 300, "n_used": range(50, 300), "dtype": torch.float16},
    ],
    timed={"rows": 160, "cols": 2048, "n_used": 512},
    starter_fails="speed: scalar-fallback",
    proofs=[proofs.no_scalar_loops()],
)
