"""The views on what the compiler, the pipe model and msprof really produce."""

import pytest
import torch
import triton
import triton.language as tl

import npulab
from npulab import language, views

ONE_RESULT = ("summary", "pipes", "timeline", "ub", "blocks", "lines", "floor", "operators")


@triton.jit
def halve_kernel(x_ptr, y_ptr, n, BLOCK: tl.constexpr):
    offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + offsets, mask=offsets < n)
    tl.store(y_ptr + offsets, x * 0.5, mask=offsets < n)


def halve(x, BLOCK=1024):
    y = torch.empty_like(x)
    halve_kernel[(triton.cdiv(x.numel(), BLOCK),)](x, y, x.numel(), BLOCK)
    return y


@pytest.fixture
def x():
    return torch.ones(100_000)


def test_an_estimate_has_all_that_each_view_needs(x):
    result = npulab.profile(lambda: halve(halve(x)), target="cpu", values=False)
    drawn = {name: getattr(views, name)(result) for name in ONE_RESULT}
    assert [name for name, view in drawn.items() if "n-note" in view.body] == []
    assert "Blocks: 98, on 40 vector cores" in drawn["blocks"].alt
    assert "starting a block" in drawn["timeline"].body
    assert "through GM to launch 2" in drawn["operators"].body
    assert all("(x_ptr + offsets" in drawn[name].body for name in ("timeline", "ub", "lines"))


def test_a_refused_position_quotes_the_compiler(x, monkeypatch):
    monkeypatch.setenv("NPULAB_STATIC", "1")
    options = {"target": "cpu", "values": False, "start": {"BLOCK": 65536}}
    view = npulab.explore(halve, x, BLOCK=[1024, 65536], **options)
    assert "ub overflow, requires" in repr(view) and "UB has 192 KiB" in view.alt


def test_every_msprof_sample_can_be_drawn(shared):
    folders = [path for path in (shared / "msprof" / "data").iterdir() if path.is_dir()]
    assert folders
    for folder in folders:
        trace = npulab.load(folder)
        for name in (*ONE_RESULT, "roofline"):
            assert len(getattr(views, name)(trace).html) < 100_000, (folder.name, name)


@pytest.mark.parametrize(
    ("view", "counted", "rearranged"),
    [
        (lambda x: x, "2 of 12", False),
        (lambda x: x.t(), "2 of 12", True),
        (lambda x: x[:, :2], "2 of 6", True),
        (lambda x: x[:, 1:2], "2 of 3", True),
        (lambda x: x[:, :1].expand(3, 5), "2 of 3", True),
    ],
)
def test_a_strided_tensor_is_drawn_as_it_lies_in_memory(view, counted, rearranged):
    picture = npulab.accesses(clear_two[(1,)], view(torch.zeros(3, 4)), 4)
    assert f"{counted} elements" in picture.alt and "outside" not in picture.alt
    assert ("as it lies in memory" in picture.alt) == rearranged
    assert "repeat(3," not in picture.html


@triton.jit
def clear_two(x, stride):
    tl.store(x + tl.arange(0, 2) * stride, 0.0)


def test_chinese_captions_and_sources_are_all_chinese():
    with language.speaking("zh"):
        picture = npulab.accesses(clear_two[(2,)], torch.zeros(3, 4).t(), 4)
        source = npulab.published("sigmoid-40-blocks").tools["source"]
    assert "x（搬出）" in picture.alt and "。 " not in picture.html
    assert "报告" in source and "report" in npulab.published("sigmoid-40-blocks").tools["source"]
