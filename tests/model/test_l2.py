"""No launch and no call gets its bytes faster than HBM and one L2's worth can give them."""

import gc

import pytest
import torch
from hypothesis import given, settings, strategies as st
from torch.multiprocessing.reductions import StorageWeakRef

import npulab
from model import kernels
from model.kernels import CHIP, estimate, exponential_of, launch_of
from npulab.model.l2 import L2, Reach

MIB = 2**20
L2_BYTES = CHIP.l2_mib * MIB


def least_us(count, passes=1):
    return passes * (count - L2_BYTES) / CHIP.hbm_gb_per_s / 1000


def exponential(x, out):
    kernels.exponential[(40,)](x, out, len(x), -(-len(x) // 40), TILE=2048)


def profiled(function, *args):
    return npulab.profile(function, *args, target="cpu", chip=CHIP.name, values=False)


def in_chunks(x, out, chunks):
    for parts in zip(x.chunk(chunks), out.chunk(chunks), strict=True):
        exponential(*parts)


def summed(mib, passes, how):
    x, grid = torch.empty(mib * MIB // 4), (passes if how == "grid" else 1, 40)
    out = torch.empty(40 * 8192)
    return estimate(launch_of(kernels.sum_again, grid, x, out, len(x), passes, how, 8192))


@given(st.integers(100, 1000), st.sampled_from([1, 2, 4, 16]))
@settings(max_examples=6)
def test_no_call_beats_hbm_however_it_is_cut_up(mib, chunks):
    x, out = (torch.empty(mib * MIB // 4) for _ in range(2))
    trace = profiled(in_chunks, x, out, chunks)
    assert trace.cold_us >= trace.duration_us >= least_us(2 * mib * MIB)


@given(
    st.integers(200, 900),
    st.integers(2, 8),
    st.sampled_from(["loop", "while", "remainder", "grid"]),
)
@settings(max_examples=12)
def test_no_launch_beats_hbm_by_reading_again(mib, passes, how):
    profile = summed(mib, passes, how)
    assert profile.duration_us >= profile.floor_us >= least_us(mib * MIB, passes)


@given(st.lists(st.tuples(st.integers(0, 40), st.integers(1, 12)), min_size=1, max_size=30))
def test_l2_never_gives_more_new_bytes_than_it_holds(spans):
    x, l2, unit = torch.empty(1), L2(CHIP), 16 * MIB
    touched, from_hbm = set(), 0
    for start, length in spans:
        reach = Reach(0, "read", start * unit, (start + length) * unit, length * unit)
        from_hbm += l2.serve([reach], [x])[0, "read"] * reach.distinct
        touched.update(range(start, start + length))
    assert from_hbm >= len(touched) * unit - L2_BYTES - 1


def test_a_second_read_hits_if_it_comes_soon_or_the_tensor_is_small():
    assert summed(800, 4, "at once").floor_us < 0.5 * summed(800, 4, "loop").floor_us
    assert summed(100, 8, "loop").duration_us < 800 * MIB / CHIP.hbm_gb_per_s / 1000


def test_chunks_help_only_when_the_second_kernel_finds_the_first_ones_result():
    x, middle, out = (torch.empty(2**27) for _ in range(3))

    def twice(chunks):
        for a, b, c in zip(*(t.chunk(chunks) for t in (x, middle, out)), strict=True):
            exponential(a, b)
            exponential(b, c)

    whole = profiled(in_chunks, x, out, 1).duration_us
    assert profiled(in_chunks, x, out, 16).duration_us > 0.8 * whole
    assert profiled(twice, 16).duration_us < 0.8 * profiled(twice, 1).duration_us


def test_a_sweep_carries_l2_within_each_setting_and_not_between_them():
    x, out = (torch.empty(2**26) for _ in range(2))
    sweep = npulab.sweep(in_chunks, x, out, chunks=[4, 8], target="cpu", values=False)
    assert sweep.points[1].result.duration_us == profiled(in_chunks, x, out, 8).duration_us


def test_a_loop_that_frees_its_outputs_does_not_fill_l2():
    x = torch.empty(2**23)
    trace = profiled(lambda: [exponential(x, torch.empty_like(x)) for _ in range(12)])
    assert trace[-1].duration_us == trace[0].duration_us


def test_columns_of_one_matrix_are_not_taken_for_each_other():
    x, l2, size = torch.empty(1), L2(CHIP), 1024 * MIB
    reaches = [Reach(0, "read", n * 512, size - (15 - n) * 512, size // 16) for n in range(16)]
    assert sum(l2.serve([reach], [x])[0, "read"] for reach in reaches) / 16 >= 1 - L2_BYTES / size


def test_cold_reads_cross_hbm_and_large_tensors_are_cold_either_way():
    small, large = (estimate(exponential_of(count, 40)) for count in (2**24, 2**28))
    assert small.cold_us > max(1.1 * small.duration_us, 2**26 / CHIP.hbm_gb_per_s / 1000)
    assert large.cold_us == pytest.approx(large.duration_us)


def test_an_estimate_keeps_no_tensor_alive(tmp_path, monkeypatch):
    """Or what L2 holds would turn on when Python next collects its garbage."""
    monkeypatch.setenv("NPULAB_CACHE", str(tmp_path))
    x, out = torch.empty(2, 40 * 2048)
    storage = StorageWeakRef(x.untyped_storage())
    gc.disable()
    try:
        profiled(exponential, x, out)
        del x, out
        assert storage.expired()
    finally:
        gc.enable()
