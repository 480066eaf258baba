"""Block pointers past their shape, outputs left unwritten, and estimates steered by unset data."""

import pytest
import torch
import triton
import triton.language as tl

import npulab
from emulator.lines import line_of
from npulab import engine
from npulab.api.checking import Checking
from npulab.api.gate import Gate
from npulab.errors import KernelError
from npulab.launching import capture, fresh


@triton.jit
def head(q, out, USE: tl.constexpr, START: tl.constexpr = 0):
    block = tl.make_block_ptr(q, (4, 6), (12, 1), (0, 0), (4, 8), (1, 0))
    block = tl.advance(block, (START, 0))
    rows, columns = tl.arange(0, 4), tl.arange(0, 8)[None, :]
    if USE == "checked":
        x = tl.load(block, boundary_check=(1,), padding_option="zero")
    elif USE == "wrong axis":
        x = tl.load(block, boundary_check=(0,))
    else:
        x = tl.load(block)  # unchecked
    if USE == "dropped":
        x = tl.where(columns < 6, x, 0.0)
    tl.store(out + rows, tl.sum(x, 1))
    if USE == "store":
        tl.store(block, tl.zeros((4, 8), tl.float32))


@pytest.mark.parametrize(
    ("use", "expected"),
    [
        ("plain", {"# unchecked": "boundary_check=(1,), padding"}),
        ("wrong axis", {"boundary_check=(0,)": "boundary_check=(0, 1), padding"}),
        ("store", {"# unchecked": "(1,), padding", "tl.store(block": "boundary_check=(1,)."}),
        ("checked", {}),
        ("dropped", {}),
    ],
)
def test_a_block_past_its_shape_is_reported_where_it_matters(hazards, use, expected):
    q, out = torch.randn(4, 2, 6), torch.zeros(4)
    sums = q[:, 0].sum(1)
    head[(1,)](q, out, use)
    assert [(f.rule, f.line) for f in hazards] == [
        ("block-past-shape", line_of(head, text)) for text in expected
    ]
    assert all(fix in f.fix for f, fix in zip(hazards, expected.values(), strict=True))
    assert torch.allclose(out, sums, atol=1e-5) == (not expected)


def test_a_block_past_its_tensor_is_told_to_check_not_to_mask():
    with pytest.raises(KernelError) as caught:
        head[(1,)](torch.randn(4, 2, 6), torch.zeros(4), "plain", 2)
    assert caught.value.fault == "out-of-bounds"
    assert "boundary_check=(0, 1)" in caught.value.fix


@triton.jit
def copy_rows(x, y, first, columns, x_stride, y_stride):
    row, at = first + tl.program_id(0), tl.arange(0, 16)
    tl.store(y + row * y_stride + at, tl.load(x + row * x_stride + at, at < columns), at < columns)


@triton.jit
def scatter_rows(x, slots, y):
    at = tl.arange(0, 16)
    tl.store(y + tl.load(slots + tl.program_id(0)) * 16 + at, tl.load(x + at))


@triton.jit
def total(x, out, n):
    at = tl.arange(0, 128)
    tl.store(out, tl.sum(tl.where(at < n, tl.load(x + at), 0.0)))


def copied(rows=5, columns=16, first=0, y=None, x=None):
    x = torch.ones(8, 16, device="npu") if x is None else x
    y = torch.empty(8, 16, device="npu") if y is None else y
    copy_rows[(rows,)](x, y, first, columns, x.stride(0), y.stride(0))
    return y


def scattered():
    y = torch.empty(8, 16, device="npu")
    scatter_rows[(2,)](torch.ones(16).npu(), torch.tensor([1, 6]).npu(), y)
    return y


def summed(count):
    total[(1,)](copied(), torch.zeros(1).npu(), count)


def filled_first():
    y = torch.empty(8, 16, device="npu")
    y[5:] = 0
    copied(y=y)


def unwritten(script):
    outputs = fresh.Outputs()
    watcher = capture.Watcher(lambda launch: None, lambda launch, _: outputs.after(launch, 0))
    with capture.watching(watcher), outputs.run():
        script()
    return [finding.message for finding in outputs.findings().get(0, ())]


