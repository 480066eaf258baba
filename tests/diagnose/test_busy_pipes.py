"""Words follow the pipe that is busy, and figures the chip that it ran on."""

from dataclasses import replace

import pytest

from diagnose.samples import FAULTY, findings, kernel, rules
from npulab import chips, msprof, report
from npulab.diagnose import diagnose
from npulab.errors import InputError

IDLE = {"cube": 0.05, "cube_mte2": 0.06, "fixpipe": 0.05, "vector": 0.2, "mte2": 0.1}


def mix(**ratios):
    return kernel(4000.0, IDLE | ratios, kind="mix", block_dim=20)


@pytest.mark.parametrize(
    ("profile", "verdict", "words"),
    [
        (mix(fixpipe=0.62, cube_scalar=0.78), "memory", "waits for FixPipe, which is busy for 62%"),
        (mix(fixpipe=0.62, cube_scalar=0.97), "latency", "its core's scalar unit"),
        (mix(fixpipe=0.4, cube_scalar=0.78), "latency", "its core's scalar unit"),
        (mix(fixpipe=0.62, scalar=0.78), "latency", "the vector cores"),
        (mix(cube_mte2=0.8), "memory", "its operands"),
        (mix(vector=0.8), "compute", "the vector cores"),
        (mix(), "latency", "No other pipe is busy"),
    ],
)
def test_an_idle_cube_is_put_down_to_the_busy_pipe(profile, verdict, words):
    found = {finding.rule: finding for finding in findings(profile)}
    assert diagnose(profile).verdict == verdict and words in found["cube-idle"].fix
    assert ("scalar-bound" in found) == (verdict == "latency" and "No other" not in words)


def test_a_real_attention_kernel_waits_for_fixpipe(shared):
    text = " ".join(report.text(msprof.read(shared / "msprof/more/app-triton-attention")).split())
    assert "memory-bound: FixPipe (store) is busy for 62%" in text
    assert "waits for FixPipe" in text and "operands" not in text and "int64" not in text


@pytest.mark.parametrize("rule", ["too-many-blocks", "too-few-blocks", "far-from-floor"])
def test_no_figure_of_the_910b_is_applied_to_another_chip(rule):
    assert rule in rules(replace(FAULTY[rule], chip="Ascend910B"))
    other = replace(FAULTY[rule], chip="Ascend950PR_9599")
    assert rule not in rules(other)
    assert not [word for word in ("910B", "Floor", "HBM", "192 KiB") if word in report.text(other)]


def test_another_chips_launch_cost_is_not_assumed():
    short = kernel(4.0, core_time_us=3.5)
    assert "cost of any launch" in " ".join(report.text(short).split())
    assert "cost of any launch" not in " ".join(report.text(replace(short, chip="950")).split())


def test_any_chip_can_be_named():
    given = ("910b3", "950", "Ascend 950PR_9599 V100", "ascend310p3")
    spelt = ["Ascend910B3", "Ascend950", "Ascend950PR_9599", "Ascend310P3"]
    assert list(map(chips.any_chip, given)) == spelt
    with pytest.raises(InputError, match="not the name of an Ascend chip"):
        chips.any_chip("H100")
