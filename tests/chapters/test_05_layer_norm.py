"""What the layer norm chapter claims."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch
import triton
import triton.language as tl

import npulab
from npulab.course import content, notebooks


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
@pytest.mark.parametrize("shape", [(83, 300), (128, 512), (1, 1)])
def test_every_kernel_agrees_with_torch(page, name, shape):
    x, w, b = inputs(*shape, make=torch.randn)
    expected = torch.nn.functional.layer_norm(x + 3, w.shape, w, b)
    assert torch.allclose(getattr(page, name)(x + 3, w, b), expected, atol=1e-4)


@pytest.mark.parametrize("kernel", ["layer_norm_loops_kernel", "layer_norm_cast_kernel"])
@pytest.mark.parametrize("shape", [(1, 1), (5, 131), (3, 4099)])
def test_the_three_loops_agree_with_torch_on_tails_and_strides(page, kernel, shape):
    _, w, b = inputs(*shape, make=torch.randn)
    x = torch.randn(shape[::-1], device="npu").T + 3
    expected = torch.nn.functional.layer_norm(x, w.shape, w, b)
    got = page.layer_norm_loops(x, w, b, kernel=getattr(page, kernel))
    assert torch.allclose(got, expected, atol=1e-4)


def text_of(result, line):
    return next(at.text.strip() for at in result.source if at.line == line)


def test_cann_8_5_blames_the_second_load_for_the_int32_compare(page):
    slow = timed(page.layer_norm_loops, 128, 128, torch.float16, cann="8.5")
    assert slow.pipes["scalar"].ratio > 0.6 and slow.pipes["vector"].ratio < 0.1
    hottest = max(slow.lines, key=lambda cost: cost.time_us).line
    assert "tl.load" in text_of(slow, hottest) and "tl.where" in text_of(slow, hottest + 1)
    assert {"too-many-blocks", "scalar-fallback"} <= {finding.rule for finding in slow.findings}


@pytest.mark.parametrize("cann", ["8.5", "9.0", "9.1"])
def test_which_compare_falls_back_under_which_compiler(page, cann):
    def loops(launcher, **settings):
        return len(timed(launcher, 128, 512, cann=cann, **settings).scalar_loops)

    assert loops(page.layer_norm_loops) == (cann == "8.5")
    assert loops(page.layer_norm_loops, kernel=page.layer_norm_cast_kernel) == 0
    assert (loops(page.layer_norm_int64), loops(page.layer_norm)) == (2, 0)


def test_the_int64_add_and_compare_are_the_hot_lines(page):
    slow = timed(page.layer_norm_int64, 128, 512)
    costs = sorted(slow.lines, key=lambda cost: -cost.time_us)
    hottest = {text_of(slow, cost.line) for cost in costs[:2]}
    assert hottest == {"offsets = start + cols", "mask = offsets < end"}
    assert costs[1].time_us > 3 * sum(cost.time_us for cost in costs[2:])
    assert slow.findings[0].rule == "scalar-fallback"


def test_offline_the_lesson_says_how_to_get_the_compiler_and_goes_on(tmp_path, monkeypatch, capfd):
    cells = [c.source for c in notebooks.code_cells(content.find_page("05_layer_norm"))]
    last = next(number for number, source in enumerate(cells) if "by_msprof" in source)
    (tmp_path / "lesson.py").write_text("\n".join([*cells[: last + 1], "print(OLD)"]), "utf-8")
    monkeypatch.setenv("NPULAB_ENGINE", str(tmp_path / "engine"))
    monkeypatch.setenv("NPULAB_STATIC", "1")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    subprocess.run([sys.executable, "lesson.py"], cwd=tmp_path, check=True)
    said = capfd.readouterr().out
    assert "Run `npulab setup --cann 8.5`" in said and "Going on" in said
    assert said.endswith("None\n") and (tmp_path / "bench_layer_norm.py").exists()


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
