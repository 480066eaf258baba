import torch

from npulab.course.labs import Spec, proofs, samples


def reference(x, w, n_used, eps=1e-6):
    mean_square = x[:, :n_used].float().square().mean(dim=1, keepdim=True)
    return (x.float() * torch.rsqrt(mean_square + eps) * w.float()).to(x.dtype)


def inputs(rows, cols, n_used, dtype=torch.float32, size=1, eps=None):
    x, w = samples.rows_of_size(rows, cols, size=size), torch.randn(cols)
    return x.to(dtype), w.to(dtype), n_used, *([eps] if eps else [])


SPEC = Spec(
    kind="speed",
    function="partial_rms_norm",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 5, "cols": 3000, "n_used": 750},
        {"rows": 8, "cols": 4096, "n_used": 3001},
        {"rows": 5, "cols": 3000, "n_used": 3000, "size": 0.001},
        {"rows": 5, "cols": 2049, "n_used": 2, "eps": 0.25},
        {
            "rows": range(50, 60),
            "cols": 300,
            "n_used": range(51, 300, 2),
            "dtype": torch.float16,
            "size": 1000,
        },
    ],
    timed={"rows": 160, "cols": 2048, "n_used": 512, "size": 0.001},
    starter_fails="speed: scalar-fallback",
    proofs=[proofs.no_scalar_loops()],
    revision=2,
)
