"""Findings on real kernels, through the compiler and the pipe model: each fix must work."""

import inspect

import pytest
import torch

import npulab
from diagnose import kernels

CORES, TILE = 40, 4096
N = CORES * TILE


def profile(kernel, blocks, *args):
    return npulab.profile(lambda: kernel[(blocks,)](*args), target="cpu", values=False)[0]


def alarms(result):
    return [finding.rule for finding in result.findings if finding.severity != "hint"]


def blamed(result, kernel):
    lines, first = inspect.getsourcelines(kernel.fn)
    return lines[result.findings[0].line - first].strip()


def sigmoid(blocks, block, sub_block):
    n = blocks * block
    return profile(kernels.sigmoid, blocks, torch.empty(n), torch.empty(n), n, block, sub_block)


@pytest.mark.parametrize(
    ("rule", "blocks", "sub_block"),
    [("too-many-blocks", 10240, 1024), ("too-few-blocks", 4, 8192), ("small-transfers", 40, 256)],
)
def test_a_bad_tiling_is_named_and_its_cure_stays_within_the_expected_gain(rule, blocks, sub_block):
    n = CORES * 2**18
    slow, cured = sigmoid(blocks, n // blocks, sub_block), sigmoid(CORES, n // CORES, 8192)
    assert alarms(slow) == [rule] and alarms(cured) == []
    assert 1.3 < slow.duration_us / cured.duration_us <= 1.1 * slow.findings[0].expected_gain


def test_a_tiny_kernel_gets_no_finding():
    result = sigmoid(1, 1024, 1024)
    assert (result.findings, result.verdict) == ((), "latency")


def test_lost_double_buffering_names_the_line():
    result = sigmoid(CORES, 240_000, 20_000)
    assert alarms(result) == ["double-buffering-lost"]
    assert "tl.load" in blamed(result, kernels.sigmoid)


def test_an_int64_compare_is_named_and_the_cast_cures_it():
    args = (torch.empty(N), torch.arange(N), torch.empty(N), 99)
    slow, cured = (profile(kernels.clip_early, CORES, *args, cast, TILE) for cast in (False, True))
    assert alarms(slow) == ["scalar-fallback"] and "int64 compare" in slow.findings[0].message
    assert blamed(slow, kernels.clip_early) == "early = position < limit"
    assert alarms(cured) == []


@pytest.mark.parametrize("cure", ["and", "divide"])
def test_an_int64_remainder_is_named_and_both_fixes_cure_it(cure):
    args = (torch.arange(N), torch.empty(N, dtype=torch.int64), 64)
    slow, cured = (profile(kernels.page_slot, CORES, *args, h, TILE) for h in ("remainder", cure))
    assert alarms(slow) == ["scalar-fallback"] and "int64 remainder f" in slow.findings[0].message
    assert blamed(slow, kernels.page_slot) == "slot = position % page"
    assert cured.scalar_loops == ()


def test_a_scan_along_the_last_axis_is_told_to_use_the_first():
    args = (torch.empty(TILE), torch.empty(TILE))
    slow, cured = (profile(kernels.running_sum, 1, *args, axis, 64) for axis in (1, 0))
    assert "first axis" in slow.findings[0].fix and "cumsum" in blamed(slow, kernels.running_sum)
    assert cured.scalar_loops == ()


def test_a_gather_from_gm_goes_element_by_element():
    indices = torch.arange(N, dtype=torch.int32)
    result = profile(kernels.take, CORES, torch.empty(N), indices, torch.empty(N), TILE)
    assert alarms(result) == ["elementwise-access"]
    assert blamed(result, kernels.take).startswith("picked =")


@pytest.mark.parametrize(
    ("columns", "rule"), [(8, "strided-transfers"), (3, "unaligned-transfers")]
)
def test_short_rows(columns, rule):
    x = torch.empty(CORES * 32 * 512 * 64, dtype=torch.float32)
    result = profile(kernels.copy_columns, CORES, x, torch.empty_like(x), 64, 32, 512, columns)
    assert rule in [finding.rule for finding in result.findings]


def test_a_mask_on_the_low_side_does_not_protect_the_load():
    result = profile(kernels.delay, 1, torch.empty(256), torch.empty(256), 64, 256)
    assert alarms(result) == ["compiled-overrun"]
    assert "64 elements before `x`" in result.findings[0].message
    assert blamed(result, kernels.delay).startswith("earlier =")


def silu_rows(columns, tile, care_padding=True, rows=1600):
    x = torch.empty(rows, columns)
    args = (x, torch.empty_like(x), rows, columns, tile, care_padding)
    return profile(kernels.silu_rows, CORES, *args)


@pytest.mark.parametrize("cure", [(4000, 4000), (4000, 4096, False)])
def test_a_fill_on_every_turn_is_named_and_both_fixes_cure_it(cure):
    slow, cured = silu_rows(4000, 4096), silu_rows(*cure)
    assert alarms(slow) == ["no-overlap"] and "care_padding=False" in slow.findings[0].fix
    assert "tl.load" in blamed(slow, kernels.silu_rows)
    assert cured.findings == ()
    assert 1.3 < slow.duration_us / cured.duration_us <= 1.1 * slow.findings[0].expected_gain


def test_a_mask_that_costs_little_is_left_alone():
    assert silu_rows(4096, 4096).findings == ()
    assert silu_rows(4000, 4096, rows=CORES).findings == ()
    assert alarms(sigmoid(CORES, 25_000, 8192)) == []


def test_a_tile_that_is_mostly_padding_is_named_and_an_exact_one_cures_it():
    slow, cured = silu_rows(2400, 8192, False), silu_rows(2400, 2400, False)
    assert alarms(slow) == ["padded-tile"] and "71% is padding" in slow.findings[0].message
    assert "tl.load" in blamed(slow, kernels.silu_rows)
    assert alarms(cured) == []
    assert 1.3 < slow.duration_us / cured.duration_us <= 1.1 * slow.findings[0].expected_gain


def test_padding_is_not_hidden_behind_advice_to_take_larger_tiles():
    assert {*alarms(silu_rows(1100, 4096))} == {"small-transfers", "padded-tile"}


def test_a_fall_back_is_priced_on_the_busiest_core():
    n = (CORES + 1) * TILE
    args = (torch.empty(n), torch.arange(n), torch.empty(n), 99)
    slow, cured = (profile(kernels.clip_early, CORES + 1, *args, c, TILE) for c in (False, True))
    (finding,) = (f for f in slow.findings if f.rule == "scalar-fallback")
    assert slow.duration_us / finding.expected_gain == pytest.approx(cured.duration_us, abs=2)


def test_an_in_place_kernel_is_told_of_a_second_tensor_which_cures_it():
    slow = profile(kernels.sigmoid_in_place, CORES, torch.empty(16 * N), 16, TILE)
    assert alarms(slow) == ["no-overlap"] and "second tensor" in slow.findings[0].fix
    assert slow.duration_us > 1.3 * sigmoid(CORES, 16 * TILE, TILE).duration_us


def rules(result):
    return [finding.rule for finding in result.findings]


def test_padding_in_a_full_ub_is_not_told_to_take_more_rows():
    slow = silu_rows(7500, 12000)
    assert alarms(slow) == ["padded-tile"] and "38% is padding" in slow.findings[0].message


def test_a_tile_of_one_row_is_named_at_its_costliest_line_and_two_rows_cure_it():
    x = torch.empty(320, 256)
    slow, cured = (profile(kernels.best_of_rows, CORES, x, x.clone(), 320, r) for r in (1, 2))
    assert alarms(slow) == ["one-row-tile"] and "argmax" in blamed(slow, kernels.best_of_rows)
    assert "one-row-tile" not in rules(cured) and slow.duration_us > 10 * cured.duration_us


def test_a_line_that_takes_most_of_the_time_is_named_in_a_compute_bound_kernel():
    result = profile(kernels.raise_to, CORES, torch.empty(N), torch.empty(N), TILE)
    assert (result.verdict, rules(result)) == ("compute", ["costly-line"])
    assert "power =" in blamed(result, kernels.raise_to)


def test_a_shift_by_lane_is_told_of_bit_weights_which_give_the_same_values():
    words = torch.randint(-(2**31), 2**31 - 1, (2 * 256,), dtype=torch.int32)
    outputs = torch.empty(2, 2 * 256 * 32)
    slow, cured = (
        npulab.profile(kernels.unpack_bits[(2,)], words, out, way, target="cpu")[0]
        for out, way in zip(outputs, (False, True), strict=True)
    )
    assert "weights" in slow.findings[0].fix and "float32" not in slow.findings[0].fix
    assert torch.equal(*outputs) and slow.duration_us > 5 * cured.duration_us


def test_unaligned_matrix_rows_are_named_and_a_padded_stride_cures_them():
    def product(stride):
        a, b, c = (torch.empty(2049, stride, dtype=torch.float16) for _ in range(3))
        call = lambda: kernels.square_product[(17, 17)](a, b, c, 2049, stride, 128)  # noqa: E731
        return npulab.profile(call, target="cpu", values=False)[0]

    slow, cured = product(2049), product(2064)
    assert alarms(slow) == ["unaligned-transfers"] and "cube-idle" not in rules(slow)
    assert "matrix rows" in slow.findings[0].message
    assert "unaligned-transfers" not in rules(cured)
    assert slow.duration_us / cured.duration_us > slow.findings[0].expected_gain / 1.3


def test_a_sum_of_loaded_sizes_is_not_taken_for_a_straight_line():
    sizes = torch.tensor([1000] * 4 + [8] * 12, dtype=torch.int32)
    x = torch.empty(int(sizes.sum()))
    assert profile(kernels.copy_groups, 1, x, x.clone(), sizes, len(sizes)).overruns == ()


@pytest.mark.parametrize(("tile", "is_latent"), [(64, True), (4096, False)])
def test_a_masked_gather_says_whether_it_leaves_its_allocation(tile, is_latent):
    result = profile(kernels.repeat_each, 1, torch.empty(10), torch.empty(30), 30, tile)
    (finding,) = (f for f in result.findings if f.rule == "compiled-overrun")
    assert (finding.severity, "cannot fault" in finding.message) == ("error", is_latent)


def test_a_bound_leaves_the_arithmetic_in():
    slow = profile(kernels.raise_to, N // 64, torch.empty(N), torch.empty(N), 64)
    cured = profile(kernels.raise_to, CORES, torch.empty(N), torch.empty(N), TILE)
    assert rules(slow)[0] == "too-many-blocks"
    assert slow.findings[0].expected_gain < 1.5 * slow.duration_us / cured.duration_us
