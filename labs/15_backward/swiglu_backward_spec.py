import torch

from npulab.course.labs import Spec, proofs


def reference(dy, x):
    wide = x.float().requires_grad_()
    gate, up = wide.chunk(2, dim=1)
    y = torch.nn.functional.silu(gate) * up
    return torch.autograd.grad(y, wide, dy.float())[0].to(x.dtype)


def inputs(rows, cols, dtype=torch.bfloat16, layout="contiguous", size=1):
    x = 3 * torch.randn(rows, 2 * cols)
    x[:, cols:] *= size
    # exp(100) overflows float32.
    x[0, 0], x[-1, cols - 1] = -100, 100
    dy = (size * torch.randn(rows, cols + 16 * (layout == "slice"))).to(dtype)[:, :cols]
    return dy[:1].expand(rows, cols) if layout == "expanded" else dy, x.to(dtype)


SPEC = Spec(
    kind="write",
    function="swiglu_backward",
    reference=reference,
    inputs=inputs,
    cases=[
        {"rows": 4, "cols": 1000},
        {"rows": range(50, 60), "cols": 33, "layout": "expanded"},
        {"rows": 2, "cols": 33, "size": 1e6},
        {"rows": 2, "cols": 24_577, "dtype": torch.float16, "layout": "slice"},
    ],
    timed={"rows": 160, "cols": 12_288},
    starter_fails="values: unwritten",
    proofs=[proofs.blocks_within(2), proofs.double_buffered(), proofs.bytes_within(1.1)],
    within=1.75,
)
