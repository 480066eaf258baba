"""What the compiler chapter claims."""

import inspect
import re
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
import triton
import triton.language as tl

import npulab
from npulab.course import notebooks

FILL = "call @broadcast_scalar"


@pytest.fixture(scope="module")
def page():
    npulab.setup("cpu")
    return SimpleNamespace(**notebooks.definitions("09_compiler"))


@pytest.fixture
def x(page):
    return torch.empty(1600, 4000, device="npu")


def time_of(*args, **settings):
    return npulab.profile(*args, values=False, **settings).duration_us


def test_every_kernel_agrees_with_torch(page):
    x, bias = 10 * torch.randn(43, 1001, device="npu"), torch.randn(1001, device="npu")
    silu = torch.nn.functional.silu
    for got in (page.silu(x), page.silu(x, page.unpadded_kernel), page.silu_trips(x, 4, True)):
        assert torch.allclose(got, silu(x), atol=1e-5)
    got = page.bias_silu(x, bias, BLOCK_M=16, BLOCK_N=512)
    assert torch.allclose(got, silu(x + bias), atol=1e-5)


def test_care_padding_removes_the_fill_that_holds_up_each_load(page, x):
    assert FILL in npulab.compile(page.silu, x).hivm
    assert FILL not in npulab.compile(page.silu, x, page.unpadded_kernel).hivm
    fixed = time_of(page.silu, x, page.unpadded_kernel)
    assert time_of(page.silu, x) > 1.4 * fixed
    assert time_of(page.silu, x, BLOCK_SIZE=4000) == pytest.approx(fixed, rel=0.1)


def test_a_second_buffer_halves_the_time_only_without_the_fill(page, x):
    plain, unpadded = (
        time_of(page.silu, x, kernel, multibuffer=False) / time_of(page.silu, x, kernel)
        for kernel in (page.silu_kernel, page.unpadded_kernel)
    )
    assert plain < 1.5 < 1.9 < unpadded


@pytest.mark.parametrize("options", [{"num_warps": 32}, {"num_stages": 4}])
def test_gpu_options_change_no_stage(page, x, options):
    plain, other = npulab.compile(page.silu, x), npulab.compile(page.silu, x, **options)
    assert (other.ttir, other.linalg, other.hivm) == (plain.ttir, plain.linalg, plain.hivm)


@triton.jit
def promising_kernel(x_ptr, out_ptr, n_rows, n_cols, BLOCK_SIZE: tl.constexpr, SAY: tl.constexpr):
    start = tl.program_id(0) * n_cols
    if SAY:
        start = tl.multiple_of(start, 16)
    cols = tl.arange(0, BLOCK_SIZE)
    tl.store(out_ptr + start + cols, tl.load(x_ptr + start + cols))


def test_multiple_of_adds_an_attribute_and_nothing_else(page, x):
    silent, said = (
        npulab.compile(page.silu, x, promising_kernel, SAY=say).hivm for say in (False, True)
    )
    assert said != silent
    assert re.sub(r" \{tt.divisibility = dense[^}]*\}", "", said) == silent


def test_static_range_copies_the_body_and_its_buffers(page, x):
    rolled, unrolled = (npulab.compile(page.silu_trips, x, 4, unroll) for unroll in (False, True))
    assert [code.hivm.count("call @vexp") for code in (rolled, unrolled)] == [1, 4]
    assert (rolled.double_buffering, unrolled.double_buffering) == ("on", "off")
    assert unrolled.ub_bytes > rolled.ub_bytes


def test_the_vendors_source_reads_num_warps_once_and_triton_dump_ir_never():
    from triton.backends.ascend import compiler

    assert inspect.getsource(compiler).count("opt.num_warps") == 1
    assert re.search(
        r"if opt.force_simt_only:\n(?: {12}.*\n)*? {12}.*opt.num_warps", inspect.getsource(compiler)
    )
    source = "".join(p.read_text("utf-8") for p in Path(triton.__file__).parent.rglob("*.py"))
    assert "TRITON_DUMP_IR" not in source
    assert "TRITON_DEBUG" in source and "kernel.ttadapter.mlir" in source


def test_the_best_tile_depends_on_the_shape(page):
    def ratio(n_rows, n_cols):
        x, bias = torch.empty(n_rows, n_cols, device="npu"), torch.empty(n_cols, device="npu")
        flat = time_of(page.bias_silu, x, bias, BLOCK_M=4, BLOCK_N=2048)
        return flat / time_of(page.bias_silu, x, bias, BLOCK_M=32, BLOCK_N=256)

    assert ratio(1600, 4000) < 1.2
    assert ratio(25_600, 256) > 3
