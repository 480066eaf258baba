"""A make-believe machine with CANN and a board. The product has no hook for it: it comes in by
environment variables, PYTHONPATH and the folders that the product looks in."""

import importlib
import json
import os
from pathlib import Path

import pytest
import torch

from npulab import session
from npulab.chips import find_chip
from npulab.system import cann
from npulab.targets.npu import Npu
from npulab.targets.npu_sim import Simulator

DOUBLE = Path(__file__).parent / "double"


class Machine:
    def __init__(self, root, monkeypatch):
        self.root, self._monkeypatch = root, monkeypatch
        self.cann = root / "Ascend" / "cann"
        self.npu = Npu(find_chip("Ascend910B3"))
        self.simulator = Simulator(self.npu.chip)

    def write(self, name, text="", mode=0o644):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        path.chmod(mode)
        return path

    def install(self, name, version, metadata="", record=""):
        """A package's metadata alone, in front of any real one."""
        folder = f"packages/{name.replace('-', '_')}.dist-info"
        self.write(f"{folder}/METADATA", f"Name: {name}\nVersion: {version}\n{metadata}")
        self.write(f"{folder}/RECORD", record)
        os.utime(self.root / "packages", ns=(0, len(os.listdir(self.root / "packages"))))

    def lay_out_cann(self, version):
        variables = importlib.import_module("cann_layout").lay_out(self.root / "Ascend", version)
        self._monkeypatch.setenv("PATH", variables["PATH"], prepend=os.pathsep)
        self._monkeypatch.setenv("ASCEND_HOME_PATH", variables["ASCEND_HOME_PATH"])
        # Triton's own key for a kernel does not cover the compiler.
        self._monkeypatch.setenv("TRITON_CACHE_DIR", f"{os.environ['NPULAB_CACHE']}/{version}")

    def play(self, failure):
        self._monkeypatch.setenv("MSPROF_DOUBLE_PLAYS", failure)

    @property
    def calls(self):
        """The arguments of each run of msprof."""
        return [json.loads(line) for line in (self.root / "calls").read_text().splitlines()]


@pytest.fixture(scope="session")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("缓存 folder")


@pytest.fixture
def bare(tmp_path, monkeypatch, cache):
    """A machine with neither CANN nor a board."""
    machine = Machine(tmp_path / "machine", monkeypatch)
    for folder in ("dev", "packages", "locks"):
        (machine.root / folder).mkdir(parents=True)
    machine.write("calls")
    monkeypatch.setattr(cann, "DEVICE_FOLDER", machine.root / "dev")
    monkeypatch.setattr(cann, "SYSTEM_INSTALL", machine.root / "Ascend")
    monkeypatch.setattr(session, "_stack", [None])
    monkeypatch.syspath_prepend(DOUBLE)
    monkeypatch.syspath_prepend(machine.root / "packages")
    for name in [name for name in os.environ if name.startswith("ASCEND_")]:
        monkeypatch.delenv(name)
    monkeypatch.delenv("NPULAB_TARGET", raising=False)
    variables = {
        "HOME": machine.root,
        "NPULAB_CACHE": cache,
        "NPULAB_LOCK_DIR": machine.root / "locks",
        "BOARD_DOUBLE_ROOT": machine.root,
        "MSPROF_DOUBLE_CALLS": machine.root / "calls",
        "PYTHONPATH": f"{DOUBLE}{os.pathsep}{machine.root / 'packages'}",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))
    return machine


@pytest.fixture
def toolkit(bare, monkeypatch):
    """CANN and torch_npu, but no board."""
    bare.lay_out_cann("9.1.0")
    bare.install("torch-npu", torch.__version__.partition("+")[0])
    monkeypatch.setenv("CC", "c++")
    importlib.import_module("make_believe_board").plug_in(monkeypatch.setattr)
    return bare


@pytest.fixture
def machine(toolkit):
    """With two devices, as a container has that was given the host's numbers 2 and 5."""
    for name in ("davinci2", "davinci5", "davinci_manager"):
        toolkit.write(f"dev/{name}")
    toolkit.write("Ascend/driver/version.info", "Version=25.2.0\n")
    return toolkit
