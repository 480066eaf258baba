"""Accesses outside a tensor that need not stop the run, and the quick path for whole tiles."""

import gc
import weakref

import hypothesis
import pytest
import torch
import triton
import triton.language as tl
from hypothesis import strategies

import npulab
from npulab.errors import KernelError
from npulab.launching import capture


def allowing(strays):
    return capture.watching(capture.Watcher(lambda launch: None, strays=strays))


@triton.jit
def copy(x, y, start, B: tl.constexpr):
    at = start + tl.arange(0, B)
    tl.store(y + at, tl.load(x + at))


def test_going_on_leaves_the_neighbours_alone(hazards):
    x, whole = torch.arange(1.0, 9, device="npu"), torch.full((16,), -1.0, device="npu")
    with allowing("go on"):
        copy[(1,)](x[:6], whole[4:11], -2, 16)
    assert whole.tolist() == [-1] * 4 + [1, 2, 3, 4, 5, 6, 0] + [-1] * 5
    assert [(f.rule, f.severity) for f in hazards] == [("out-of-bounds", "error")]


@pytest.mark.parametrize(("start", "side"), [(-1, "before the start"), (1, "past the end")])
def test_the_fix_names_the_side(start, side):
    with pytest.raises(KernelError) as caught:
        copy[(1,)](torch.zeros(8), torch.zeros(8), start, 8)
    assert side in caught.value.fix


def test_a_row_leads_through_its_tensor_and_no_further(hazards):
    x, y = torch.randn(32, device="npu").view(4, 8), torch.zeros(4, 8, device="npu")
    copy[(1,)](x[0], y[0], 0, 32)
    assert torch.equal(x, y)
    assert [(f.rule, f.severity) for f in hazards] == [("past-the-view", "warning")]
    for source, target, start in ((x[1], y[1], 0), (x[1], y[1], -8), (x[0], x[2], 0)):
        with pytest.raises(KernelError, match="Out of bounds"):
            copy[(1,)](source, target, start, 32)
    with allowing("stop"), pytest.raises(KernelError, match="Out of bounds"):
        copy[(1,)](x[0], y[0], 0, 32)


@triton.jit
def known(x, y):
    tl.store(y, tl.load(x - 1))  # npulab: accept out-of-bounds


def test_an_accepted_stray_goes_on_except_in_a_lab():
    x, y = torch.ones(1), torch.ones(1)
    known[(1,)](x, y)
    assert y.item() == 0
    with allowing("stop"), pytest.raises(KernelError, match="Out of bounds"):
        known[(1,)](x, y)


@triton.jit
def window(x, y, start, down, across):
    rows, columns = tl.arange(0, 32)[:, None], tl.arange(0, 64)[None, :]
    tl.store(y + rows * 64 + columns, tl.load(x + start + (rows * down + columns * across)))


STEPS = strategies.integers(-70, 70)


@hypothesis.settings(max_examples=60, suppress_health_check=list(hypothesis.HealthCheck))
@hypothesis.given(strategies.integers(-5, 6000), STEPS, STEPS)
def test_a_strided_tile_is_what_indexing_gives(start, down, across):
    x, y = torch.arange(6000.0), torch.empty(32, 64)
    index = start + torch.arange(32)[:, None] * down + torch.arange(64) * across
    if index.min() < 0 or index.max() >= len(x):
        with pytest.raises(KernelError, match="Out of bounds"):
            window[(1,)](x, y, start, down, across)
    else:
        window[(1,)](x, y, start, down, across)
        assert torch.equal(y, x[index])


def test_a_strided_tile_does_not_cross_a_views_gaps():
    with pytest.raises(KernelError, match="between the elements"):
        window[(1,)](torch.zeros(64, 128)[:, :64], torch.empty(32, 64), 0, 64, 1)


def test_a_profiled_launch_lets_go_of_its_tensors_at_once():
    from torch.multiprocessing.reductions import StorageWeakRef

    def call():
        for _ in range(2):
            x = torch.zeros(8, device="npu")
            memory.append((StorageWeakRef(x.untyped_storage()), weakref.ref(x)))
            copy[(1,)](x, x, 0, 8)

    memory = []
    gc.disable()
    try:
        npulab.profile(call)
        assert memory[-1][0].expired() and memory[-1][1]() is None
    finally:
        gc.enable()


@triton.jit
def repeat(x, turns):
    for _ in range(tl.load(turns)):
        tl.store(x + tl.arange(0, 8), tl.load(x + tl.arange(0, 8)) + 1)


def test_a_repeated_launch_is_estimated_again_when_its_values_steer_it():
    x, turns = torch.zeros(8, device="npu"), torch.zeros(1, dtype=torch.int32, device="npu")
    trace = npulab.trace(lambda: [repeat[(1,)](x, turns.fill_(n)) for n in (2, 50, 2, 2)])
    short, long, *again = (profile.duration_us for profile in trace)
    assert long > 2 * short and again == [short, short]


@triton.jit
def stepping(x, out, step):
    at = tl.arange(0, 4)
    tl.store(out + at, tl.load(x + at * step))


class Reversed:
    """A view that torch cannot make, as FlagGems passes them."""

    def __init__(self, base):
        self.dtype, self.device, self.shape = base.dtype, base.device, base.shape
        self.untyped_storage, self.data_ptr = base.untyped_storage, base[-1].data_ptr
        self.stride = lambda: (-1,)


def test_a_bare_address_reaches_its_storage_and_no_further(hazards):
    x, out = torch.arange(4.0, device="npu"), torch.zeros(4, device="npu")
    stepping[(1,)](Reversed(x), out, -1)
    assert out.tolist() == [3, 2, 1, 0]
    stepping[(1,)](x.as_strided((4,), (0,)), out, 1)
    assert (out.tolist(), hazards) == ([0, 1, 2, 3], [])
    for pointer, step in ((Reversed(x), -2), (x[:1].expand(4), 2)):
        with pytest.raises(KernelError, match="Out of bounds"):
            stepping[(1,)](pointer, out, step)
