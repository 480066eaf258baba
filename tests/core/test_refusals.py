"""A refusal names its real cause, and what it advises has been tried."""

import ast
import dataclasses
import runpy
import time

import pytest
import torch
import triton
import triton.language as tl

import npulab
from core.kernels import launch_of, line_of, sigmoid
from npulab import cli
from npulab.chips import find_chip
from npulab.compiler import choice, compile_launch, fit, overflow, reduction
from npulab.errors import CompileError, MemoryOverflow, OutOfTime, SetupError
from npulab.targets.support import checks
from npulab.targets.support.trials import Reference

CHIP = find_chip("Ascend910B3")
X = torch.empty(100_000)
SCRIPT = """\
import torch, triton
import triton.language as tl

@triton.jit
def twice(value, factor=2):
    return value * factor

@triton.jit
def kernel(x_ptr, n, BLOCK: tl.constexpr):
    i = tl.arange(0, BLOCK)
    x = tl.load(x_ptr + i, mask=i < n)
    {}
    tl.store(x_ptr + i, x)
"""


@pytest.fixture(autouse=True)
def session():
    npulab.setup("cpu")


def refusal(launch, kind=CompileError):
    with pytest.raises(kind) as caught:
        checks.checked_compile(launch, CHIP, None)
    return caught.value


def written(tmp_path, line="pass", name="kernel", **settings):
    (tmp_path / "k.py").write_text(SCRIPT.format(line).replace("kernel", name), "utf-8")
    kernel = runpy.run_path(str(tmp_path / "k.py"))[name]
    return launch_of(kernel[(1,)], X, 50, **{"BLOCK": 64} | settings)


@pytest.mark.parametrize(
    ("line", "fault", "hint"),
    [
        ("x = tl.load(x_ptr + i, maks=i < n)", "call-arguments", "mean `mask`?"),
        ("x = twice()", "call-arguments", "`twice(value, factor=…)`"),
        ("x = tl.maxium(x, 0)", "unknown-name", "mean `tl.maximum`?"),
        ("x += block", "unknown-name", "mean `BLOCK`?"),
        ("x = abs(x)", "unknown-name", "mean `tl.abs`?"),
        ("while True: x += 1", "constant-while", ""),
        ("for v in x: x += v", "unsupported-control-flow", ""),
        ("x = tl.load(x_ptr + i / 2)", "float-for-integer", "//"),
        ("i = tl.arange(0, BLOCK / 2)", "float-for-integer", "//"),
        ("x = x_ptr[i]", "pointer-use", ""),
        ("x_ptr[i] = x", "pointer-use", ""),
        ("x = x / x_ptr.shape[0]", "pointer-use", ""),
        ("tl.store(x, x_ptr + i)", "pointer-use", "pointer first"),
        ("x = x*x[i]", "python-on-tile", ""),
        ("x = x / len(x)", "python-on-tile", ""),
        ("x += triton.cdiv(n, 2)", "python-on-tile", "tl.cdiv"),
        ("x = tl.load(x_ptr + i, mask=n - i)", "mask-use", ""),
        ("x = tl.max(x, 0.0)", "bad-axis", "tl.maximum"),
        ("x = tl.zeros(BLOCK, tl.float32)", "bad-shape", "brackets"),
        ("x = x.to('float16')", "foreign-dtype", ""),
        ("x = x ^ 2", "integer-operator", ""),
        ("x = x if x > 0 else 0.0", "tile-condition", "tl.where"),
        ("x = x + x.sum(0)", "tile-method", ""),
        ("return x", "kernel-returns", ""),
        ("print(f'{x}')", "print-tile", ""),
        ("tl.static_assert(BLOCK == 128)", "static-assert", ""),
        ("x[0] = 1.0", "python-on-tile", ""),
        ("x = x.float()", "python-on-tile", ""),
        ("x += n in (1, 2)", "unsupported-control-flow", ""),
        ("x += None", "none-value", ""),
        ("x += 'inf'", "text-for-number", ""),
        ("i = tl.arange(0, triton.next_power_of_2(n))", "not-constexpr", ""),
        ("x = twice[(1,)](x)", "nested-launch", ""),
        ("kernel(x_ptr, n, BLOCK)", "recursion", ""),
        ("x = tl.cat(x, x)", "language-rule", ""),
    ],
)
def test_a_careless_line_gets_its_own_cause(tmp_path, line, fault, hint):
    error = refusal(written(tmp_path, line))
    assert (error.fault, error.location.text.strip()) == (fault, line)
    assert hint in error.fix and "Simplify" not in error.fix


