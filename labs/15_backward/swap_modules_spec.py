import torch

from npulab.course.labs import Spec


def reference(x, dy, w1, w2, eps, caps):

    leaves = [t.double().requires_grad_() for t in (x, w1, w2)]
    y = leaves[0]
    for w, each_eps, cap in zip(leaves[1:], eps, caps, strict=True):
        y = torch.nn.functional.rms_norm(y, w.shape, w, each_eps)
        y = cap * torch.tanh(y / cap)
    results = y.detach(), *torch.autograd.grad(y, leaves, dy.double())
    return tuple(t.float() for t in results)


def inputs(batch, tokens, width, outlier=False):
    x, dy = (torch.randn(batch, tokens, width) for _ in range(2))
    w1, w2 = (1 + torch.randn(width) / 2 for _ in range(2))
    if outlier:
        x[..., 0], w1[0] = 10, 100
    # Far larger than usual, so that a default in their place shows.
    eps = (0.05 + torch.rand(2) / 2).tolist()
    return x, dy, w1, w2, eps, (1 + 2 * torch.rand(2)).tolist()


SPEC = Spec(
    kind="write",
    function="swap_modules",
    reference=reference,
    inputs=inputs,
    cases=[
        {"batch": 2, "tokens": 3, "width": 1000},
        {"batch": 3, "tokens": range(17, 20, 2), "width": 4096},
        {"batch": 1, "tokens": 2, "width": 1000, "outlier": True},
    ],
    timed={"batch": 2, "tokens": 40, "width": 4096},
    starter_fails="values: calls-torch",
    tolerance={torch.float32: (1e-4, 1e-4)},
)
