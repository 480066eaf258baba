import torch

from npulab.course.labs import Spec, proofs

EPS = 1e-5


def reference(dy, x, w, mean, rstd):
    # torch computes mean and rstd again.
    wide, w = x.double().requires_grad_(), w.double().requires_grad_()
    b = torch.zeros_like(w, requires_grad=True)
    y = torch.nn.functional.layer_norm(wide, w.shape, w, b, EPS)
    dx, dw, db = torch.autograd.grad(y, (wide, w, b), dy.double())
    return dx.to(x.dtype), dw.float(), db.float()


def inputs(rows, cols, dtype=torch.bfloat16, size=1):
    noise = torch.randn(rows, cols)
    x = (size * (noise * (0.5 + 2 * torch.rand(rows, 1)) + 2 * torch.randn(rows, 1))).to(dtype)
    # With an independent dy, both sums along a row would be near zero.
    dy = (torch.randn(rows, cols) + noise / 2 + torch.randn(rows, 1)).to(dtype)
    variance, mean = torch.var_mean(x.float(), dim=1, correction=0)
    return dy, x, 1 + torch.randn(cols) / 2, mean, (variance + EPS).rsqrt()


SPEC = Spec(
    kind="write",
    function="layer_norm_backward",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 7, "cols": 1000},
        {"rows": range(2433, 2560, 32), "cols": 33, "dtype": torch.float16},
        {"rows": 1, "cols": 2048, "dtype": torch.float32, "size": 0.003},
    ],
    timed={"rows": 1920, "cols": 1024},
    starter_fails="values: unwritten",
    proofs=[proofs.blocks_within(2), proofs.bytes_within(1.25)],
    # dw and db are sums of thousands of terms, in any order.
    tolerance={torch.float32: (1e-4, 1e-3)},
    within=2,
)
