"""The `cuda` target, on a real GPU."""

import json
import linecache
import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import triton
import triton.language as tl

import npulab
from npulab import cli, views
from npulab.errors import InputError, SetupError

SHIFT = tl.constexpr(0.5)
SCRIPT = """\
import torch, triton, triton.language as tl

@triton.jit
def double(x_ptr, n, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x_ptr + i * STRIDE, 2 * tl.load(x_ptr + i, mask=i < n), mask=i < n)

x = torch.ones(3000, device="cuda")
double[(3,)](x, 3000, 1024, multibuffer=True)
assert (x == 2).all()
"""


@triton.jit
def shifted(x):
    return tl.sigmoid(x) + SHIFT


@triton.jit
def shift_kernel(x_ptr, out_ptr, n, BLOCK_SIZE: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK_SIZE + tl.arange(0, BLOCK_SIZE)
    x = tl.load(x_ptr + offsets, mask=offsets < n)
    tl.store(out_ptr + offsets, shifted(x), mask=offsets < n)


def shift(x, BLOCK_SIZE=1024, **options):
    out = torch.empty_like(x)
    shift_kernel[(triton.cdiv(x.numel(), BLOCK_SIZE),)](x, out, x.numel(), BLOCK_SIZE, **options)
    return out


def test_a_launch_gives_its_values_and_a_time_marked_as_the_gpus(gpu):
    x = torch.randn(100_003, device=gpu)
    result = npulab.profile(shift, x, num_warps=2)
    torch.testing.assert_close(result.output, x.sigmoid() + 0.5)
    assert (result.kernel, result.provenance, result.target) == ("shift_kernel", "measured", "cuda")
    assert (result.block_dim, result.chip) == (98, torch.cuda.get_device_name())
    assert result.constants == {"BLOCK_SIZE": "1024", "num_warps": "2"}
    assert (result.pipes, result.ub_bytes, result.findings) == ({}, None, ())
    assert "measured (GPU)" in str(views.summary(result))


def test_the_time_is_the_devices_own(gpu):
    """CUDA events are a second clock. Compiling or launching would show in the small case."""
    x = torch.randn(2**27, device=gpu)
    by_events = 1000 * triton.testing.do_bench(lambda: shift(x), return_mode="median")
    assert npulab.profile(shift, x).duration_us == pytest.approx(by_events, rel=0.25)
    assert npulab.trace(shift, x).duration_us == pytest.approx(by_events, rel=0.25)
    assert npulab.profile(shift, x[:64], BLOCK_SIZE=64).duration_us < by_events / 20


def test_ascends_options_are_dropped_and_a_misspelt_one_is_named(gpu):
    x = torch.randn(64, device=gpu)
    torch.testing.assert_close(shift(x, multibuffer=False), x.sigmoid() + 0.5)
    assert npulab.profile(shift, x, multibuffer=False, unit_flag=True).duration_us > 0
    with pytest.raises(npulab.KernelError, match="num_wraps"):
        npulab.profile(shift, x, num_wraps=4)


@pytest.mark.parametrize("values", [True, False])
def test_a_tile_that_only_ascend_takes_is_refused_at_its_line(gpu, values):
    with pytest.raises(npulab.CompileError, match="power of two") as caught:
        npulab.profile(shift, torch.randn(64, device=gpu), BLOCK_SIZE=1000, values=values)
    assert "tl.arange" in caught.value.location.text


def test_a_sweep_goes_on_past_a_refusal(gpu):
    x = torch.randn(2**22, device=gpu)
    sweep = npulab.sweep(shift, x, BLOCK_SIZE=[32, 1000, 1024], expected=x.sigmoid() + 0.5)
    assert isinstance(sweep.at(BLOCK_SIZE=1000).error, npulab.CompileError)
    assert sweep.at(BLOCK_SIZE=32).result.block_dim == 2**17  # No NPU's grid limit here.
    assert sweep.best(1)[0].settings == {"BLOCK_SIZE": 1024}
    assert "measured (GPU)" in views.sweep(sweep).alt


@pytest.mark.parametrize("timer", ["profile", "trace"])
def test_repeats_leave_the_callers_tensors_as_after_one_call(gpu, timer):
    @triton.jit
    def append(count_ptr, log_ptr):
        tl.store(log_ptr + tl.atomic_add(count_ptr, 1) * 2**24, 1.0)

    count, log = torch.zeros(1, dtype=torch.int32, device=gpu), torch.zeros(1, device=gpu)
    assert getattr(npulab, timer)(append[(1,)], count, log).kernel == "append"
    assert (count.item(), log.item()) == (1, 1.0)


@pytest.mark.parametrize("timer", ["profile", "trace"])
def test_a_tensor_in_a_descriptor_is_protected_like_any_other(gpu, timer):
    from triton.tools.tensor_descriptor import TensorDescriptor

    @triton.jit
    def increment(x_desc):
        x_desc.store([0, 0], x_desc.load([0, 0]) + 1)

    x = torch.zeros(16, 32, device=gpu)
    result = getattr(npulab, timer)(increment[(1,)], TensorDescriptor.from_tensor(x, [16, 32]))
    assert result.tensors[0].shape == (16, 32) and (x == 1).all()


def test_a_trace_holds_torchs_operators_and_ours_in_order(gpu):
    x = torch.randn(64, 512, device=gpu)
    result = npulab.trace(lambda: shift(x + 1).softmax(-1))
    torch.testing.assert_close(result.output, ((x + 1).sigmoid() + 0.5).softmax(-1))
    assert [p.block_dim for p in result] == [None, 32, None]
    assert result[1].kernel == "shift_kernel" and "softmax" in result[2].kernel.lower()
    assert 0 == result[0].start_us < result[1].start_us < result[2].start_us
    assert "shift_kernel" in views.operators(result).html


def test_a_trace_of_no_work_or_of_changing_work_says_so(gpu):
    with pytest.raises(InputError, match="no operator on the device"):
        npulab.trace(lambda: torch.ones(4) + 1)
    x, calls = torch.ones(4, device=gpu), iter(range(1000))
    with pytest.raises(InputError, match="different operators"):
        npulab.trace(lambda: [x + 1 for _ in range(next(calls) % 4)])


def test_an_autotuned_kernel_is_timed_at_its_winner(gpu):
    configs = [triton.Config({"BLOCK_SIZE": size}) for size in (32, 1024)]
    tuned = triton.autotune(configs, key=["n"])(shift_kernel)
    x = torch.randn(2**22, device=gpu)
    result = npulab.profile(tuned[lambda meta: (2**22 // meta["BLOCK_SIZE"],)], x, x, 2**22)
    assert result.constants["BLOCK_SIZE"] == "1024"


def test_a_kernel_from_a_cell_with_no_file_is_timed(gpu):
    """As IPython does it: the text is known to `linecache` alone."""
    name, text = "<cell-7>", SCRIPT.replace("STRIDE", "1")
    linecache.cache[name] = (len(text), None, text.splitlines(keepends=True), name)
    scope = {"__name__": "__main__"}
    result = npulab.profile(exec, compile(text, name, "exec"), scope)
    timed = next(profile for profile in result if profile.kernel == "double")
    assert timed.duration_us > 0 and str(timed.source[0]) == "cell:4"


def test_the_command_prints_a_report_and_json(gpu, tmp_path, capfd):
    script = tmp_path / "double.py"
    script.write_text(SCRIPT.replace("STRIDE", "1"))
    assert cli.main(["profile", str(script), "--target", "cuda"]) == 0
    assert "measured (GPU)" in capfd.readouterr().out
    assert cli.main(["profile", str(script), "--target", "cuda", "--json"]) == 0
    (profile,) = json.loads(capfd.readouterr().out)["profiles"]
    assert (profile["kernel"], profile["target"], profile["block_dim"]) == ("double", "cuda", 3)


def test_an_illegal_access_ends_the_command_without_a_traceback(gpu, tmp_path):
    """In a process of its own, since CUDA does not recover from one."""
    script = tmp_path / "wild.py"
    script.write_text(SCRIPT.replace("i * STRIDE", "i.to(tl.int64) * 2**32"))
    command = ["-m", "npulab", "profile", str(script), "--target", "cuda", "--no-values"]
    script.write_text(script.read_text().replace("assert (x == 2).all()", ""))
    environment = {**os.environ, "PYTHONPATH": str(Path(npulab.__file__).parents[1])}
    done = subprocess.run(
        [sys.executable, *command], capture_output=True, text=True, env=environment
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    assert "wild.py:9" in done.stderr and "restart Python" in done.stderr


def test_a_gpu_that_is_not_there_is_refused(gpu):
    with pytest.raises(SetupError, match="no GPU 99"):
        npulab.setup("cuda", device=99)


def test_an_estimate_needs_the_engine_and_says_so(gpu, monkeypatch, tmp_path):
    monkeypatch.setenv("NPULAB_ENGINE", str(tmp_path))
    with pytest.raises(npulab.NpulabError, match="npulab setup"):
        npulab.profile(shift, torch.randn(64, device=gpu), target="cpu")
