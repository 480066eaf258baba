"""What chapter 10 claims: of the NPU by the pipe model, and of the GPU by the stored run."""

import statistics

import pytest
import torch
import triton
import triton.language as tl

import npulab
from npulab.course import notebooks

N = 2**22


@pytest.fixture(scope="module")
def chapter():
    return notebooks.definitions("10_gpu_to_npu")


@pytest.fixture(autouse=True)
def session():
    npulab.setup("cpu", "Ascend910B3")
    torch.manual_seed(0)


def estimate(launcher, *inputs, **how):
    return npulab.profile(launcher, *inputs, values=False, **how)[0]


def gpu_us(name):
    return npulab.published(f"gpu/{name}").duration_us


def integers(below, count):
    return torch.randint(below, (count,), dtype=torch.int32)


def test_each_machine_is_slow_with_the_others_launch(chapter):
    x = torch.empty(2**24)
    ours = estimate(chapter["portable"], x, cores=40, BLOCK_SIZE=8192).duration_us
    assert estimate(chapter["sigmoid"], x).duration_us > 5 * ours
    assert estimate(chapter["sigmoid"], x, BLOCK_SIZE=16384).duration_us > 1.2 * ours
    assert gpu_us("untuned/40") > 3 * gpu_us("tile/1024")
    assert gpu_us("programs/40") > 1.3 * gpu_us("programs/2048")
    plateau = [gpu_us(f"tile/{2**k}") for k in range(9, 16)]
    assert max(plateau) < 1.15 * min(plateau)


def test_the_sliders_show_that_grid_and_tile_must_both_change(chapter):
    def time(cores, tile):
        x = torch.empty(2**24)
        return estimate(chapter["portable"], x, cores=cores, BLOCK_SIZE=tile).duration_us

    best = time(40, 8192)
    assert 1.5 * best < time(40, 1024) < time(16384, 1024) / 3
    assert time(16384, 8192) > 1.3 * best and time(40, 128) > 3 * best


def test_both_ends_of_the_sweep_are_refused(chapter):
    x = torch.empty(2**24)
    sweep = npulab.sweep(chapter["sigmoid"], x, BLOCK_SIZE=[256, 1024, 32768], values=False)
    assert sweep.at(BLOCK_SIZE=256).error.fault == "grid-limit"
    assert sweep.at(BLOCK_SIZE=1024).result.ub_bytes < 0.05 * 192 * 1024
    assert isinstance(sweep.at(BLOCK_SIZE=32768).error, npulab.MemoryOverflow)


@pytest.mark.parametrize(
    ("name", "make_inputs", "reference", "busiest"),
    [
        ("power", lambda n: [torch.randn(n, 2)], lambda z: z.square().sum(1), {"mte2"}),
        ("halve", lambda n: [torch.randn(n, 3)], lambda x: x / 2, {"mte2", "mte3"}),
        ("look_up", lambda n: [torch.randn(64), integers(64, n)], lambda t, i: t[i], {"scalar"}),
        ("count", lambda n: [integers(8, n)], lambda x: x.bincount().float(), {"mte3"}),
    ],
)
def test_a_port_keeps_the_values_and_frees_a_pipe(chapter, name, make_inputs, reference, busiest):
    few, many = make_inputs(3001), make_inputs(N // 16)
    for ported in (False, True):
        assert torch.allclose(chapter[name](*few, cores=2, PORTED=ported), reference(*few))
    before, after = (estimate(chapter[name], *many, cores=40, PORTED=p) for p in (False, True))
    assert before.busiest_pipe in busiest and before.duration_us > 5 * after.duration_us


def test_the_gpu_minds_only_the_atomics():
    for name in ("power", "halve", "look_up", "add_rows"):
        assert gpu_us(f"{name}/ported") == pytest.approx(gpu_us(f"{name}/as-written"), rel=0.2)
    assert gpu_us("count/as-written") > 10 * gpu_us("count/ported")


def test_rows_of_16_bytes_take_32_in_ub(chapter):
    profile = estimate(chapter["halve"], torch.empty(5003, 3), cores=2, PORTED=False)
    assert max(buffer.size_bytes for buffer in profile.buffers) == 1024 * 32


def test_a_complex_mask_rereads_and_overruns(chapter):
    x = torch.empty(5003)
    before, after = (estimate(chapter["relu_"], x, PORTED=ported) for ported in (False, True))
    assert before.overruns and before.bytes_read > 2 * x.nbytes < 2 * before.bytes_written
    assert not after.overruns and after.bytes_read == after.bytes_written == x.nbytes


def test_a_lower_bound_is_obeyed_in_one_spelling_only():
    @triton.jit
    def delay(x_ptr, out_ptr, lag, PORTED: tl.constexpr):
        offsets = tl.program_id(0) * 256 + tl.arange(0, 256)
        source = offsets - lag
        mask = offsets >= lag if PORTED else source >= 0
        tl.store(out_ptr + offsets, tl.load(x_ptr + source, mask=mask, other=0.0))

    arguments = (delay[(2,)], torch.empty(512), torch.empty(512), 3)
    assert estimate(*arguments, False).overruns[0].first == -3
    assert not estimate(*arguments, True).overruns


def test_the_free_load_goes_first(chapter):
    rows = torch.empty(64, 32768)
    before, after = (estimate(chapter["add_rows"], rows, 4, PORTED=p) for p in (False, True))
    assert 1.05 < before.duration_us / after.duration_us < 2


@pytest.mark.parametrize(
    ("operator", "ours", "rival", "least"),
    [
        ("sigmoid", "triton", "torch", 1.0),
        ("softmax", "triton", "torch", 1.3),
        ("layer-norm", "triton", "torch", 1.3),
        ("attention", "triton", "unfused", 3.0),
        ("attention", "triton", "torch", 0.9),
        ("attention", "hopper", "torch", 0.9),
    ],
)
def test_the_stored_run_says_what_the_prose_says(operator, ours, rival, least):
    sizes = (f"{operator}/{size}" for size in ("small", "middle", "large"))
    ratios = [gpu_us(f"{size}/{rival}") / gpu_us(f"{size}/{ours}") for size in sizes]
    assert statistics.geometric_mean(ratios) >= least


def test_two_ranges_need_two_stores():
    @triton.jit
    def zero_ends(x_ptr, n, PORTED: tl.constexpr):
        offsets = tl.program_id(0) * 256 + tl.arange(0, 256)
        head, tail = offsets < 8, (offsets >= n - 8) & (offsets < n)
        if PORTED:
            tl.store(x_ptr + offsets, 0.0, mask=head)
            tl.store(x_ptr + offsets, 0.0, mask=tail)
        else:
            tl.store(x_ptr + offsets, 0.0, mask=head | tail)

    x = torch.empty(1000)
    before, after = (estimate(zero_ends[(4,)], x, 1000, ported) for ported in (False, True))
    assert before.overruns and min(before.bytes_read, before.bytes_written) >= x.nbytes
    assert not after.overruns and (after.bytes_read, after.bytes_written) == (0, 16 * 4)
