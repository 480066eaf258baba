import torch
import triton
import triton.language as tl

from npulab.launching import capture


@triton.jit
def add_kernel(x_ptr, out_ptr, n, BLOCK: tl.constexpr, PLAY: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out_ptr + offsets, tl.load(x_ptr + offsets, mask=offsets < n) + 1, mask=offsets < n)


@triton.jit
def first_offsets(BLOCK: tl.constexpr):
    return tl.arange(0, BLOCK)


@triton.jit
def add_kernel_v2_that_counts_with_atomics_and_has_a_very_long_name(x_ptr, BLOCK: tl.constexpr):
    tl.atomic_add(x_ptr + first_offsets(BLOCK), 1.0)


def add(x, out=None, BLOCK=64, PLAY=""):
    out = torch.empty_like(x) if out is None else out
    add_kernel[(triton.cdiv(x.numel(), BLOCK),)](x, out, x.numel(), BLOCK=BLOCK, PLAY=PLAY)
    return out


def count(x, programs=3):
    add_kernel_v2_that_counts_with_atomics_and_has_a_very_long_name[(programs,)](x, BLOCK=64)
    return x


def add_launch(blocks, **keywords):
    (launch,) = capture.launches_of(lambda: add(torch.zeros(64 * blocks), **keywords))
    return launch


def made_up_us(blocks):
    """The time that the double reports for a grid."""
    return 10.0 + blocks
