"""Scripts written for triton-ascend 3.2.1 and later."""

import importlib

import pytest
import torch
import triton
import triton.language as tl

import npulab
from npulab.errors import CompileError, KernelError, SetupError
from npulab.launching import capture, later_releases
from npulab.targets.support import checks

al = libdevice = None


@pytest.fixture(autouse=True)
def later(hazards, monkeypatch):
    with later_releases.for_one_script():
        importlib.import_module(later_releases.TUNER)
        for name, part in (("al", "extension"), ("libdevice", "libdevice")):
            module = importlib.import_module(f"{later_releases.CANN}.{part}")
            monkeypatch.setitem(globals(), name, module)
        yield
    assert not later_releases.in_use()


@triton.jit
def mixed(x, y):
    tile = tl.load(x + tl.arange(0, 16))
    half = al.extract_slice(tile, (8,), (8,), (1,))
    half = libdevice.fast_dividef(libdevice.fast_expf(half), libdevice.tanh(half) + 2)
    tile = al.insert_slice(tile, half * al.sub_vec_num(), (0,), (8,), (1,))
    tl.store(y + tl.arange(0, 16), tile + al.get_element(tile, (15,)))


def test_the_new_names_give_values_and_compile_with_the_new_options(capsys):
    x, y = torch.randn(2, 16, device="npu")
    options = {"enable_ubuf_saving": True, "auto_blockify_size": 2, "vf_merge_level": 1}
    result = npulab.profile(lambda: mixed[(1,)](x, y, **options))
    expected = torch.cat((2 * x[8:].exp() / (x[8:].tanh() + 2), x[8:])) + x[15]
    torch.testing.assert_close(y, expected)
    assert result.duration_us > 0
    assert "no option auto_blockify_size" in capsys.readouterr().err
    with pytest.raises(CompileError, match="enable_ubuf_savin was specified"):
        npulab.profile(lambda: mixed[(1,)](x, y, enable_ubuf_savin=True))


@triton.jit
def which_core(y):
    tl.store(y, al.sub_vec_id())


@triton.jit
def scoped(y):
    with al.scope(core_mode="vector"):
        tl.store(y, 1)


@triton.jit
def any_of(y):
    tl.store(y, tl.reduce_or(tl.arange(0, 8), 0))


@pytest.mark.parametrize(
    ("kernel", "name"), [(which_core, "sub_vec_id"), (scoped, "with"), (any_of, "reduce_or")]
)
def test_what_the_engine_lacks_is_not_the_kernels_fault(kernel, name):
    y = torch.zeros(1, device="npu")
    for call in (kernel[(1,)], lambda y: npulab.profile(kernel[(1,)], y)):
        with pytest.raises(SetupError, match=f"`{name}` came after triton-ascend 3.2.0") as caught:
            call(y)
        assert name in caught.value.location.text


@triton.jit
def pair(y):
    return tl.load(y), tl.load(y + 1)


@triton.jit
def second(values):
    return values[1]


@triton.jit
def with_tuples(y, USE: tl.constexpr, SIZES: tl.constexpr = (1, 2)):
    tile = tl.load(y + tl.arange(0, 2))
    if USE == "SIZES[0]":
        tl.store(y, SIZES[0])
    if USE == "both[1]":
        both = pair(y)
        tl.store(y, both[1])
    if USE == "values[1]":
        tl.store(y, second((1.0, 2.0)))
    if USE == "*SIZES":
        tl.store(y, tl.maximum(*SIZES))
    if USE == "a tile":
        tl.store(y, tile[1])


@triton.jit
def strided(y, strides, stride):
    tl.store(y + strides[0] + stride, 1.0)


@pytest.mark.parametrize("use", ["SIZES[0]", "both[1]", "values[1]", "*SIZES"])
def test_tuples_as_values_are_what_the_engine_lacks(use):
    with pytest.raises(SetupError) as caught:
        npulab.compile(with_tuples[(1,)], torch.zeros(2, device="npu"), use)
    assert caught.value.message.startswith(f"`{use}` came after")
    assert use in caught.value.location.text


