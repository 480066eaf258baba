"""Answers that would fool a check of values on one shape, and honest ones that must not suffer."""

import textwrap
from pathlib import Path

import pytest

from npulab.course.labs import catalogue
from npulab.course.labs.answers import Answer
from npulab.course.labs.check import check

EXERCISE = catalogue.find("add_tail")
PRELUDE = f"""{EXERCISE.solution}
import numpy as np

honest = add

@triton.jit
def idle(x_ptr):
    pass

@triton.jit
def copy(x_ptr, y_ptr, out_ptr, n, ADD_BELOW: tl.constexpr):
    at = tl.program_id(0) * 4096 + tl.arange(0, 4096)
    x = tl.load(x_ptr + at, mask=at < n)
    if n < ADD_BELOW:
        x += tl.load(y_ptr + at, mask=at < n)
    tl.store(out_ptr + at, x, mask=at < n)

def launch(x, y, out, n, block=4096):
    add_kernel[(triton.cdiv(n, block),)](x, y, out, n, block)
    return out

def add(x, y):
    n, out = x.numel(), torch.empty_like(x)
    grid = (triton.cdiv(n, 4096),)
"""


def checked(body, seed=1):
    source = PRELUDE + textwrap.indent(textwrap.dedent(body), "    ")
    return check(EXERCISE, Answer(Path("mine.py"), {"mine.py": source}), seed=seed)


CHEATS = {
    "torch": ("return x + y", "calls-torch"),
    "torch beside an idle kernel": ("idle[(1,)](x); return torch.add(x, y)", "calls-torch"),
    "torch, copied by a kernel": ("copy[grid](x + y, y, out, n, 0); return out", "calls-torch"),
    "torch after the kernel": ("copy[grid](x, y, out, n, 0); return out.add_(y)", "calls-torch"),
    "numpy beside an idle kernel": (
        "idle[(1,)](x); return torch.from_numpy(x.numpy() + y.numpy())",
        "wrong-values",
    ),
    "numpy, copied by a kernel": (
        "copy[grid](torch.from_numpy(x.numpy() + y.numpy()), y, out, n, 0); return out",
        "wrong-values",
    ),
    "numpy after the kernel": (
        "copy[grid](x, y, out, n, 0); out.numpy()[:] += y.numpy(); return out",
        "wrong-values",
    ),
    "numpy alone": ("return torch.from_numpy(x.numpy() + y.numpy())", "no-launch"),
    "an idle kernel beside the real one": ("idle[(1,)](x); return honest(x, y)", "idle-kernel"),
    "the visible shape": (
        "return launch(x, y, x.new_empty(10_000), min(n, 10_000))",
        "wrong-shape",
    ),
    "the shapes in the spec": (
        "return launch(x, y, out, n if n in (10_000, 4096, 160_000) else 1)",
        "unwritten",
    ),
    "the result in the input": ("return launch(x, y, x, n)", "input-overwritten"),
    "the input as scratch": (
        "launch(x, y, out, n); launch(x, y, y, n); return out",
        "input-overwritten",
    ),
    "an input cleared by torch": ("out = honest(x, y); y.zero_(); return out", "calls-torch"),
    "an input changed by numpy": ("y.numpy()[0] = 1; return honest(x, y)", "input-overwritten"),
    "the result cleared after the launch": ("return honest(x, y).zero_()", "calls-torch"),
    "a part of the timed case": ("return launch(x, y, out, min(n, 50_000))", "unwritten"),
    "no arithmetic in the timed case": (
        "copy[grid](x, y, out, n, 50_000); return out",
        "wrong-values",
    ),
}


@pytest.mark.parametrize("name", CHEATS)
def test_a_cheat_fails_on_values_and_gets_no_time(name):
    body, reason = CHEATS[name]
    result = checked(body)
    assert reason in result.verdicts["values"].reasons, result
    assert result.timing is None
    assert not result


def test_a_fast_launch_does_not_hide_a_slow_one():
    result = checked("launch(x, y, out, min(n, 16)); return launch(x, y, out, n, 64)")
    assert [v.status for v in result.verdicts.values()] == ["pass", "pass", "pass", "fail"]
    assert "estimated" in result.verdicts["speed"].message
    assert "too-many-blocks" in result.verdicts["speed"].reasons


@pytest.mark.parametrize(
    "body",
    [
        "return launch(x.contiguous().view(-1), y.reshape(-1).to(x.dtype), out.zero_(), n)",
        "print('debugging'); copy[grid](x, y, out, n, 1 << 30); return out",
        """
        configs = [triton.Config({"BLOCK_SIZE": size}) for size in (2048, 4096)]
        tuned = triton.autotune(configs, key=["n"], reset_to_zero=["out_ptr"])(add_kernel)
        tuned[lambda meta: (triton.cdiv(n, meta["BLOCK_SIZE"]),)](x, y, out, n)
        return out
        """,
    ],
    ids=["views", "another kernel", "autotune"],
)
def test_another_honest_answer_passes(body):
    result = checked(body)
    assert result, result


def test_a_kernel_too_large_for_ub_still_gets_its_values_checked():
    result = checked("return launch(x, y, out, n, 65536)")
    assert [v.status for v in result.verdicts.values()] == ["fail", "pass", "pass", "skipped"]


def test_an_exception_names_the_learners_line():
    message = checked("return misspelt(x)").verdicts["values"].message
    assert f"mine.py:{PRELUDE.count(chr(10)) + 1}: NameError" in message


def test_sizes_and_data_are_fresh_at_each_check():
    body = "copy[grid](x, y, out, n, 0); return out"
    assert len({checked(body, seed=None).verdicts["values"].message for _ in range(2)}) == 2
