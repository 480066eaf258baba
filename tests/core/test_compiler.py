import dataclasses
import inspect
import re
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import triton
import triton.language as tl

from core.kernels import launch_of, line_of, sigmoid
from npulab import language
from npulab.chips import find_chip, known_chips
from npulab.compiler import choice, compile_launch, toolchain
from npulab.engine import worker
from npulab.errors import CompileError, InputError, MemoryOverflow, OutOfTime
from npulab.launching import later_releases

CHIP = find_chip("Ascend910B3")
X = torch.empty(1_000_000)
UNMARKED = 2.0


def compiled_sigmoid(sub_block):
    return compile_launch(launch_of(sigmoid, X, 25000, sub_block), CHIP)


def test_flags_are_those_of_the_vendors_driver():
    from triton.backends.ascend import compiler

    source = inspect.getsource(compiler.linalg_to_bin_enable_npu_compile_A2_A3)
    pairs = re.findall(r'metadata\["(\w+)"\]\s+if \w+ is not None:\s+[^"]+"--([\w-]+)=', source)
    later = later_releases.COMPILER_OPTIONS
    assert dict(pairs) == {o: f for o, f in toolchain.OPTION_FLAGS.items() if o not in later}


def test_a_looped_tile_is_double_buffered():
    compiled = compiled_sigmoid(5000)
    assert (compiled.kind, compiled.double_buffering) == ("vector", "on")
    assert compiled.ub_bytes == 3 * 5000 * 4
    assert compiled.access == {"x_ptr": "read", "out_ptr": "write"}
    assert "sigmoid_kernel" not in compiled.program
    assert "vexp_1d_float" in compiled.hivm and "loc(" not in compiled.hivm
    assert "hivm.hir.vexp" in compiled.after("hivm-graph-sync-solver")


def test_the_compilers_quiet_retry_is_noticed():
    assert compiled_sigmoid(20000).double_buffering == "lost"


def test_a_launch_option_reaches_the_compiler():
    from core.kernels import sigmoid_kernel

    launch = launch_of(sigmoid_kernel[(40,)], X, X, X.numel(), 25000, 5000, multibuffer=False)
    assert compile_launch(launch, CHIP).double_buffering == "off"


def test_an_overflow_is_told_in_kib():
    launch = launch_of(sigmoid, X, 25000, 25000)
    with pytest.raises(MemoryOverflow, match=r"195\.3 KiB of UB, and a core has 192 KiB") as caught:
        compile_launch(launch, CHIP)
    error = caught.value
    assert error.compiler_message.startswith("ub overflow, requires 1600000 bits")
    assert error.location.line == line_of(launch, "tl.load")


@triton.jit
def product(a_ptr, c_ptr, N: tl.constexpr, EXP: tl.constexpr):
    i = tl.arange(0, N)[:, None] * N + tl.arange(0, N)[None, :]
    c = tl.dot(tl.load(a_ptr + i), tl.load(a_ptr + N * N + i))
    tl.store(c_ptr + i, tl.exp(c) if EXP else c)


def test_cube_and_mix_kernels_are_told_apart():
    launches = (launch_of(product[(1,)], X.half(), X, 64, exp) for exp in (False, True))
    assert [compile_launch(launch, CHIP).kind for launch in launches] == ["cube", "mix"]
    with pytest.raises(MemoryOverflow, match="256 KiB of L0C"):
        compile_launch(launch_of(product[(1,)], X.half(), X, 256, True), CHIP)


@triton.jit
def mistakes(x_ptr, n, CASE: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, 64))
    if CASE == "global-variable":
        x = x * UNMARKED  # global-variable
    if CASE == "not-constexpr":
        x = tl.arange(0, n)  # not-constexpr
    if CASE == "shape-mismatch":
        x = x + tl.arange(0, 32)  # shape-mismatch
    if CASE == "unknown-name":
        x = tl.expo(x)  # unknown-name
    if CASE == "operand-dtype":
        x = tl.sigmoid(x.to(tl.int32))  # operand-dtype
    if CASE == "tile-too-large":
        x = tl.zeros([2048, 1024], tl.float32)  # tile-too-large
    if CASE == "dtype-fp64":
        x = tl.sum(x.to(tl.float64)).to(tl.float32) + x  # dtype-fp64
    if CASE == "python-on-tile":
        x = x**2  # python-on-tile
    if CASE == "loop-type":
        total = 0.0
        for _ in range(n):  # loop-type
            total += x
    if CASE == "unsupported-control-flow":
        for _ in range(n):
            break  # unsupported-control-flow
    tl.store(x_ptr + tl.arange(0, 64), x)


@pytest.mark.parametrize("fault", re.findall(r"# (\S+)", mistakes.src))
def test_a_refusal_names_the_fault_and_the_learners_line(fault):
    launch = launch_of(mistakes[(1,)], X, 64, fault)
    with pytest.raises(CompileError) as caught:
        compile_launch(launch, CHIP)
    assert (caught.value.fault, caught.value.location.line) == (
        fault,
        line_of(launch, f"# {fault}"),
    )
    assert len(str(caught.value).splitlines()) <= 4


