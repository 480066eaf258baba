import json

import pytest
import torch
from torch.nn import functional

import npulab
from npulab import views
from npulab.chips import find_chip
from npulab.errors import InputError
from npulab.operators import published


@pytest.fixture(autouse=True)
def started():
    npulab.setup("cpu", "910B2")


def new(*shape, dtype=torch.float16):
    return torch.empty(shape, dtype=dtype, device="npu")


def baseline(function, *args, **keywords):
    return npulab.baseline(function, *args, values=False, **keywords)


def fused(name):
    return lambda *args: getattr(__import__("torch_npu"), name)(*args)


@pytest.mark.parametrize(
    ("function", "shapes", "published_us"),
    [
        (torch.sigmoid, [(4096, 4096)], 32),
        (functional.gelu, [(4096, 4096)], 62),
        (lambda x: x.softmax(-1), [(4096, 4096)], 92),
        (lambda x, w: functional.rms_norm(x, w.shape, w), [(4096, 4096), (4096,)], 76),
        (fused("npu_rms_norm"), [(4096, 4096), (4096,)], 76),
        (lambda x: functional.layer_norm(x, (1152,)), [(3840, 1152)], 55),
        (torch.matmul, [(4096, 4096)] * 2, 526),
        (functional.linear, [(4096, 4096)] * 2, 526),
        (functional.scaled_dot_product_attention, [(4, 32, 512, 128)] * 3, 200),
        (
            lambda *qkv: fused("npu_fusion_attention")(*qkv, 32, "BNSD"),
            [(4, 32, 512, 128)] * 3,
            200,
        ),
    ],
)
def test_each_family_is_one_operator_near_what_is_published(function, shapes, published_us):
    result = baseline(function, *(new(*shape) for shape in shapes))
    assert (len(result), result.untimed, result.provenance) == (1, (), "estimated")
    assert result.cold_us == result.duration_us == pytest.approx(published_us, rel=0.35)
    assert result.band_us[0] < result.duration_us < result.band_us[1]
    assert "held-out error" in views.summary(result).html


def test_a_chain_is_summed_and_its_values_are_right():
    x = torch.randn(1024, 1024, device="npu")
    result = npulab.baseline(lambda: torch.sigmoid(x).mul_(x))
    assert [profile.kernel for profile in result] == ["torch.sigmoid", "torch.mul_"]
    assert {profile.l2 for profile in result} == {"cold"}
    torch.testing.assert_close(result.output, functional.silu(x))


def test_a_chip_with_half_the_bandwidth_is_slower():
    x = new(8192, 8192)
    times = [baseline(torch.sigmoid, x, chip=name).duration_us for name in ("910B3", "910B4")]
    assert 1.3 < times[1] / times[0] <= 2


def test_a_far_shape_gets_the_nearest_published_row_and_no_estimate():
    result = baseline(torch.matmul, *(new(4096, 4096, dtype=torch.float32) for _ in "ab"))
    assert result.duration_us is None and [each.name for each in result.untimed] == ["torch.mm"]
    (note,) = result.notes
    assert "no published shape is near" in note and "(published)" in note
    assert "(published)" in views.summary(result).html


def test_where_the_held_out_error_is_too_large_there_is_no_estimate(monkeypatch):
    monkeypatch.setattr(published, "MOST_ERROR", 0.01)
    result = baseline(torch.sigmoid, new(4096, 4096))
    assert not result.profiles and "predict each other only" in result.notes[0]


def test_a_call_with_an_untimed_operator_gives_no_ratio():
    result = baseline(lambda x: torch.sigmoid(x).cumsum(0), new(2048, 2048))
    assert result.duration_us and result.cold_us is None
    assert [(each.name, each.before) for each in result.untimed] == [("torch.cumsum", 1)]


def test_a_function_that_runs_no_operator_is_refused():
    with pytest.raises(InputError, match="none of torch's operators"):
        baseline(lambda x: x.view(-1), new(8, 8))


def test_the_recorded_formulas_are_what_the_rows_give(root, monkeypatch):
    monkeypatch.syspath_prepend(root / "benchmarks" / "calibration")
    import builtin_operators

    record = published.load()
    rows = [row for row in record.rows if row.is_fitted and row.call.family == "rms_norm"]
    found, saved = builtin_operators.tested(rows), record.formulas["rms_norm"]
    assert found.held_out == saved.held_out and found.weights == pytest.approx(saved.weights, 0.01)
    assert all(find_chip(row.chip) and row.source in record.sources for row in record.rows)


def test_a_newer_format_is_refused(monkeypatch, tmp_path):
    (tmp_path / "newer.json").write_text(json.dumps({"format": published.FORMAT + 1}))
    monkeypatch.setattr(published, "FILE", tmp_path / "newer.json")
    with pytest.raises(InputError, match="newer npulab"):
        published.load.__wrapped__()


def test_a_second_input_costs_what_published_operators_pay_for_it():
    """cann-bench's Sigmoid beats HBM's peak on 268 MB, and its Maximum on 298 MB does not."""
    one, two = new(8192, 8192), new(363, 367, 373)
    peak = npulab.chip().hbm_gb_per_s * 1000
    assert baseline(torch.sigmoid, one).cold_us < 2 * one.nbytes / peak
    long = new(2**25, dtype=torch.float32)
    rate = 3 * long.nbytes / baseline(torch.add, long, long.clone()).cold_us
    assert rate == pytest.approx(3 * two.nbytes / 188.04, rel=0.05)
