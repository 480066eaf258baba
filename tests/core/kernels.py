"""Small kernels that several test files launch."""

import torch
import triton
import triton.language as tl

from npulab.launching import capture


@triton.jit
def sigmoid_kernel(x_ptr, out_ptr, n, BLOCK_SIZE: tl.constexpr, SUB_BLOCK_SIZE: tl.constexpr):
    for start in range(0, BLOCK_SIZE, SUB_BLOCK_SIZE):
        offsets = tl.program_id(0) * BLOCK_SIZE + start + tl.arange(0, SUB_BLOCK_SIZE)
        x = tl.load(x_ptr + offsets, mask=offsets < n)
        tl.store(out_ptr + offsets, tl.sigmoid(x), mask=offsets < n)


def sigmoid(x, BLOCK_SIZE=1024, SUB_BLOCK_SIZE=1024):
    out = torch.empty_like(x)
    grid = (triton.cdiv(x.numel(), BLOCK_SIZE),)
    sigmoid_kernel[grid](x, out, x.numel(), BLOCK_SIZE, SUB_BLOCK_SIZE)
    return out


def launch_of(function, *args, **kwargs):
    (launch,) = capture.launches_of(lambda: function(*args, **kwargs))
    return launch


def line_of(launch, text):
    return next(at.line for at in launch.source if text in at.text)
