import dataclasses

import pytest
import torch
from hypothesis import given, settings, strategies as st

from model import kernels
from model.kernels import attention_of, estimate, exponential_of, launch_of, matmul_of, timed
from npulab.chips import known_chips
from npulab.model.activity import MOST_EVENTS

counts = st.integers(1, 10**9)
grids = st.integers(1, 65535) | st.integers(1, 100)
launches = (
    st.builds(exponential_of, counts, grids)
    | st.builds(matmul_of, st.integers(1, 40).map(lambda tiles: 128 * tiles))
    | st.builds(attention_of, st.integers(1, 12).map(lambda tiles: 64 * tiles), st.integers(1, 64))
)


@given(launches)
def test_no_pipe_outlasts_the_kernel_and_nothing_beats_the_floor(launch):
    profile = estimate(launch)
    assert profile.floor_us <= profile.band_us[0] <= profile.cold_us <= profile.band_us[1]
    assert profile.floor_us <= profile.duration_us <= profile.cold_us and profile.l2 == "warm"
    for core in profile.cores:
        assert core.time_us <= profile.duration_us
        assert all(0 <= pipe.time_us <= core.time_us * (1 + 1e-9) for pipe in core.pipes.values())
    assert all(pipe.time_us <= profile.duration_us for pipe in profile.pipes.values())
    assert len(profile.timeline) <= MOST_EVENTS
    assert max(e.start_us + e.duration_us for e in profile.timeline) <= profile.duration_us


@given(counts, grids)
def test_bytes_are_exact(count, blocks):
    profile = estimate(exponential_of(count, blocks))
    assert (profile.bytes_read, profile.bytes_written) == (4 * count, 4 * count)
    assert profile.overruns == ()


@given(st.integers(1, 3_000_000), st.integers(1, 1500))
@settings(max_examples=12)
def test_extrapolating_a_vector_kernel_changes_under_one_percent(count, blocks):
    launch = exponential_of(count, blocks)
    assert timed(launch, False) == pytest.approx(timed(launch, True), rel=0.01)


def flattened(rows, width):
    return launch_of(kernels.flattened_tiles, (8,), torch.empty(rows, width), rows, width, 1024)


@pytest.mark.parametrize(
    "make",
    [
        lambda: exponential_of(5_000_001, 3),
        lambda: exponential_of(5_000_001, 3, multibuffer=False),
        lambda: matmul_of(1664),
        lambda: attention_of(1536, 3),
        lambda: flattened(60, 2100),
    ],
)
def test_extrapolating_long_loops_changes_under_one_percent(make):
    assert timed(make(), False) == pytest.approx(timed(make(), True), rel=0.01)


@pytest.mark.parametrize("width", [2100, 4500, 7000])
def test_extrapolating_a_periodic_loop_changes_under_one_percent(width):
    launch = flattened(701, width)
    assert timed(launch, False) == pytest.approx(timed(launch, True), rel=0.01)


def test_renaming_a_kernel_changes_nothing():
    launch = exponential_of(10**6, 40)
    (function,) = launch.functions
    text = function.text.replace("exponential", "softmax_kernel")
    other = dataclasses.replace(function, name="softmax_kernel", text=text)
    before, after = estimate(launch), estimate(dataclasses.replace(launch, functions=(other,)))
    assert after.kernel == "softmax_kernel"
    assert dataclasses.replace(after, kernel=before.kernel, source=before.source) == before


def test_a_chip_with_half_the_bandwidth_takes_twice_as_long():
    launch = exponential_of(10**9, 40)
    b3, b4 = (estimate(launch, known_chips()[f"Ascend910{name}"]) for name in ("B3", "B4"))
    assert b4.duration_us / b3.duration_us == pytest.approx(2, rel=0.02)


def test_tiles_numbered_with_a_remainder_are_counted_exactly():
    profile = estimate(flattened(100_003, 4500))
    assert profile.bytes_read == 100_003 * 4500 * 4


def test_a_grid_of_few_kinds_in_a_shuffled_order_is_counted_exactly():
    tensors = torch.empty(16, 256), torch.empty(1024, 256)
    profile = estimate(launch_of(kernels.shuffled_triangle, (1024,), *tensors, 16, 256))
    assert profile.bytes_read == 64 * sum(range(17)) * 1024