@pytest.mark.parametrize(
    ("launch", "fault", "text"),
    [
        ({"BLOCK": 2097152}, "tile-too-large", "arange"),
        ({"BLOCK": 0}, "bad-shape", "arange"),
        ({"BLOCK": 256 / 4}, "float-for-integer", "arange"),
        ({"multibuffer": "on"}, "option-value", "function("),
        ({"name": "加法"}, "kernel-name", "def 加法"),
    ],
)
def test_a_careless_launch_gets_its_own_cause(tmp_path, launch, fault, text):
    error = refusal(written(tmp_path, **launch))
    assert error.fault == fault and text in error.location.text


@pytest.mark.parametrize("name", ["float", "atomic_sub"])
def test_no_name_is_suggested_on_a_guess(tmp_path, name):
    assert "Did you mean" not in refusal(written(tmp_path, f"x = tl.{name}")).fix


@pytest.mark.parametrize(("first", "status"), [("#", 1), ("# coding: gbk", 0)])
def test_comments_in_gbk(tmp_path, capfd, first, status):
    launch = "kernel[(1,)](torch.ones(64, device='npu'), 64, 64)"
    (tmp_path / "k.py").write_text(f"{first}\n{SCRIPT.format('x += 1  # 加一')}{launch}", "gbk")
    assert cli.main(["run", str(tmp_path / "k.py")]) == status
    assert ("saved as GBK" in capfd.readouterr().err) == bool(status)


def test_a_flag_that_the_compiler_does_not_know_is_not_the_kernels_fault(tmp_path, monkeypatch):
    old = tmp_path / "compiler"
    said = "bishengir-compile: Unknown command line argument '--target=Ascend910B3'."
    old.write_text(f'#!/bin/sh\necho "{said}" >&2\nexit 1\n')
    old.chmod(0o755)
    tools = dataclasses.replace(choice.find(), compiler=old)
    monkeypatch.setattr(choice, "find", lambda series: tools)
    assert refusal(written(tmp_path), SetupError).fault == "cann-too-new"


def test_a_kernel_compiled_ahead_of_time_takes_a_float16_scalar():
    @triton.jit
    def doubled(out_ptr, gain):
        tl.store(out_ptr, gain.to(tl.float32) * 2)

    out = torch.zeros(1, device="npu")
    source = triton.compiler.ASTSource(fn=doubled, signature={"out_ptr": "*fp32", "gain": "fp16"})
    triton.compile(source)[(1, 1, 1)](out, 0.75)
    assert out.item() == 1.5


@triton.jit
def lopsided(a, b):
    return tl.where(a > b, a, b * 2)


@triton.jit
def beyond_the_compiler(x_ptr, n):
    i = tl.arange(0, 64)
    x = tl.load(x_ptr + i)
    scale = 1 / n
    if n > 3:
        x = x * scale
    tl.store(x_ptr + 64 + i, tl.exp(x))
    tl.store(x_ptr, tl.reduce(x, 0, lopsided))


def test_an_unknown_cause_is_said_to_be_so_and_cut_down_to_its_lines():
    error = refusal(launch_of(beyond_the_compiler[(1,)], X, 5))
    _heading, cause, count, *lines = error.message.splitlines()
    assert "cause is unknown" in cause and "4 of 8 lines" in count
    assert [line.split(None, 1)[1] for line in lines] == [
        "i = tl.arange(0, 64)",
        "x = tl.load(x_ptr + i)",
        "tl.store(x_ptr, tl.reduce(x, 0, lopsided))",
        "return tl.where(a > b, a, b * 2)",
    ]


