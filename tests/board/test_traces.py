"""Whole functions under torch_npu's profiler, and whole scripts under msprof."""

import itertools

import pytest
import torch

import npulab
from board.kernels import add, count, made_up_us
from npulab.errors import InputError, KernelError, MemoryOverflow, SetupError
from npulab.operators.clearing import Clearing


@pytest.fixture(autouse=True)
def started(machine):
    npulab.setup("npu")


def test_a_calls_operators_are_summed_without_the_slow_first_one(machine, capsys):
    x = torch.zeros(128)
    capsys.readouterr()
    trace = machine.npu.trace(lambda: torch.exp(add(x)))
    assert [p.kernel for p in trace] == ["add_kernel", "aclnnExp"]
    assert trace.duration_us == made_up_us(2) + made_up_us(40)
    assert trace[0].start_us == 0 and trace[1].start_us == pytest.approx(1000)
    assert (trace[0].grid, trace[1].grid) == ((2, 1, 1), ())
    assert trace.provenance == "measured"
    torch.testing.assert_close(trace.output, torch.ones(128).exp())
    assert capsys.readouterr().out == ""


def test_tensors_changed_in_place_end_as_after_one_call(machine):
    counters, scaled, inputs_seen = torch.zeros(64), torch.ones(8, 2), []

    def call():
        inputs_seen.append((counters.tolist(), scaled.tolist()))
        scaled[:, 1].mul_(3)
        return count(counters)

    trace = machine.npu.trace(call)
    assert counters.tolist() == [3.0] * 64
    assert scaled.tolist() == [[1.0, 3.0]] * 8
    assert len(inputs_seen) > 2 and all(seen == inputs_seen[0] for seen in inputs_seen)
    # The profiler reports only the end of this name.
    assert [p.kernel for p in trace][1].startswith("add_kernel_v2_that_counts")
    assert len(trace) == 2


def test_none_ran_is_not_a_time(machine):
    with pytest.raises(InputError, match="no operator"):
        machine.npu.trace(lambda: None)


def test_a_profiler_that_wrote_nothing_is_not_none_ran(machine):
    machine.play("unparsed")
    with pytest.raises(SetupError) as caught:
        machine.npu.trace(lambda: torch.ones(4))
    assert caught.value.fault == "prof-unparsed"


def test_calls_that_differ_are_not_averaged(machine):
    functions, x = itertools.cycle([torch.exp, torch.sin]), torch.ones(4)
    with pytest.raises(InputError, match="different operators"):
        machine.npu.trace(lambda: next(functions)(x))


def test_the_boards_refusal_is_explained(machine):
    with pytest.raises(MemoryOverflow, match="KiB"):
        machine.npu.trace(lambda: add(torch.zeros(64), BLOCK=2**16))


def test_a_script_that_raises_is_named_with_its_line(machine):
    script = machine.write("bad.py", "x = 1\nraise ValueError('no good')\n")
    with pytest.raises(KernelError, match=r"bad\.py:2: .*ValueError: no good"):
        machine.npu.trace_script(script, [])


def test_a_script_that_uses_no_device_has_no_time(machine):
    with pytest.raises(InputError, match="ran no operator"):
        machine.npu.trace_script(machine.write("idle.py", "raise SystemExit(0)"), [])


def test_a_baseline_is_measured_with_l2_cleared_before_each_operator(machine, monkeypatch):
    cleared = []
    monkeypatch.setattr(Clearing, "clear", lambda self: cleared.append(torch.zeros(1).any()))
    x = torch.zeros(128)
    result = npulab.baseline(lambda: torch.sigmoid(torch.exp(add(x))), target="npu")
    assert [(p.kernel, p.l2) for p in result] == [("aclnnExp", "cold"), ("aclnnSigmoid", "cold")]
    assert result.provenance == "measured" and result.cold_us == 2 * made_up_us(40)
    assert cleared