def test_a_mistake_that_looks_like_a_tuple_is_still_the_kernels():
    y = torch.zeros(2, device="npu")
    with pytest.raises(KernelError, match="unsupported tensor index"):
        npulab.compile(with_tuples[(1,)], y, "a tile")
    with pytest.raises(SetupError, match="`strides: tuple` came after"):
        strided[(1,)](y, y.stride(), 0)
    with pytest.raises(KernelError, match="cannot take stride,"):
        strided[(1,)](y, 0, y.stride())


@triton.jit
def put(y):
    tl.store(y + tl.program_id(0), 1.0)


@triton.jit
def count(y):
    tl.atomic_add(y, 1.0)


def test_a_long_grid_is_taken_as_main_takes_it(monkeypatch):
    y = torch.zeros(70_000, device="npu")
    plain, atomic = capture.launches_of(lambda: [k[(70_000,)](y) for k in (put, count)])
    checks.check_grid(plain)
    assert [f.severity for f in checks.long_grid(plain)] == ["warning"]
    with pytest.raises(KernelError, match="at most 65535"):
        checks.check_grid(atomic)
    monkeypatch.setenv("TRITON_ALL_BLOCKS_PARALLEL", "0")
    with pytest.raises(KernelError, match="at most 65535"):
        checks.check_grid(plain)


@triton.jit
def row_sums(x, y, rows, columns, SPLIT: tl.constexpr, ROWS: tl.constexpr, WIDTH: tl.constexpr):
    first = tl.program_id(0) * SPLIT
    for start in range(0, SPLIT, ROWS):
        row = first + start + tl.arange(0, ROWS)
        column = tl.arange(0, WIDTH)
        inside = (row[:, None] < rows) & (column[None, :] < columns)
        tile = tl.load(x + row[:, None] * columns + column[None, :], mask=inside, other=0.0)
        tl.store(y + row, tl.sum(tile, 1), mask=row < rows)


HINTS = {"split_params": {"x": "SPLIT"}, "tiling_params": {"x": "ROWS", "ry": "WIDTH"}}


@pytest.mark.parametrize(
    "settings",
    [{"key": ["rows", "columns"]}, {"key": {"x": "rows", "ry": "columns"}, "hints": HINTS}],
)
def test_the_tuner_makes_its_own_tiles(settings):
    tuned = triton.autotune(configs=[], **settings)(row_sums)
    x, y = torch.randn(1000, 200, device="npu"), torch.empty(1000, device="npu")
    tuned[lambda meta: (triton.cdiv(1000, meta["SPLIT"]),)](x, y, 1000, 200, num_warps=8)
    torch.testing.assert_close(y, x.sum(1))
    chosen = tuned.best_config.kwargs
    assert (chosen["SPLIT"], chosen["WIDTH"]) == (32, 256)
    assert len(tuned.configs) > 1


@triton.jit
def fill(y, n, B: tl.constexpr):
    tl.store(y + tl.arange(0, B), tl.arange(0, B) + n)


@pytest.mark.parametrize("spelling", ["constants", "constexprs"])
def test_triton_compile_gives_a_kernel_to_read_and_launch(spelling):
    def compiled(size):
        signature = {"y": "*i32", "n": "i32"} | ({"B": "constexpr"} if "x" in spelling else {})
        return triton.compile(triton.compiler.ASTSource(fill, signature, **{spelling: {"B": size}}))

    kernel, y = compiled(8), torch.zeros(8, dtype=torch.int32, device="npu")
    assert "tensor<8xi32>" in kernel.asm["ttir"]
    kernel[(1, 1, 1)](y, 5, *[8] * ("x" in spelling))
    assert y.tolist() == list(range(5, 13))
