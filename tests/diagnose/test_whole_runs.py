"""A whole model's profile: whose operators, which first, and what a fix is worth to the run."""

import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from diagnose.samples import FAULTY, findings, kernel, launch, request, rules
from npulab import cli, msprof, report, storage
from npulab.diagnose.operators import is_library
from npulab.results import Core, Location, Origin, Trace


def words(text):
    return " ".join(text.split())


def sections(text):
    return re.findall(r"^(.*)\n─", text, re.MULTILINE)


@pytest.mark.parametrize(
    ("name", "kind", "library"),
    [
        ("RmsNorm", "RmsNorm", True),
        ("RmsNorm", None, True),
        ("aclnnAdd_AddAiCore_Add", None, True),
        ("Conv2DBackpropFilter6_MemSet", None, True),
        ("trans_TransData_12", None, True),
        ("model/layers.0/norm", None, True),
        ("fused_3", "AutomaticBufferFusionOp", True),
        ("aten::add", None, True),
        (f"Add_{'e' * 32}_high_performance_210000000", None, True),
        ("hcom_allReduce__210_3_1", None, True),
        ("allreduceAicpuKernel", "allreduceAicpuKernel", True),
        ("_attn_kernel", "_attn_kernel", False),
        ("RMSNorm_fwd", "RMSNorm_fwd", False),
        ("trans_A_matmul", "trans_A_matmul", False),
        ("softmax", None, False),
        ("aclnnAddCustom_AddCustom", "AddCustom", False),
        (f"MyScan_{'e' * 32}_0_mix_aic", None, False),
    ],
)
def test_whose_operator(name, kind, library):
    assert is_library(launch(name, 0, 1, operator_type=kind)) == library


def test_a_kernel_that_was_seen_or_singled_out_is_the_users_whatever_its_name():
    assert not is_library(launch("RmsNorm", 0, 1, source=(Location("a.py", 1),)))
    assert not is_library(launch("RmsNorm", 0, 1, cores=(Core("block0.vector0"),)))


def slow(name, start_us, duration_us):
    ratios = {"scalar": 0.02, "mte2": 0.3, "vector": 0.45, "mte3": 0.23}
    fields = {"kernel": name, "operator_type": name, "provenance": "measured", "chip": None}
    return kernel(duration_us, ratios, start_us=start_us, **fields, double_buffering=None)


STEP = Trace(
    (
        slow("Cast", 0, 100),
        slow("my_kernel", 100, 400),
        slow("MatMulV3", 500, 2000),
        launch("hcom_allReduce__1_0_1", 2000, 5500),
        slow("RmsNorm", 9500, 500),
    )
)


def test_the_costliest_come_first_and_only_the_users_get_advice_on_their_code():
    text = report.text(STEP)
    assert sections(text)[2:] == ["MatMulV3", "RmsNorm", "my_kernel"]
    theirs, ours = words(text).split("my_kernel ─")
    assert "sub-blocks" in ours and "sub-blocks" not in theirs
    assert theirs.count("Expected gain") == 1  # That of `gaps`.
    assert re.search(r"hcom_allReduce_ 1 5500 µs .* HCCL .* CANN .* my_kernel 1 .* yours", theirs)


def test_communication_is_counted_and_gains_are_for_the_whole_span():
    text = words(report.text(STEP))
    assert "Computing 3000 µs 30% Communication that no computing hides 5000 µs 50%" in text
    assert "Idle 2000 µs 20% First start to last end 10.0 ms 100%" in text
    assert {f.rule: f for f in findings(STEP)}["gaps"].expected_gain == 1.25
    assert "for this kernel, and 1.02× (estimated) for the run" in text


def test_a_wait_for_communication_is_no_gap_and_a_pause_dilutes_every_gain():
    assert rules(Trace((*FAULTY["gaps"], launch("hcom_send__1", 20, 100)))) == []
    for rule in ("gaps", "format-casts"):
        (found,) = findings(Trace((*FAULTY[rule], launch("scores", 50_000, 60))))
        assert (found.rule, found.severity, found.expected_gain) == (rule, "hint", 1.0)


def test_an_operator_that_waits_for_other_devices_is_not_called_slow():
    name = "MoeDistributeDispatchV2"
    totals = replace(slow(name, None, 90_000.0), tensors=request(8).tensors)
    trace = Trace((totals, *[replace(totals, duration_us=40.0, pipes={})] * 3))
    assert rules(trace) == [] and "includes waiting for them" in words(report.text(trace))


def test_the_user_can_claim_an_operator(tmp_path, capsys):
    storage.save(STEP, tmp_path / "step.json")
    assert cli.main(["report", str(tmp_path), "--own", "Rms*", "--kernel", "RmsNorm"]) == 0
    assert "sub-blocks" in capsys.readouterr().out
    assert cli.main(["report", str(tmp_path), "--own", "Absent"]) == 2
    both = [str(tmp_path), "--against", str(tmp_path), "--kernel", "RmsNorm", "--own", "RmsNorm"]
    assert cli.main(["report", *both]) == 0 and "torch_npu" not in capsys.readouterr().out


