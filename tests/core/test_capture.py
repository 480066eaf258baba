import dataclasses
import inspect
import types

import numpy as np
import pytest
import torch
import triton
import triton.language as tl
from hypothesis import given, strategies as st
from IPython.core.interactiveshell import InteractiveShell

import npulab
from core.kernels import launch_of, sigmoid
from npulab.compiler import compile_launch
from npulab.launching.launch import Launch

SCALE: tl.constexpr = 3
SHIFT = tl.constexpr(0.5)


@triton.jit
def scaled(x):
    return x * SCALE


helpers = types.ModuleType("helpers")
helpers.scaled = scaled


@triton.jit
def affine(x_ptr, out_ptr, stride, DTYPE: tl.constexpr, N: tl.constexpr = 8):
    i = tl.arange(0, N)
    tl.store(out_ptr + i, (helpers.scaled(tl.load(x_ptr + i * stride)) + SHIFT).to(DTYPE))


@pytest.fixture(autouse=True)
def session():
    npulab.setup("cpu")


def test_tritons_launcher_is_still_the_one_that_capture_imitates():
    source = inspect.getsource(inspect.unwrap(triton.JITFunction.run))
    assert "def run(self, *args, grid, warmup, **kwargs)" in source
    assert "p.is_constexpr or (p.num in constant_params) or v is None" in source
    assert "grid_all_size > 65535" in source


def test_arguments_are_specialised_as_triton_does():
    x = torch.rand(33)
    launch = launch_of(affine[(2, 3)], x[1:], x, 1, tl.float32, num_warps=2)
    assert launch.signature == {"x_ptr": "*fp32", "out_ptr": "*fp32", "stride": "i32"}
    assert launch.constants == {"stride": 1, "DTYPE": {"dtype": "fp32"}, "N": 8}
    assert launch.divisible_by_16 == ("out_ptr",)
    assert list(launch.runtime_arguments) == ["x_ptr", "out_ptr"]
    assert (launch.grid, launch.options) == ((2, 3, 1), {"num_warps": 2})


def test_a_saved_launch_runs_again_with_its_helpers_and_constants(tmp_path):
    x = torch.rand(16)
    launch_of(affine[(1,)], x, torch.empty(8), 2, tl.float32).save(tmp_path / "launch.pt")
    loaded = Launch.load(tmp_path / "launch.pt")
    loaded.bind()()
    torch.testing.assert_close(loaded.arguments["out_ptr"], x[::2] * 3 + 0.5)


def test_functions_whose_file_is_gone_are_rebuilt_side_by_side():
    launch = launch_of(affine[(1,)], torch.ones(8), torch.empty(8), 1, tl.float32)
    moved = tuple(dataclasses.replace(f, file="/gone/cell.py") for f in launch.functions)
    again = launch_of(dataclasses.replace(launch, functions=moved).bind())
    assert again.functions == moved


@given(st.integers(0, 8), st.integers(1, 3), st.sampled_from([torch.float32, torch.int32]))
def test_a_copy_keeps_strides_and_aliasing(offset, step, dtype):
    whole = torch.rand(64)
    view = whole[offset::step]
    copy = launch_of(affine[(1,)], view, whole.view(dtype), step, tl.float32).copied_to("cpu")
    x, out = copy.arguments["x_ptr"], copy.arguments["out_ptr"]
    assert torch.equal(x, view) and x.stride() == view.stride()
    out.zero_()
    assert not x.any() and whole.any()


def test_a_kernel_from_a_notebook_cell_compiles_and_keeps_its_lines():
    shell = InteractiveShell()
    cell = (
        "import triton, triton.language as tl\n"
        "offsets = object()\n"
        "@triton.jit\n"
        "def fill(out_ptr, N: tl.constexpr):\n"
        "    offsets = tl.arange(0, N)\n"
        "    tl.store(out_ptr + offsets, offsets * 2)\n"
    )
    shell.run_cell(cell, store_history=True).raise_error()
    launch = launch_of(shell.user_ns["fill"][(1,)], torch.empty(64, dtype=torch.int32), 64)
    located = compile_launch(launch, npulab.chip()).with_lines("ttir")
    assert next(line for line, text in located if "tt.store" in text) == 6
    assert str(launch.source[0]) == "cell:4"


def test_an_autotuned_kernel_is_seen_once_at_its_winner():
    @triton.autotune([triton.Config({"N": n}) for n in (64, 4096, 2**17)], key=["n"])
    @triton.heuristics({"EVEN": lambda args: args["n"] % args["N"] == 0})
    @triton.jit
    def double(x_ptr, n, N: tl.constexpr, EVEN: tl.constexpr):
        i = tl.program_id(0) * N + tl.arange(0, N)
        tl.store(x_ptr + i, tl.load(x_ptr + i, mask=i < n) * 2, mask=i < n)

    x = torch.ones(2**17)
    result = npulab.profile(double[lambda meta: (2**17 // meta["N"],)], x, 2**17)
    assert result.constants == {"N": "4096", "EVEN": "True"}
    assert (x == 2).all()


def test_the_fingerprint_follows_shapes_and_settings_but_not_values():
    first = launch_of(sigmoid, torch.rand(64)).fingerprint()
    assert first == launch_of(sigmoid, torch.rand(64)).fingerprint()
    assert first != launch_of(sigmoid, torch.rand(80)).fingerprint()
    assert first != launch_of(sigmoid, torch.rand(64), SUB_BLOCK_SIZE=512).fingerprint()


@pytest.mark.parametrize(
    ("grid", "arguments", "words"),
    [
        (4, (1, tl.float32), "with the comma"),
        ((1.5,), (1, tl.float32), "one to three integers"),
        ((1,), (1,), "DTYPE"),
        ((1,), (np.zeros(3), tl.float32), "ndarray"),
    ],
)
def test_a_malformed_launch_is_named_at_its_line(grid, arguments, words):
    with pytest.raises(npulab.KernelError, match=words) as caught:
        affine[grid](torch.rand(8), torch.rand(8), *arguments)
    assert "affine[grid]" in caught.value.location.text
