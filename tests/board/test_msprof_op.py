"""The targets `npu` and `npu-sim`, against the test double of msprof."""

import dataclasses
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import torch

from board.kernels import add_launch, count, made_up_us
from npulab.chips import find_chip
from npulab.errors import InputError, KernelError, MemoryOverflow, SetupError
from npulab.launching import capture


def test_a_sweep_is_one_run_and_each_result_is_its_launchs(machine, capsys, monkeypatch):
    # Would make the child report launches that never reached the device.
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    counters = torch.zeros(64)
    (atomic,) = capture.launches_of(lambda: count(counters, programs=30))
    # Past ten, the folders' names no longer sort as their numbers do.
    sizes = list(range(12, 0, -1))
    launches = [add_launch(1, BLOCK=2**16), add_launch(0), atomic, *map(add_launch, sizes)]

    second = dataclasses.replace(machine.npu, device=1)
    overflow, empty, counted, *added = second.profile(launches)

    assert len(machine.calls) == 1
    assert isinstance(overflow, MemoryOverflow)
    assert overflow.required_bytes > overflow.available_bytes == 192 * 1024
    assert overflow.location.file.endswith("kernels.py") and overflow.buffers
    assert empty.fault == "grid-zero"
    assert (counted.kernel, counted.duration_us) == (atomic.name, made_up_us(30))
    assert not counters.any()
    assert [(p.grid[0], p.duration_us) for p in added] == [(n, made_up_us(n)) for n in sizes]
    last = added[-1]
    assert (last.provenance, last.target, last.chip) == ("measured", "npu", "Ascend910B3")
    assert last.pipes["mte2"].ratio == pytest.approx(0.5)
    assert last.constants["BLOCK"] == "64" and last.ub_bytes > 0
    assert (last.tools["cann"], last.tools["driver"]) == ("9.1.0", "25.2.0")
    # Device 1 here is the host's device 5.
    assert os.listdir(machine.root / "locks") == ["npulab-npu5.lock"]
    shown = capsys.readouterr()
    assert shown.out == "" and "Starting msprof" in shown.err


def test_a_fault_or_a_crash_costs_only_its_own_launch(machine):
    plays = {3: "fault", 2: "", 4: "crash"}
    launches = [add_launch(blocks, PLAY=play) for blocks, play in plays.items()]
    fault, healthy, crash = machine.npu.profile(launches)
    assert healthy.duration_us == made_up_us(2)
    assert isinstance(fault, KernelError) and fault.fault == "out-of-bounds"
    assert fault.location.file.endswith("kernels.py")
    assert "signal 11" in crash.message and crash.fault is None
    assert len(machine.calls) == 2


def test_one_kernel_under_two_names_is_measured_again_one_by_one(machine):
    launches = [add_launch(2, PLAY="mix"), add_launch(3)]
    profiles = machine.npu.profile(launches)
    assert [(p.kernel, p.kind, p.duration_us) for p in profiles] == [
        ("add_kernel", "mix", made_up_us(2)),
        ("add_kernel", "vector", made_up_us(3)),
    ]


@pytest.mark.parametrize(
    ("play", "launches", "words"),
    [
        ("no-match", 1, "add_kernel ran, but msprof collected no data"),
        ("other-kernel", 1, "its data is of add_kernel_v2"),
        ("first-unparsed", 2, "Analyzing kernel data failed"),
        ("no-msopprof", 1, "set_env.sh"),
    ],
)
def test_msprof_exits_0_without_our_data(machine, play, launches, words):
    machine.play(play)
    with pytest.raises(SetupError) as caught:
        machine.npu.profile([add_launch(2)] * launches)
    assert words in str(caught.value)
    log = Path(caught.value.message.rpartition("kept in ")[2].removesuffix("."))
    assert log.read_text().startswith(f"$ {machine.cann}/tools/profiler/bin/msprof op ")
    assert not (log.parent / "inputs").exists()


def test_paths_with_spaces_and_chinese_never_reach_msprof(machine, tmp_path, monkeypatch):
    awkward = tmp_path / "我的 课程; $(x)"
    awkward.mkdir()
    (awkward / "env").symlink_to(sys.prefix)
    python = awkward / "env" / os.path.relpath(sys.executable, sys.prefix)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(tempfile, "tempdir", str(awkward))
    monkeypatch.chdir(awkward)
    (profile,) = machine.npu.profile([add_launch(2)])
    assert profile.duration_us == made_up_us(2)
    assert all(word.isascii() and " " not in word for word in machine.calls[0])


def test_a_full_disk_splits_the_run(machine, monkeypatch):
    usage = shutil.disk_usage("/")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage._replace(free=10))
    machine.play("no-msopprof")
    with pytest.raises(SetupError):
        machine.npu.profile([add_launch(2), add_launch(3)])
    assert "--launch-count=1" in machine.calls[0]


def test_the_simulator_needs_no_board(toolkit):
    launch = add_launch(2)
    (profile,) = dataclasses.replace(toolkit.simulator, core_id=7).profile([launch])
    assert (profile.kernel, profile.provenance) == ("add_kernel", "simulated")
    assert profile.duration_us == pytest.approx(made_up_us(2))
    assert [cost.line for cost in profile.lines] == [launch.source[-1].line]
    assert {"--soc-version=Ascend910B3", "--core-id=7"} <= set(toolkit.calls[0])


def test_the_simulator_refuses_what_it_lacks(toolkit):
    with pytest.raises(SetupError, match="Choose one of: Ascend910B3"):
        dataclasses.replace(toolkit.simulator, chip=find_chip("910B4")).profile([])
    with pytest.raises(InputError, match="no core 50"):
        dataclasses.replace(toolkit.simulator, core_id=50).profile([])


@pytest.mark.parametrize(
    "options",
    [
        "op --kernel=add",
        "op --kernel-name=a-b",
        "op --launch-count=5001",
        "op simulator --warm-up=5",
        "--kernel-name=add",
    ],
)
def test_the_double_refuses_what_the_vendor_does_not_document(toolkit, options):
    command = [toolkit.cann / "tools/profiler/bin/msprof", *options.split(), "true"]
    said = subprocess.run(command, capture_output=True, text=True).stdout
    assert said.startswith("[ERROR]") and options.split()[-1].partition("=")[0] in said