def test_a_row_of_totals_shows_one_launch():
    text = words(report.text(launch("matmul", None, 51.0, launches=25)))
    assert "Duration 2.04 µs (measured) Mean of 25 launches, 51.0 µs (measured) in all" in text


def test_many_variants_get_one_section_unless_one_has_a_finding_of_its_own():
    text = report.text(FAULTY["recompile"])
    assert sections(text).count("stream_kernel") == 1 and "LENGTH=157, x 157" in words(text)
    other = replace(request(999), block_dim=4, duration_us=99.0, bytes_read=0, bytes_written=0)
    assert report.text(Trace((*FAULTY["recompile"], other))).count("Basics") == 2
    assert report.text(Trace(FAULTY["recompile"].profiles[:3])).count("Basics") == 3


def test_recompilation_names_the_constexpr_and_its_line():
    (found,) = findings(FAULTY["recompile"])
    assert (found.severity, found.line) == ("warning", 2)
    assert "`LENGTH`" in found.message and "6 values" in found.message
    assert "Take `tl.constexpr` off" in found.fix


LENGTHS = (101, 157, 213, 290, 333, 418)


@pytest.mark.parametrize(
    ("launches", "advice"),
    [
        ([request(n, ub_bytes=96 * 1024 + n) for n in LENGTHS], "next_power_of_2"),
        ([request(4096, value=step) for step in range(100, 108)], "ordinary argument"),
        ([request(n) for n in LENGTHS[:4]] * 9, None),
        ([request(2**n) for n in range(5, 15)], None),
        ([request(n, value=1024) for n in LENGTHS], None),
        ([request(4096, value=mode) for mode in range(7)], None),
        ([request(4096, value=f"mode{n}") for n in range(9)], None),
        ([request(4096, value=n, ub_bytes=96 * 1024 + n) for n in range(96, 960, 96)], None),
        ([request(4096, value=n, grid=(n,)) for n in range(30, 41)], None),
        ([request(n, value=n // 3, ub_bytes=96 * 1024 + n) for n in LENGTHS], None),
    ],
    ids=[
        *("a tile as long as the data", "a step counter", "a few variants", "powers of two"),
        *("an ordinary argument", "modes", "named modes", "a sweep of tiles", "a sweep of grids"),
        "an autotuner's tile for each shape",
    ],
)
def test_only_a_constexpr_that_carries_data_is_blamed(launches, advice):
    fixes = [f.fix for f in findings(Trace(tuple(launches))) if f.rule == "recompile"]
    assert [advice in fix for fix in fixes] == ([True] if advice else [])


def test_a_real_training_step(shared):
    text = report.text(msprof.read(shared / "msprof/more/torch-llm-step"))
    assert sections(text)[2:] == ["FlashAttentionScoreGrad", "MatMulV3", "FlashAttentionScore"]
    # The profiler's own step_trace_time.csv has these three times.
    assert re.search("Computing 231 ms.* 420 ms.* Idle 159 ms", words(text))
    assert re.findall(r"speed-up of ([\d.]+)", text) == ["1.24"] and "sub-blocks" not in text


@pytest.mark.parametrize(
    ("name", "expected"),
    [("op-950", "Chip Ascend950PR_9599"), ("stat-triton-renamed", "Duration 2.04 µs")],
)
def test_other_real_sets(shared, name, expected):
    assert expected in words(report.text(msprof.read(shared / "msprof/more" / name)))


def test_a_real_container_is_refused(shared, capsys):
    assert cli.main(["report", str(shared / "msprof/more/rep-container/out.rep")]) == 2
    assert "container" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("environment", "encoding"),
    [
        ({"PYTHONIOENCODING": "gbk"}, "gbk"),
        ({"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}, "ascii"),
    ],
)
def test_a_report_survives_the_terminals_encoding(tmp_path, environment, encoding):
    storage.save(Trace((*STEP, slow("加法", 10_000, 900))), tmp_path / "结果.json")
    command = [sys.executable, "-m", "npulab", "report", tmp_path, "--lang", "zh"]
    out = subprocess.check_output(command, env=os.environ | environment).decode(encoding)
    assert "10.9 ms" in out and "900 us" in out and ("加法" in out) == (encoding == "gbk")


def test_several_devices_are_added_up_and_a_benchmark_gets_no_gain_for_its_span():
    ranks = [replace(p, origins={"start_us": Origin(rank, "ts")}) for rank in "ab" for p in STEP]
    text = words(report.text(Trace(tuple(ranks))))
    assert "2 runs or devices, added up" in text and "last end 20.0 ms" in text
    assert "for the run" not in words(report.text(Trace((*STEP, slow("Cast", 2e6, 100)))))