@triton.jit
def doubled_if(x, flag):
    if flag > 0:
        return x * 2
    return x + 1


@triton.jit
def crashes(x_ptr, y_ptr, n, CASE: tl.constexpr):
    i = tl.arange(0, 64)
    x = tl.load(x_ptr + i)
    if CASE == 0:
        x = doubled_if(x, n)
    if CASE == 1:
        x = tl.load(tl.where(i < n, x_ptr + i, y_ptr + i))
    if CASE == 2:
        x = (x.to(tl.uint64) // 3).to(tl.float32)
    if CASE == 3:
        x += tl.argmax(x > 0, 0)
    if CASE == 4:  # noqa: SIM102
        if x > 0:
            x += 1
    if CASE == 5:
        start = 0
        while start < n:
            tl.store(y_ptr + start + i, x)
    tl.store(y_ptr + i, x)


@pytest.mark.parametrize(
    ("case", "fault", "text"),
    [
        (0, "branch-return", "return x * 2"),
        (1, "branch-return", "tl.where"),
        (2, "operand-dtype", "uint64"),
        (3, "operand-dtype", "argmax"),
        (4, "tile-condition", "if x > 0"),
        (5, "endless-loop", "while"),
    ],
)
def test_a_crash_that_names_no_line_is_traced_to_one(case, fault, text):
    launch = launch_of(crashes[(1,)], X, X, 5, case)
    with pytest.raises(CompileError) as caught:
        compile_launch(launch, CHIP)
    assert (caught.value.fault, caught.value.location.line) == (fault, line_of(launch, text))


def test_a_passing_crash_of_the_compiler_is_tried_again(tmp_path, monkeypatch):
    real = choice.find()
    flaky = tmp_path / "bishengir-compile"
    flaky.write_text(
        f'#!/bin/sh\nmkdir "{tmp_path}/crashed" 2>/dev/null && kill -SEGV $$\n'
        f'exec "{real.compiler}" "$@"\n'
    )
    flaky.chmod(0o755)
    linalg = compiled_sigmoid(5000).linalg
    tools = dataclasses.replace(real, compiler=flaky)
    result = toolchain.run(tools, linalg, toolchain.flags(tools, {}, CHIP.name), [])
    assert (tmp_path / "crashed").exists() and "vexp" in result["program"]


def test_a_deadline_stops_a_running_compiler_and_leaves_no_verdict(tmp_path, monkeypatch):
    launch = launch_of(sigmoid, X, 25000, 5000)
    compile_launch(launch, CHIP)
    stuck = tmp_path / "bishengir-compile"
    stuck.write_text("#!/bin/sh\nexec sleep 600\n")
    stuck.chmod(0o755)
    tools = dataclasses.replace(choice.find(), compiler=stuck)
    with monkeypatch.context() as patch, pytest.raises(OutOfTime):
        patch.setattr(choice, "find", lambda series: tools)
        compile_launch(launch, CHIP, deadline=time.monotonic() + 0.2)
    assert compile_launch(launch, CHIP, deadline=0).kind == "vector"


def test_a_cached_refusal_follows_the_language():
    with language.speaking("zh"), pytest.raises(MemoryOverflow, match="单位是比特"):
        compiled_sigmoid(25000)


def test_an_unknown_option_is_refused_at_the_launch():
    with pytest.raises(CompileError, match="maxnreg") as caught:
        compile_launch(launch_of(mistakes[(1,)], X, 64, "", maxnreg=64), CHIP)
    assert caught.value.fault == "launch-option"


def test_the_cache_survives_two_writers_a_torn_entry_and_a_dead_worker(tmp_path, monkeypatch):
    monkeypatch.setenv("NPULAB_CACHE", str(tmp_path))
    launch = launch_of(sigmoid, X)
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(compile_launch, [launch] * 2, [CHIP] * 2)
    entries = list(tmp_path.rglob("*.gz"))
    assert first.program == second.program and len(entries) == 2
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:50])
    for idle in worker._idle:
        idle.process.kill()
        idle.process.wait()
    assert compile_launch(launch, CHIP).program == first.program


@pytest.mark.parametrize("chip", known_chips().values(), ids=known_chips())
def test_each_chips_figures_agree_with_the_compilers(chip):
    program = compile_launch(launch_of(sigmoid, X), chip).program
    described = dict(re.findall(r'dl_entry<"(\w+)", (\d+)', program))
    assert int(described["VECTOR_CORE_COUNT"]) == chip.vector_cores
    assert int(described["CUBE_CORE_COUNT"]) == chip.cube_cores
    assert int(described["UB_SIZE"]) == chip.ub_bytes * 8


def test_chip_names():
    assert find_chip("Ascend910B4-2").name == find_chip("910b4").name == "Ascend910B4"
    assert find_chip("910b4-1").clock_mhz == 1650
    with pytest.raises(InputError, match="Ascend910B3"):
        find_chip("Ascend310P3")


def test_removing_locations_leaves_alloc_whole():
    compiled = compiled_sigmoid(5000)
    assert "memref.alloc()" in compiled.linalg
    assert any("memref.alloc()" in text for _line, text in compiled.with_lines("linalg"))
