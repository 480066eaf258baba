"""What a measurement costs: the tensors that are copied, and the runs of msprof."""

import pytest
import torch
import triton
import triton.language as tl

import npulab
from board.kernels import add, made_up_us
from npulab import cli
from npulab.api import batches
from npulab.course.labs import catalogue
from npulab.course.labs.check import check, starter_of
from npulab.errors import KernelError, MemoryOverflow
from npulab.launching import capture

COUNT = 2**16


@triton.jit
def steered(x_ptr, index_ptr, out_ptr, HOW: tl.constexpr):
    i = tl.arange(0, 64)
    x = tl.load(x_ptr + tl.load(index_ptr + i))
    if HOW == "by nothing":
        tl.store(out_ptr + i, tl.where(x > 0, x, (x * 4).to(tl.int32).to(tl.float32)))
    if HOW == "a mask":
        tl.store(out_ptr + i, x, mask=(x > 0) & (i < 9))
    if HOW == "an address":
        tl.store(out_ptr + x.to(tl.int32), x)
    if HOW == "a branch":  # noqa: SIM102
        if tl.sum(x) > 0:
            tl.store(out_ptr + i, x)
    if HOW == "a loop":
        for _turn in range(tl.max(x).to(tl.int32)):
            tl.store(out_ptr + i, x)


@pytest.mark.parametrize("how", ["by nothing", "a mask", "an address", "a branch", "a loop"])
def test_only_what_steers_a_kernel_is_copied(machine, tmp_path, how):
    x, index = torch.rand(COUNT)[5:], torch.arange(COUNT)
    (launch,) = capture.launches_of(lambda: steered[(1,)](x, index, x[64:], how))
    machine.npu.kept(launch).save(tmp_path / "launch.pt")
    again = type(launch).load(tmp_path / "launch.pt").copied_to("cpu")
    assert again.fingerprint() == launch.fingerprint()
    assert torch.equal(again.arguments["index_ptr"], index)
    floats = (tmp_path / "launch.pt").stat().st_size - 8 * COUNT
    if how == "by nothing":
        assert floats < COUNT
    else:
        assert torch.equal(again.arguments["x_ptr"], x)


def test_a_batch_is_one_run_and_its_results_are_plain_traces(machine):
    npulab.setup("npu")
    x = torch.zeros(64 * 5, device="npu")
    with batches.batch():
        results = [npulab.profile(add, x[: 64 * blocks]) for blocks in (2, 3, 4)]
        assert results[0].output.tolist() == [1.0] * 128 and machine.calls == []
        swept = npulab.sweep(add, x, BLOCK=[32, 64])
        last = npulab.profile(add, x)
    assert len(machine.calls) == 2
    assert [r.duration_us for r in (*results, last)] == [made_up_us(n) for n in (2, 3, 4, 5)]
    assert swept.at(BLOCK=32).duration_us == made_up_us(10)
    assert type(last) is npulab.Trace and last.l2 == "cold"


def test_a_refusal_does_not_wait_and_a_fault_is_not_lost(machine):
    npulab.setup("npu")
    x = torch.zeros(64, device="npu")
    with pytest.raises(KernelError, match="failed when it ran"), batches.batch():
        with pytest.raises(MemoryOverflow) as caught:
            npulab.profile(add, x, BLOCK=2**16, values=False)
        npulab.profile(add, x, PLAY="fault", values=False)
    assert caught.value.largest_fit["BLOCK"] < 2**16


@pytest.mark.parametrize(
    ("cann", "compiler", "fits"),
    [("8.5.0", "1.0.0", False), ("9.0.0", "1.1.0", False), ("9.1.0", "1.2.0", True)],
)
def test_a_board_is_judged_by_its_own_compiler(machine, root, capfd, cann, compiler, fits):
    machine.lay_out_cann(cann)
    npulab.setup("npu")
    x = torch.zeros(64, device="npu")
    assert npulab.profile(add, x, target="cpu").tools == {"compiler": compiler}
    assert npulab.profile(add, x, target="cpu", cann="9.1").tools == {"compiler": "1.2.0"}
    status = cli.main(["profile", str(root / "tests/core/cases/ub-retry.py")])
    said = capfd.readouterr()
    assert status == (0 if fits else 1)
    assert ("(measured)" in said.out) if fits else ("multibuffer=False" in said.err)


def test_a_check_on_a_board_sees_a_race_that_the_board_happens_to_win(machine):
    npulab.setup()
    exercise = catalogue.find("running_peak")
    result = check(exercise, starter_of(exercise), seed=1)
    assert result.target == "npu" and "store-race" in result.verdicts["bounds"].reasons


def test_tuning_measures_the_best_few_and_the_original_in_one_run(machine):
    npulab.setup("npu")
    tuned = npulab.tune(add, torch.randn(2**15, device="npu"), BLOCK=256)
    assert len(machine.calls) == 1
    assert (tuned.provenance, tuned.before_us) == ("measured", made_up_us(128))
    times = [choice.duration_us for choice in tuned.regridded]
    assert times == sorted(made_up_us(c.estimate.block_dim) for c in tuned.regridded) != []
