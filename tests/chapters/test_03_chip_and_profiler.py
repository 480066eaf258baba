"""What the chapter on the chip and the profiler claims."""

import json
from types import SimpleNamespace

import pytest
import torch

import npulab
from npulab import cli
from npulab.course import notebooks

N = 2**25


@pytest.fixture(scope="module")
def page():
    npulab.setup("cpu")
    return SimpleNamespace(**notebooks.definitions("03_chip_and_profiler"))


def timed_add(page, n=N, **settings):
    x, y = torch.empty(n, device="npu"), torch.empty(n, device="npu")
    return npulab.profile(page.add, x, y, values=False, **settings)


def pencil_us(n):
    return 12 * n / npulab.chip().hbm_gb_per_s / 1e3


def test_the_kernels_agree_with_torch(page):
    x, y = torch.randn(2, 20_001, device="npu")
    assert torch.equal(page.add(x, y), x + y)
    assert torch.allclose(page.iterate(x, 2, STEPS=2), (x * 0.75 + 1) * 0.75 + 1, atol=1e-6)


def test_the_pencil_floor_is_under_the_tools(page):
    assert round(pencil_us(N)) == 246
    assert 1 < timed_add(page).floor_us / pencil_us(N) < 1.5


def test_small_blocks_are_latency_bound_as_on_the_published_board(page):
    slow, published = timed_add(page), npulab.published("add-16384-blocks")
    assert slow.block_dim == published.block_dim
    for result in (slow, published):
        assert result.duration_us > 2 * pencil_us(N)
        assert result.busiest_pipe == "scalar"
    assert slow.verdict == "latency"


def test_larger_blocks_reach_the_floor_until_they_overflow(page):
    tuned = timed_add(page, BLOCK_SIZE=8192)
    assert tuned.duration_us < 1.1 * tuned.floor_us
    assert (tuned.verdict, tuned.busiest_pipe) == ("memory", "mte2")
    with pytest.raises(npulab.MemoryOverflow):
        timed_add(page, BLOCK_SIZE=32768)


def test_small_tensors_cost_a_launch_and_middling_ones_beat_hbm(page):
    assert 1.5 < timed_add(page, 2**12, BLOCK_SIZE=16384).duration_us < 3.5
    assert timed_add(page, 2**23, BLOCK_SIZE=16384).duration_us < 0.9 * pencil_us(2**23)


def test_arithmetic_is_free_up_to_the_ridge(page):
    x, cores = torch.empty(N, device="npu"), npulab.chip().vector_cores
    sweep = npulab.sweep(page.iterate, x, cores, STEPS=[1, 4, 64], values=False)
    one, four, many = (point.result for point in sweep)
    assert one.double_buffering == "on"
    assert four.duration_us < 1.1 * one.duration_us
    assert many.duration_us > 3 * one.duration_us
    assert [result.verdict for result in (one, four, many)] == ["memory", "memory", "compute"]


def test_a_saved_estimate_becomes_a_timeline_for_perfetto(page, tmp_path):
    saved, timeline = tmp_path / "add_profile.json", tmp_path / "add_timeline.json"
    npulab.save(timed_add(page), saved)
    assert cli.main(["report", str(saved), "--perfetto", str(timeline)]) == 0
    assert sum(event["ph"] == "X" for event in json.loads(timeline.read_text())["traceEvents"]) > 20
