"""What the sigmoid chapter claims."""

from types import SimpleNamespace

import pytest
import torch

import npulab
from npulab.course import notebooks

MILLION = 1_000_000


@pytest.fixture(scope="module")
def page():
    npulab.setup("cpu")
    return SimpleNamespace(**notebooks.definitions("04_sigmoid"))


def timed(launcher, n=MILLION, dtype=torch.float32, **settings):
    x = torch.empty(n, dtype=dtype, device="npu")
    return npulab.profile(launcher, x, values=False, **settings)


def rules(result):
    return {finding.rule for finding in result.findings}


@pytest.mark.parametrize("name", ["sigmoid", "sigmoid_tiled", "sigmoid_share", "sigmoid_fast"])
def test_every_kernel_agrees_with_torch(page, name):
    x = 50 * torch.randn(60_001, device="npu")
    assert torch.allclose(getattr(page, name)(x), torch.sigmoid(x), atol=1e-6)


def test_the_final_launcher_takes_empty_and_transposed_tensors(page):
    x = torch.randn(60, 100, device="npu")
    assert page.sigmoid_fast(x[:0]).shape == (0, 100)
    assert torch.allclose(page.sigmoid_fast(x.T), torch.sigmoid(x.T), atol=1e-6)


def test_forty_blocks_are_several_times_faster_than_977(page):
    many, few = timed(page.sigmoid), timed(page.sigmoid_tiled)
    assert (many.block_dim, few.block_dim) == (977, 40)
    assert (many.busiest_pipe, few.busiest_pipe) == ("scalar", "vector")
    assert "too-many-blocks" in rules(many)
    assert many.duration_us > 3 * few.duration_us


def test_a_block_of_25000_is_refused_and_24576_fits(page):
    with pytest.raises(npulab.MemoryOverflow) as caught:
        timed(page.sigmoid, BLOCK_SIZE=25_000)
    assert caught.value.required_bytes == 8 * 25_000
    assert 8 * caught.value.available_bytes == 1_572_864
    assert caught.value.largest_fit == {"BLOCK_SIZE": 24_576}


def test_masking_at_the_share_saves_bytes_but_not_arithmetic(page):
    overlapping, masked = timed(page.sigmoid_tiled), timed(page.sigmoid_share)
    dividing = timed(page.sigmoid_share, SUB_BLOCK_SIZE=5_000)
    assert overlapping.bytes_read == 4 * (MILLION + 39 * 5_000)
    assert masked.bytes_read == 4 * MILLION
    before, after, exact = (r.pipes["vector"].time_us for r in (overlapping, masked, dividing))
    assert exact < 0.95 * before < after


def test_double_buffering_is_faster_and_takes_half_as_much_ub_again(page):
    single = timed(page.sigmoid_share, SUB_BLOCK_SIZE=5_000, multibuffer=False)
    double = timed(page.sigmoid_share, SUB_BLOCK_SIZE=5_000)
    assert (single.ub_bytes, double.ub_bytes) == (8 * 5_000, 12 * 5_000)
    assert single.duration_us > 1.15 * double.duration_us


def test_the_budget_gives_both_ceilings_and_the_best_tile(page):
    x = torch.empty(16 * MILLION, device="npu")
    tiles = [1024, 8192, 16_384, 16_392, 24_576, 24_584]
    sweep = npulab.sweep(
        page.sigmoid_share, x, BLOCK_SIZE=400_000, SUB_BLOCK_SIZE=tiles, values=False
    )
    small, chosen, first, past_first, second, past_second = sweep
    assert (first.result.ub_bytes, first.result.double_buffering) == (192 * 1024, "on")
    assert "double-buffering-lost" in rules(past_first.result)
    assert (second.result.ub_bytes, second.result.double_buffering) == (192 * 1024, "lost")
    assert isinstance(past_second.error, npulab.MemoryOverflow)
    plateau = max(chosen.duration_us, first.duration_us)
    assert all(point.duration_us > 1.05 * plateau for point in (small, past_first, second))


def test_a_short_share_wants_one_block_a_core_and_a_full_last_tile(page):
    best = timed(page.sigmoid_share, SUB_BLOCK_SIZE=5_000).duration_us
    for block, tile in [(5_000, 5_000), (100_000, 5_000), (25_000, 16_000)]:
        assert timed(page.sigmoid_share, BLOCK_SIZE=block, SUB_BLOCK_SIZE=tile).duration_us > best


def test_float16_needs_more_ub_than_float32(page):
    assert timed(page.sigmoid_fast, 16 * MILLION, torch.float16).ub_bytes == 16 * 8192


@pytest.mark.parametrize("n", [16 * MILLION, 64 * MILLION])
def test_the_final_kernel_is_near_its_floor(page, n):
    result = timed(page.sigmoid_fast, n)
    assert (result.block_dim, result.double_buffering) == (40, "on")
    assert result.duration_us < 1.3 * result.floor_us
