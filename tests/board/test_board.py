"""Finding the board, and the public API and commands on it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import npulab
from board import kernels
from board.kernels import made_up_us
from npulab import cli
from npulab.errors import InputError, SetupError
from npulab.targets.support import board

SCRIPT = """\
import sys

import torch
import torch_npu
from kernels import add

print("arguments:", sys.argv[1:], open("data.txt").read())
x = torch.zeros(192, device="npu")
assert add(x).sum() == 192
"""


def test_looking_for_a_board_where_there_is_none_imports_no_torch(bare):
    code = "import sys, npulab.targets.support.board as b\n"
    code += "print(b.find_board(), 'torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "None False\n"


def test_a_board_is_found_unless_hidden(machine, monkeypatch):
    assert board.find_board() == board.Board("Ascend910B3", 2)
    with pytest.raises(InputError, match="no device 2"):
        board.require_board(2)
    monkeypatch.setenv("ASCEND_RT_VISIBLE_DEVICES", "1")
    assert board.physical_device(0) == 5
    monkeypatch.setenv("ASCEND_RT_VISIBLE_DEVICES", "")
    assert board.find_board() is None


def test_a_broken_board_is_an_error_and_never_a_fall_back(machine, monkeypatch):
    monkeypatch.setattr(torch.npu, "device_count", lambda: 0)
    with pytest.raises(SetupError, match="does not answer"):
        npulab.setup()
    monkeypatch.delenv("ASCEND_HOME_PATH")
    with pytest.raises(SetupError, match=f"source {machine.cann}/set_env.sh"):
        npulab.setup()
    shutil.rmtree(machine.root / "packages")
    with pytest.raises(SetupError, match="torch_npu is not installed"):
        npulab.setup()


def test_profile_keeps_the_values_of_an_in_place_kernel(machine):
    x = torch.zeros(128, device="npu")
    result = npulab.profile(kernels.add, x, x, target="npu")
    assert (result.provenance, result.duration_us) == ("measured", made_up_us(2))
    assert x.tolist() == [1.0] * 128 and result.output is x
    assert "--kernel-name=add_kernel" in machine.calls[0]


@pytest.mark.parametrize("flags", [[], ["--whole"]])
def test_the_profile_command(machine, monkeypatch, capfd, flags):
    script = machine.write("我的 脚本/run me.py", SCRIPT)
    machine.write("我的 脚本/kernels.py", Path(kernels.__file__).read_text())
    monkeypatch.chdir(machine.write("elsewhere/data.txt", "found").parent)
    monkeypatch.delitem(sys.modules, "kernels", raising=False)
    status = cli.main(["profile", str(script), "--target", "npu", "--json", *flags, "--", "a 'b"])
    sys.modules.pop("kernels", None)
    shown = capfd.readouterr()
    assert status == 0, shown.err
    profiles = json.loads(shown.out)["profiles"]
    (profile,) = (each for each in profiles if each["kernel"] == "add_kernel")
    assert profile["provenance"] == "measured"
    assert (len(profiles) > 1) == ("--whole" in flags), "only --whole has torch's operators"
    assert (profile["duration_us"], profile["block_dim"]) == (made_up_us(3), 3)
    assert profile["pipes"]["vector"]["ratio"] == pytest.approx(0.25)
    assert """arguments: ["a 'b"] found""" in shown.err
