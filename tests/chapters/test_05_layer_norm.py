"""What the layer norm chapter claims."""

from types import SimpleNamespace

import pytest
import torch
import triton
import triton.language as tl

import npulab
from npulab.course import notebooks


@pytest.fixture(scope="module")
def page():
    npulab.setup("cpu")
    return SimpleNamespace(**notebooks.definitions("05_layer_norm"))


def inputs(n_rows, n_cols, dtype=torch.float32, make=torch.empty):
    shapes = [(n_rows, n_cols), (n_cols,), (n_cols,)]
    return [make(shape, dtype=dtype, device="npu") for shape in shapes]


def timed(launcher, *shape, **settings):
    return npulab.profile(launcher, *inputs(*shape), values=False, **settings)


@pytest.mark.parametrize("name", ["layer_norm_int64", "layer_norm", "layer_norm_fast"])
@pytest.mark.parametrize("shape", [(83, 300), (128, 512)])
def test_every_kernel_agrees_with_torch(page, name, shape):
    x, w, b = inputs(*shape, make=torch.randn)
    expected = torch.nn.functional.layer_norm(x + 3, w.shape, w, b)
    assert torch.allclose(getattr(page, name)(x + 3, w, b), expected, atol=1e-4)


def test_the_int64_compare_is_the_hot_line(page):
    slow = timed(page.layer_norm_int64, 128, 512)
    assert slow.pipes["scalar"].ratio > 0.6
    assert slow.pipes["vector"].ratio < 0.1
    hottest, *others = sorted(slow.lines, key=lambda cost: -cost.time_us)
    assert hottest.time_us > 3 * sum(cost.time_us for cost in others)
    assert (slow.findings[0].rule, slow.findings[0].line) == ("scalar-fallback", hottest.line)
    text = {at.line: at.text.strip() for at in slow.source}
    assert text[hottest.line] == "mask = cols < n_cols"


def test_the_cast_removes_the_loop_and_most_of_the_time(page):
    launchers = page.layer_norm_int64, page.layer_norm
    before, after = (npulab.compile(f, *inputs(128, 512)).hivm for f in launchers)
    assert "scf.for" in before
    assert "scf.for" not in after
    assert "vcmp_lt_1d_float" in after
    slow, fixed = (timed(f, 128, 512) for f in launchers)
    assert slow.duration_us > 2 * fixed.duration_us


def test_this_compiler_rewrites_an_int32_compare(page):
    hivm = npulab.compile(page.below, 0, 300, tl.int32).hivm
    assert all(call in hivm for call in ("vmaxs", "vcmp_eq", "vnot"))
    assert "scf.for" not in hivm
    assert "scf.for" in npulab.compile(page.below, 0, 300, tl.int64).hivm


def test_the_cast_is_exact_up_to_2_to_the_24(page):
    def found(first):
        return page.below(first, first + 301, tl.float32).sum().item()

    assert found(2**24 - 301) == 301
    assert found(2**24) < 301


@triton.jit
def float_mask_kernel(x_ptr, out_ptr, n):
    cols = tl.arange(0, 512)
    mask = cols.to(tl.float32) < n
    tl.store(out_ptr + cols, tl.load(x_ptr + cols, mask=mask, other=0.0) + 1, mask=mask)


def test_a_float_mask_on_a_transfer_overruns_the_tensor(page):
    x, out = torch.empty(500, device="npu"), torch.empty(500, device="npu")
    result = npulab.profile(float_mask_kernel[(1,)], x, out, 500, values=False)
    assert "compiled-overrun" in {finding.rule for finding in result.findings}


def test_many_rows_a_core_leave_the_vector_unit_in_the_lead(page):
    one_row, fast = timed(page.layer_norm, 16_384, 768), timed(page.layer_norm_fast, 16_384, 768)
    assert one_row.findings[0].rule == "too-many-blocks"
    assert one_row.bytes_read == 3 * 4 * 16_384 * 768
    assert (fast.block_dim, fast.busiest_pipe, fast.double_buffering) == (40, "vector", "on")
    assert one_row.duration_us > 5 * fast.duration_us


def test_padding_costs_more_than_its_arithmetic(page):
    fitted = timed(page.layer_norm_fast, 16_384, 768)
    padded = timed(page.layer_norm_fast, 16_384, 768, BLOCK_M=10, BLOCK_N=1024)
    assert padded.duration_us > 1024 / 768 * fitted.duration_us
    assert not padded.scalar_loops


def test_the_final_kernel_is_near_its_floor_or_held_by_arithmetic(page):
    large = timed(page.layer_norm_fast, 16_384, 4096)
    assert large.duration_us < 1.3 * large.floor_us
    for shape in [(4096, 4096, torch.float32), (32_768, 4096, torch.float16)]:
        result = timed(page.layer_norm_fast, *shape)
        assert result.pipes["vector"].ratio > 0.85
        assert result.duration_us > 1.1 * result.floor_us


@pytest.mark.parametrize("n_cols", [8190, 8192])
def test_the_widest_rows_fit_ub(page, n_cols):
    compiled = npulab.compile(page.layer_norm_fast, *inputs(80, n_cols, torch.bfloat16))
    assert compiled.ub_bytes <= npulab.chip().ub_bytes