@pytest.mark.parametrize(("tries", "said"), [(0, "Time ran out in"), (99, "5 of 8 lines")])
def test_only_the_same_failure_counts_and_a_search_cut_short_says_so(tries, said):
    launch, error, left = launch_of(beyond_the_compiler[(1,)], X, 5), CompileError(""), [0] * tries

    def attempt(trial):
        if not left:
            raise OutOfTime("")
        left.pop()
        ast.parse(text := trial.functions[0].text)
        raise CompileError("", fault=None if "scale\n" in text and "x * " in text else "another")

    reduction.add_fewest_lines(error, launch, attempt)
    assert said in error.message and "tl.exp" not in error.message


@triton.jit
def wrapped(x_ptr, y_ptr, rows, T: tl.constexpr):
    r = (tl.program_id(0) * T + tl.arange(0, T)) % rows
    c = tl.arange(0, T)
    tile = x_ptr + r[:, None] * 1024 + c[None, :]
    total = tl.zeros((T, T), tl.float32)
    for _step in range(rows // T):
        total += tl.load(tile)
        tile += T
    tl.store(y_ptr + c[:, None] * T + c[None, :], total)


def test_a_remainder_that_fills_ub_is_named_and_no_slow_tile_is_offered():
    launch = launch_of(wrapped[(1,)], X, X, 300, 112)
    error = refusal(launch, MemoryOverflow)
    assert (error.fault, error.location.line) == ("ub-wrap", line_of(launch, "% rows"))
    assert "Without it the same tiles compile" in error.message and error.largest_fit == {}


@triton.jit
def strided(x_ptr, y_ptr, n, step, BLOCK: tl.constexpr, CASE: tl.constexpr):
    i = tl.arange(0, BLOCK)
    source, target = x_ptr + i, y_ptr + i
    if CASE == "load":
        source = x_ptr + i * step  # load
    if CASE == "store":
        target = y_ptr + i * step  # store
    if CASE == "constant":
        source = x_ptr + i * 4  # constant
    if CASE == "block":
        source = tl.make_block_ptr(x_ptr, (n,), (step,), (0,), (BLOCK,), (0,))  # block
    if CASE == "innocent":
        source = x_ptr + (i % n) * step
    tl.store(target, tl.exp(tl.load(source)))


@pytest.mark.parametrize("case", ["load", "store", "constant", "block"])
def test_a_stride_that_fills_ub_is_named_at_its_line(case):
    launch = launch_of(strided[(1,)], X, X, 20_000, 3, 16384, case)
    with pytest.raises(MemoryOverflow, match="its 64 KiB occupy") as caught:
        compile_launch(launch, CHIP)
    assert caught.value.fault == "ub-stride"
    assert caught.value.location.line == line_of(launch, f"# {case}")


@triton.jit
def to_int8(x_ptr, q_ptr, ROWS: tl.constexpr, MODE: tl.constexpr):
    at = tl.arange(0, ROWS)[:, None] * 2048 + tl.arange(0, 2048)
    y = tl.floor(tl.load(x_ptr + at))
    tl.store(q_ptr + at, tl.cast(y, tl.int8, overflow_mode=MODE))  # cast


def test_a_wrapping_cast_is_named_only_where_its_fix_would_help():
    x, q = torch.empty(64, 2048), torch.empty(64, 2048, dtype=torch.int8)
    launch = launch_of(to_int8[(1,)], x, q, 4, "trunc")
    with pytest.raises(MemoryOverflow, match="saturate") as caught:
        compile_launch(launch, CHIP)
    assert (caught.value.fault, caught.value.location.line) == (
        "ub-cast",
        line_of(launch, "# cast"),
    )
    compile_launch(launch_of(to_int8[(1,)], x, q, 4, "saturate"), CHIP)
    with pytest.raises(MemoryOverflow) as caught:
        compile_launch(launch_of(to_int8[(1,)], x, q, 64, "saturate"), CHIP)
    assert caught.value.fault == "ub-block"


def test_a_stride_and_a_remainder_that_cost_no_ub_are_not_blamed():
    shapes = X.to("meta")
    error = refusal(launch_of(strided[(1,)], shapes, shapes, 99, 3, 65536, "innocent"))
    assert error.fault == "ub-block" and "could not be checked" in error.fix


@triton.jit
def norm(x_ptr, y_ptr, rows, N: tl.constexpr, B: tl.constexpr, R: tl.constexpr):
    c = tl.arange(0, B)[None, :]
    for first in range(tl.program_id(0) * R, rows, 4 * R):
        r = first + tl.arange(0, R)[:, None]
        inside = (r < rows) & (c < N)
        x = tl.load(x_ptr + r * N + c, mask=inside, other=0.0)
        tl.store(y_ptr + r * N + c, x * tl.rsqrt(tl.sum(x * x, 1))[:, None], mask=inside)


def norm_of(B, R):
    return launch_of(norm[(4,)], torch.ones(32, 2560), torch.empty(32, 2560), 32, 2560, B, R)


def test_a_tile_that_drops_columns_is_not_offered():
    error = refusal(norm_of(2560, 8), MemoryOverflow)
    assert list(error.largest_fit) == ["R"] and "B=" not in error.fix and "grid" not in error.fix
    assert "A smaller B compiles, but changes the results" in error.fix


def test_padding_that_fills_ub_is_named_before_a_smaller_tile():
    launch = norm_of(32768, 1)
    error = refusal(launch, MemoryOverflow)
    assert (error.fault, error.location.line) == ("ub-padding", line_of(launch, "arange(0, B)"))
    assert "92% of the tile is padding" in error.message and "B=2560" in error.message


def test_padding_is_named_though_it_is_not_the_whole_cause():
    error = refusal(norm_of(4096, 8), MemoryOverflow)
    assert "38% of the tile is padding" in error.message and "not enough" in error.message
    assert list(error.largest_fit) == ["R"]


@triton.jit
def unmasked(x_ptr, y_ptr, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y_ptr + i, tl.load(x_ptr + i) + 1)


def test_a_fixed_grid_has_to_follow_and_a_kernel_with_no_mask_gets_a_divisor():
    error = refusal(launch_of(unmasked[(2,)], torch.ones(2**17), torch.empty(2**17), 2**16))
    assert error.largest_fit == {"BLOCK": 32768}
    assert "BLOCK=32768 (the grid has to follow, from 2 to 4)" in error.fix


@triton.jit
def two_bounds(x_ptr, y_ptr, n, few, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y_ptr + i, tl.load(x_ptr + i, mask=i < few, other=1.0), mask=i < n)


def test_a_bound_that_the_tile_need_not_reach_is_no_padding():
    x, y = torch.ones(2**17), torch.empty(2**17)
    launch = launch_of(
        two_bounds[lambda meta: (triton.cdiv(2**17, meta["BLOCK"]),)], x, y, 2**17, 4096, 2**16
    )
    assert refusal(launch).fault == "ub-block"


def test_the_search_goes_on_when_another_memory_overflows():
    def overflow(space, required):
        error = MemoryOverflow("")
        error.space, error.required_bytes, error.available_bytes = space, required, 1000
        return error

    def attempt(size):
        if 25 * size > 1000:
            raise overflow("ub", 25 * size)

    assert list(fit.ever_larger_fits(overflow("l0c", 1100), 100, attempt)) == [40]


def test_a_search_for_a_tile_that_is_cut_short_says_so(monkeypatch, tmp_path):
    monkeypatch.setenv("NPULAB_CACHE", str(tmp_path))
    monkeypatch.setenv(checks.SEARCH_VARIABLE, "0")
    error = refusal(launch_of(sigmoid, X, 25000, 25000), MemoryOverflow)
    assert error.largest_fit == {} and "cut short" in error.fix


def test_a_trial_ends_by_the_clock_even_if_it_got_no_processor_time(monkeypatch):
    launch = launch_of(sigmoid, torch.ones(2**20), 16, 16)
    compile_launch(launch, CHIP)
    monkeypatch.setattr(time, "thread_time", lambda: 0.0)
    assert Reference(launch, time.monotonic() + 0.3).agrees(launch) is None


def test_a_refusal_by_a_few_bytes_does_not_show_two_equal_sizes():
    log = "ub overflow, requires 1573120 bits while 1572864 bits available"
    error = overflow.error_in(launch_of(to_int8[(1,)], X, X, 4, "trunc"), {}, log, ())
    assert "needs 196,640 B of UB, and a core has 196,608 B" in error.message
