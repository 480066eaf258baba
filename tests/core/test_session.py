"""One rule chooses the target and the chip, and an override lasts as long as its call."""

import json
import os
import subprocess
import sys

import pytest
import torch
import triton
import triton.language as tl

import npulab
from npulab import cli, language, session, targets
from npulab.course.labs import catalogue, example
from npulab.course.labs.check import solution_of
from npulab.errors import KernelError

SCRIPT = """\
import npulab
import torch, torch_npu, triton, triton.language as tl
{setup}
@triton.jit
def fill(out): tl.store(out + tl.program_id(0), 1.0)
cores = torch.npu.get_device_properties(0).vector_core_num
fill[(cores,)](torch.empty(cores, device="npu"))
print("cores:", cores)
"""


@pytest.fixture(autouse=True)
def own_session(monkeypatch):
    monkeypatch.delenv("NPULAB_CHIP", raising=False)
    with session.using(None):
        yield


@triton.jit
def fill_kernel(out_ptr, BLOCK: tl.constexpr):
    tl.store(out_ptr + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK), 1.0)


def test_a_named_chip_gives_what_a_session_for_that_chip_gives():
    npulab.setup("cpu", "910B2")
    gelu = solution_of(catalogue.find("gelu")).load(["gelu"], "npu")["gelu"]
    arguments = example("gelu", timed=True)
    expected = npulab.profile(gelu, *arguments, values=False)
    npulab.setup("cpu", "910B3")
    assert npulab.profile(gelu, *arguments, chip="910B2", values=False) == expected
    swept = npulab.sweep(lambda n: gelu(*arguments), n=[1], chip="910B2", values=False)
    assert swept.at(n=1).result == expected
    assert (expected.block_dim, npulab.profile(gelu, *arguments, values=False).block_dim) == (
        48,
        40,
    )


def test_an_autotuners_winner_belongs_to_its_chip():
    def only_the_cores(configs, *given, **more):
        return [c for c in configs if c.kwargs["BLOCK"] == npulab.chip().vector_cores]

    npulab.setup("cpu", "910B3")
    configs = [triton.Config({"BLOCK": size}) for size in (40, 48)]
    pruning = {"early_config_prune": only_the_cores}
    tuned = triton.autotune(configs, [], prune_configs_by=pruning)(fill_kernel)
    out = torch.empty(48, device="npu")
    winners = [npulab.profile(tuned[(1,)], out, chip=c).constants for c in (None, "910B2", None)]
    assert [winner["BLOCK"] for winner in winners] == ["40", "48", "40"]


def test_an_override_is_undone_after_an_error_too():
    npulab.setup("cpu", "910B4")
    with pytest.raises(ZeroDivisionError):
        npulab.profile(lambda: 1 / 0, chip="910B2")
    assert npulab.chip().name == torch.npu.get_device_name() == "Ascend910B4"


@pytest.mark.parametrize(
    ("setup", "flags", "chip", "cores"),
    [
        ("", [], "Ascend910B1", 48),
        ("npulab.setup()", ["--chip", "910B4"], "Ascend910B4", 40),
        ("npulab.setup(chip='910B2')", ["--chip", "910B4"], "Ascend910B4", 40),
        ("npulab.setup(chip='910B3')", [], "Ascend910B3", 40),
    ],
)
def test_a_flag_beats_the_script_which_beats_the_variable(
    tmp_path, monkeypatch, capfd, setup, flags, chip, cores
):
    monkeypatch.setenv("NPULAB_CHIP", "910B1")
    script = tmp_path / "script.py"
    script.write_text(SCRIPT.format(setup=setup))
    assert cli.main(["profile", str(script), "--json", "--lang", "zh", *flags]) == 0
    (profile,) = json.loads(capfd.readouterr().out)["profiles"]
    assert (profile["chip"], profile["block_dim"]) == (chip, cores)
    assert (session.active(), language.current()) == (None, "en")


def test_importing_torch_npu_follows_the_variables(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT.format(setup=""))
    variables = {**os.environ, "NPULAB_TARGET": "npu-sim", "NPULAB_CHIP": "910B1"}
    shown = subprocess.check_output([sys.executable, tmp_path / "script.py"], env=variables)
    assert b"Target npu-sim (Ascend910B1)" in shown and b"cores: 48" in shown


def test_grading_follows_the_variables(tmp_path, monkeypatch, capfd):
    (tmp_path / "someone.zip").touch()
    monkeypatch.setenv("NPULAB_TARGET", "cuda")
    assert cli.main(["grade", str(tmp_path)]) == 2
    assert "cannot be checked on the cuda target" in capfd.readouterr().err


def test_another_target_is_one_file(tmp_path, monkeypatch):
    (tmp_path / "slow_motion.py").write_text(
        "from npulab import Profile\n"
        "from npulab.targets import Target\n"
        "class TARGET(Target):\n"
        "    name = 'slow-motion'\n"
        "    def describe(self): return 'Slowly.'\n"
        "    def profile(self, launches):\n"
        "        return [Profile(one.name, 'simulated', duration_us=9.0) for one in launches]\n"
    )
    monkeypatch.setattr(targets, "__path__", [*targets.__path__, str(tmp_path)])
    out = torch.zeros(8, device=npulab.setup("slow-motion"))
    assert npulab.profile(fill_kernel[(1,)], out, 8).duration_us == 9.0
    assert out.sum() == 8


@pytest.mark.parametrize(
    ("value", "lifted"), [("false", False), ("0", False), ("", False), ("True", True), ("1", True)]
)
def test_the_grid_limit_is_lifted_only_as_the_vendors_back_end_lifts_it(monkeypatch, value, lifted):
    from triton.backends.ascend.utils import _is_auto_map_parallel_blocks_enabled

    out = torch.empty(70_000, device=npulab.setup("cpu"))
    monkeypatch.setenv("TRITON_ALL_BLOCKS_PARALLEL", value)
    assert _is_auto_map_parallel_blocks_enabled() == lifted
    if lifted:
        assert npulab.profile(fill_kernel[(70_000,)], out, 1, values=False).duration_us
    else:
        with pytest.raises(KernelError, match="at most 65535"):
            npulab.profile(fill_kernel[(70_000,)], out, 1, values=False)
