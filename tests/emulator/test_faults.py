import pickle

import pytest
import torch
import triton
import triton.language as tl

from emulator.lines import line_of
from npulab.emulator import limits, remote
from npulab.errors import CompileError, InputError, KernelError, SetupError
from npulab.launching import capture


@triton.jit
def shifted(x_ptr, out_ptr, read_shift, write_shift, ATOMIC: tl.constexpr = False):
    i = tl.program_id(0) * 4 + tl.arange(0, 4)
    x = tl.load(x_ptr + i + read_shift)
    if ATOMIC:
        tl.atomic_add(out_ptr + i + write_shift, x)
    else:
        tl.store(out_ptr + i + write_shift, x)


@pytest.mark.parametrize(
    ("shifts", "text", "words"),
    [
        ((2, 0), "tl.load", "program (1, 0, 0) loads x_ptr at offset 8"),
        ((-3, 0), "tl.load", "program (0, 0, 0) loads x_ptr at offset -3"),
        ((0, 2), "tl.store", "program (1, 0, 0) stores to out_ptr at offset 8"),
        ((0, 2, True), "tl.atomic_add", "program (1, 0, 0) stores to out_ptr at offset 8"),
    ],
)
def test_an_access_that_lands_in_the_neighbouring_argument_is_caught(shifts, text, words):
    memory = torch.arange(24.0)
    with pytest.raises(KernelError) as caught:
        shifted[(2,)](memory[8:16], memory[:8], *shifts)
    assert words in caught.value.message
    assert caught.value.fault == "out-of-bounds"
    assert caught.value.location.line == line_of(shifted, text)
    assert text in caught.value.location.text
    assert torch.equal(memory[8:], torch.arange(8.0, 24.0))


def test_a_store_between_the_rows_of_a_view_is_caught():
    whole = torch.zeros(4, 4)
    with pytest.raises(KernelError, match=r"offset 2\. That lies between"):
        shifted[(1,)](torch.ones(4), whole[:, :2], 0, 0)
    assert not whole.any()


def test_an_empty_tensor_has_no_element():
    with pytest.raises(KernelError, match="spans 0 elements"):
        shifted[(1,)](torch.ones(0), torch.ones(4), 0, 0)


@triton.jit
def far(x_ptr, stride):
    offset = tl.program_id(0) * stride * 4
    tl.load(x_ptr + offset)


def test_an_offset_that_wrapped_is_blamed_on_its_arithmetic():
    with pytest.raises(KernelError) as caught:
        far[(2,)](torch.ones(4), 2**29)
    assert caught.value.fault == "offset-int32"
    assert caught.value.location.line == line_of(far, "offset =")


@triton.jit
def helper(x, CASE: tl.constexpr):
    if CASE == "name":
        x = x + undefined  # noqa: F821
    if CASE == "shapes":
        x = x + tl.arange(0, 3)
    if CASE == "static":
        tl.static_assert(CASE != "static", "wrong case")
    if CASE == "library":
        x = tl.sigmoid(x)
    if CASE == "branch":  # noqa: SIM102
        if x > 1:
            x = x + 1
    if CASE == "assert":
        tl.device_assert(x < 2, "too big")
    if CASE == "slice":
        tl.extract_slice(x, (4,), (2,), (1,))
    if CASE == "assembly":
        tl.inline_asm_elementwise("nop", "=l,l", [x], tl.int32, True, 1)
    if CASE == "endless":
        while tl.program_id(0) == 0:
            pass


@triton.jit
def faulty(CASE: tl.constexpr):
    helper(tl.arange(0, 4), CASE)


@pytest.mark.parametrize(
    ("case", "text", "kind", "words"),
    [
        ("name", "undefined", CompileError, "'undefined' is not defined"),
        ("shapes", "arange", triton.CompilationError, "incompatible dimensions"),
        ("static", "static_assert", CompileError, "wrong case"),
        ("library", "sigmoid", CompileError, "Expected dtype"),
        ("branch", "x > 1", CompileError, "tl.where"),
        ("assert", "device_assert", KernelError, "too big"),
        ("slice", "extract_slice", KernelError, "outside a tile"),
        ("assembly", "inline_asm", SetupError, "needs an Ascend board"),
        ("endless", "while", KernelError, "values=False or --no-values"),
    ],
)
def test_an_error_names_the_learners_line(case, text, kind, words, monkeypatch):
    monkeypatch.setattr(limits, "MOST_WHILE_TURNS", 50)
    with pytest.raises(kind, match=words) as caught:
        faulty[(1,)](case)
    assert caught.value.location.line == line_of(helper, text)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@triton.jit
def count(x_ptr, n):
    for _ in range(n):
        pass


def test_launches_past_a_limit_are_refused(monkeypatch):
    small, huge = torch.ones(1), torch.ones(1).expand(2**31)
    monkeypatch.setenv(limits.SECONDS_VARIABLE, "0.01")
    for grid, x, n, words in [
        ((2000, 2000), small, 0, "4,000,000 programs"),
        ((1,), huge, 0, "8.0 GiB"),
        ((1,), small, 2**40, "the limit is 0.01 s"),
    ]:
        with pytest.raises(InputError, match=words) as caught:
            count[grid](x, n)
        assert "--no-values" in caught.value.fix


@triton.jit
def double(x_ptr, n):
    i = tl.program_id(0) * 4 + tl.arange(0, 4)
    x = tl.load(x_ptr + i, mask=i < n)
    tl.store(x_ptr + i, x * 2, mask=i < n)


def test_accesses_are_listed_without_touching_the_arguments():
    x = torch.ones(6, device="npu")
    (launch,) = capture.launches_of(lambda: double[(2,)](x, 6))
    accesses = remote.accesses(launch)
    assert [(a.direction, a.program[0], a.offsets, a.masked_off) for a in accesses] == [
        ("read", 0, (0, 1, 2, 3), ()),
        ("write", 0, (0, 1, 2, 3), ()),
        ("read", 1, (4, 5), (6, 7)),
        ("write", 1, (4, 5), (6, 7)),
    ]
    assert (accesses[1].argument, accesses[1].line) == ("x_ptr", line_of(double, "tl.store"))
    assert x.tolist() == [1] * 6
