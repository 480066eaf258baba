"""CANN 8.5's, 9.0's and 9.1's compilers. The older two are fetched on first use."""

from pathlib import Path

import pytest
import torch
import triton
import triton.language as tl

import npulab
from npulab import cli
from npulab.course.labs import catalogue
from npulab.course.labs.check import check, solution_of
from npulab.errors import CompileError, InputError
from npulab.targets.support import resolver

RETRY = str(Path(__file__).parent / "cases" / "ub-retry.py")
COMPILERS = {"8.5": "1.0.0", "9.0": "1.1.0", "9.1": "1.2.0"}


@pytest.fixture(autouse=True)
def started():
    with resolver.started("cpu", None):
        yield


@triton.jit
def centre(x_ptr, out_ptr, n, TILE: tl.constexpr):
    for start in range(0, n, TILE):
        i = start + tl.arange(0, TILE)
        x = tl.load(x_ptr + i, mask=i < n, other=0.0)
        tl.store(out_ptr + i, tl.where(i < n, x - 1, 0.0), mask=i < n)


def centred(cann, **options):
    x = torch.ones(40_000, device="npu")
    return npulab.profile(centre[(1,)], x, x.clone(), 39_999, 2048, cann=cann, **options)


@pytest.mark.parametrize(("cann", "status"), [("8.5", 1), ("9.0", 1), ("9.1", 0)])
def test_lost_double_buffering_is_a_refusal_before_9_1(capfd, cann, status):
    assert cli.main(["run", RETRY, "--cann", cann]) == status
    said = capfd.readouterr().err
    assert ("needs 375 KiB of UB" if status else "[double-buffering-lost]") in said


@pytest.mark.parametrize("cann", COMPILERS)
def test_each_compiler_gives_its_own_program_and_plan(cann):
    result = centred(cann)
    assert result.tools == {"compiler": COMPILERS[cann]}
    assert result.double_buffering == "on" and 4 * 8192 <= result.ub_bytes < 16 * 8192
    assert (result.bytes_read, result.unknown_operations) == (4 * 39_999, ())
    # Only the oldest leaves a compare of int32 to the scalar unit.
    assert ("scalar-fallback" in [f.rule for f in result.findings]) == (cann == "8.5")


def test_a_release_may_be_spelt_as_people_do(monkeypatch):
    monkeypatch.setenv("NPULAB_CANN", "9.0.0")
    assert resolver.choose_cann() == "9.0" and resolver.choose_cann(8.5) == "8.5"
    with pytest.raises(InputError, match=r"8\.5, 9\.0, 9\.1"):
        centred("7.0")


def test_an_option_that_a_compiler_lacks_is_named():
    with pytest.raises(CompileError, match=r"Compiler 1\.0\.0 has no option sync_solver"):
        centred("8.5", sync_solver=True)


@pytest.mark.parametrize("cann", ["8.5", "9.0"])
@pytest.mark.parametrize("name", ["gelu", "fused_linear"])
def test_a_lab_can_be_passed(cann, name):
    """benchmarks/every_stack.py runs all of them, and every chapter."""
    exercise = catalogue.find(name)
    with resolver.overriding(cann=cann):
        result = check(exercise, solution_of(exercise), seed=1)
    assert result.passed, result
    assert COMPILERS[cann] in result.verdicts["compile"].message
