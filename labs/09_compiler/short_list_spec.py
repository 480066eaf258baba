import torch

from npulab.course.labs import Spec


def reference(wide, wide_scale, tall, tall_scale):
    pairs = (wide, wide_scale), (tall, tall_scale)
    return tuple(torch.nn.functional.silu(x.float() * s.float()).to(x.dtype) for x, s in pairs)


def inputs(length, dtype=torch.float32, size=1):
    shapes = (4, 8 * length), (8 * length,), (length, 32), (32,)
    return tuple((size * torch.randn(shape)).to(dtype) for shape in shapes)


SPEC = Spec(
    kind="speed",
    function="rescale_both",
    reference=reference,
    inputs=inputs,
    cases=[
        {"length": 1024},
        {"length": 16, "size": 30},
        {"length": range(301, 600, 2), "dtype": torch.float16},
    ],
    timed={"length": 81_920},
    starter_fails="compile: too-many-configs",
    configs=3,
    revision=2,
)