MISSED = {
    "rows": (copied, "3 of the 8 rows of y (8×16) are never written: y[5:8, :]."),
    "columns": (lambda: copied(8, 10), "48 of the 128 elements of y (8×16)"),
    "both": (lambda: copied(5, 10), "the first is y[0, 10]"),
    "like": (lambda: copied(y=torch.empty_like(torch.ones(8, 16).npu())), "y[5:8, :]"),
    "new": (lambda: copied(y=torch.ones(1).npu().new_empty(8, 16)), "y[5:8, :]"),
    "a gap between launches": (lambda: copied(2, first=6, y=copied()), "y[5:6, :]"),
    "torch fills too little": (lambda: copied()[6:].zero_(), "y[5:6, :]"),
    "a glance": (lambda: copied()[0, :4].tolist(), "y[5:8, :]"),
    "a later kernel uses it": (lambda: summed(128), "y[5:8, :]"),
    "a scatter that is summed": (lambda: scattered().sum(), "6 of the 8 rows"),
}
SOUND = {
    "whole": lambda: copied(8),
    "zeros": lambda: copied(y=torch.zeros(8, 16, device="npu")),
    "a later launch": lambda: copied(3, first=5, y=copied()),
    "torch first": filled_first,
    "torch in place": lambda: copied()[5:].zero_(),
    "torch by out": lambda: torch.ones(3, 16, out=copied()[5:]),
    "torch by data": lambda: copied().data[5:].fill_(1),
    "torch by index": lambda: copied().__setitem__([5, 6, 7], 0.0),
    "an initialiser": lambda: copied(y=torch.nn.init.normal_(torch.empty(8, 16, device="npu"))),
    "a view is passed": lambda: copied(y=torch.empty(8, 16, device="npu")[:5]),
    "padding is cut off": lambda: copied(8, 10)[:, :10].sum(),
    "padding is masked": lambda: torch.where(torch.arange(16).npu() < 10, copied(8, 10), 0).sum(),
    "padding beyond the input": lambda: copied(8, 10, x=torch.ones(8, 10).npu()),
    "scratch": lambda: summed(80),
    "a cache": scattered,
    "an input that was never set": lambda: copied(8, x=torch.empty(8, 16, device="npu")),
}


@pytest.mark.parametrize("name", MISSED)
def test_the_unwritten_part_of_a_fresh_output_is_named(name):
    script, text = MISSED[name]
    (message,) = unwritten(script)
    assert text in message


@pytest.mark.parametrize("name", SOUND)
def test_no_alarm_where_the_rest_is_filled_or_not_wanted(name):
    assert unwritten(SOUND[name]) == []
    with torch.inference_mode():
        assert unwritten(SOUND[name]) == []


def test_an_engine_apart_sees_the_same(monkeypatch):
    here = unwritten(copied)
    monkeypatch.setattr(engine, "is_host", lambda: False)
    assert unwritten(copied) == here != []
    assert unwritten(SOUND["scratch"]) == []


def test_a_freed_tensor_is_let_go():
    before = len(fresh._memories)
    copied()
    assert len(fresh._memories) <= before


def test_the_profile_has_it_at_the_kernel():
    (finding,) = (f for f in npulab.profile(copied).findings if f.rule == fresh.RULE)
    assert (finding.severity, finding.line) == ("warning", line_of(copy_rows, "def copy_rows"))


@pytest.mark.parametrize("error", [AssertionError, RuntimeError])
def test_a_failed_check_is_explained_and_a_run_cut_short_is_not(capsys, error):
    with pytest.raises(error), Checking(Gate(None)).watching():
        copied()
        raise error
    assert (fresh.RULE in capsys.readouterr().err) == (error is AssertionError)


@triton.jit
def plan(lengths):
    tl.store(lengths + tl.arange(0, 8), tl.full([8], 4, tl.int32))


@triton.jit
def work(lengths, scale, x):
    for i in range(tl.load(lengths + tl.program_id(0))):
        at = (tl.program_id(0) * 4 + i) * 256 + tl.arange(0, 256)
        tl.store(x + at, tl.load(x + at) * tl.load(scale))


@pytest.mark.parametrize(
    ("between", "said"),
    [
        (lambda lengths: lengths, "values in lengths, which depend on plan"),
        (lambda lengths: lengths.cumsum(0).int().cpu().npu(), "values in lengths"),
        (lambda lengths: torch.full_like(lengths, lengths.max().item()), "read integers"),
        (lambda lengths: torch.ones_like(lengths), None),
        (lambda lengths: lengths.fill_(2), None),
    ],
)
def test_an_estimate_that_follows_unset_values_says_so(between, said):
    def script():
        lengths, x = torch.zeros(8, dtype=torch.int32).npu(), torch.zeros(8192).npu()
        plan[(1,)](lengths)
        lengths = between(lengths)
        work[(8,)](lengths, torch.ones(1).npu(), x)
        # Unset floats that are only data change no time.
        work[(8,)](torch.ones_like(lengths), x[:1], x)

    warned = [
        [f.message for f in profile.findings if f.rule == "steered-by-unset"]
        for profile in npulab.profile(script, values=False)
    ]
    assert list(map(len, warned)) == [0, bool(said), 0]
    assert not said or said in warned[1][0]
