import pytest
import torch
import triton.language as tl

from model import kernels
from model.kernels import CHIP, estimate, exponential_of, launch_of, line_with
from npulab.errors import MemoryOverflow
from npulab.targets.cpu import Cpu


def test_an_estimate_says_what_it_is_and_where_the_time_goes():
    profile = estimate(exponential_of(10**6, 50))
    assert (profile.provenance, profile.target, profile.kind) == ("estimated", "cpu", "vector")
    assert profile.calibrated and "1.2.0" in profile.tools["compiler"]
    assert [tensor.access for tensor in profile.tensors] == ["read", "write"]
    assert sorted(core.blocks for core in profile.cores) == [1] * 30 + [2] * 10
    assert {event.pipe for event in profile.timeline} == set(profile.pipes)
    by_line = {cost.line: cost.pipes for cost in profile.lines}
    load, store = line_with(profile, "tl.load"), line_with(profile, "tl.store")
    assert by_line[load]["mte2"] == pytest.approx(profile.pipes["mte2"].time_us)
    assert by_line[store]["mte3"] == pytest.approx(profile.pipes["mte3"].time_us)


def test_a_store_never_starts_before_its_data_is_computed():
    timeline = estimate(exponential_of(2048 * 8, 1)).timeline
    load, work, store = ([e for e in timeline if e.pipe == p] for p in ("mte2", "vector", "mte3"))
    assert len(load) == len(work) == len(store) == 8
    for first, second in [*zip(load, work, strict=True), *zip(work, store, strict=True)]:
        assert first.start_us + first.duration_us <= second.start_us


def test_double_buffering_overlaps_the_pipes():
    both, single = (estimate(exponential_of(10**6, 1, multibuffer=on)) for on in (True, False))
    assert (both.double_buffering, single.double_buffering) == ("on", "off")
    assert both.duration_us < 0.8 * single.duration_us


def test_many_small_blocks_cost_more_than_few_large_ones():
    few, many = (estimate(exponential_of(2048 * 4000, blocks)) for blocks in (40, 4000))
    assert many.duration_us > 3 * few.duration_us
    assert many.busiest_pipe == "scalar" and not many.scalar_loops


def test_the_floor_follows_l2_while_the_data_fits_and_hbm_after():
    warm, cold = (estimate(exponential_of(count, 40)) for count in (10**7, 10**9))
    gb_per_s = [2 * p.bytes_read / p.transfer_floor_us / 1000 for p in (warm, cold)]
    assert gb_per_s[0] > CHIP.hbm_gb_per_s > gb_per_s[1]
    assert cold.duration_us < 1.05 * cold.transfer_floor_us


def test_an_int64_compare_is_a_scalar_loop_on_its_line():
    x, out = torch.empty(40, 1024), torch.empty(40)
    slow, fast = (
        estimate(launch_of(kernels.masked_sum, (40,), x, out, 1000, dtype, 1024))
        for dtype in (tl.int64, tl.float32)
    )
    (loop,) = slow.scalar_loops
    assert (loop.operation, loop.dtype, loop.elements) == ("compare", "int64", 1024)
    assert loop.line == line_with(slow, "tl.where") == max(slow.lines, key=lambda c: c.time_us).line
    assert slow.busiest_pipe == "scalar" and not fast.scalar_loops
    assert slow.duration_us - fast.duration_us == pytest.approx(loop.time_us, rel=0.2)


def test_rows_that_are_no_multiple_of_32_bytes_are_slower():
    x, out = torch.empty(128, 4096), torch.empty(128, 4096)
    even, odd = (
        estimate(launch_of(kernels.copy_tile, (1,), x, out, 4096, 128, columns))
        for columns in (104, 103)
    )
    assert {(t.run_bytes, t.aligned) for t in even.transfers} == {(416, True)}
    assert {(t.run_bytes, t.aligned) for t in odd.transfers} == {(412, False)}
    assert odd.pipes["mte2"].time_us > 2 * even.pipes["mte2"].time_us


def test_a_gather_goes_element_by_element_and_gets_the_wide_band():
    tensors = torch.empty(4096), torch.zeros(256, dtype=torch.int32), torch.empty(256)
    profile = estimate(launch_of(kernels.gather, (1,), *tensors, 256))
    (read,) = (transfer for transfer in profile.transfers if transfer.argument == "x_ptr")
    assert (read.elementwise, read.count, read.total_bytes) == (True, 256, 1024)
    assert [loop.operation for loop in profile.scalar_loops] == ["load"]
    assert profile.band_us[1] == pytest.approx(3 * profile.cold_us)


def test_a_compiled_load_that_ignores_its_lower_mask_is_an_overrun():
    profile = estimate(launch_of(kernels.delay, (1,), torch.empty(256), torch.empty(256), 64, 256))
    (overrun,) = profile.overruns
    assert (overrun.direction, overrun.argument, overrun.first) == ("read", "x_ptr", -64)
    assert (overrun.elements, overrun.line) == (256, line_with(profile, "tl.load"))


def test_one_bad_launch_does_not_end_a_batch():
    x = torch.empty(10**5)
    too_big = launch_of(kernels.exponential, (1,), x, x, 10**5, 10**5, TILE=10**5)
    refused, fine = Cpu(CHIP).profile([too_big, exponential_of(10**5, 4)])
    assert isinstance(refused, MemoryOverflow) and fine.block_dim == 4


def test_an_empty_grid_moves_nothing():
    x = torch.empty(16)
    profile = estimate(launch_of(kernels.exponential, (0,), x, x, 16, 16, TILE=2048))
    assert (profile.block_dim, profile.bytes_read, profile.cores) == (0, 0, ())
