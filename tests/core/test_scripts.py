"""`npulab profile` and `npulab run`. The scripts in cases/ show faults that users have reported."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from npulab import cli

CASES = Path(__file__).parent / "cases"
GOOD = CASES / "bf16-multiply.py"


def npulab(capfd, *arguments):
    status = cli.main([str(argument) for argument in arguments])
    return status, *capfd.readouterr()


def marked_line(script):
    return next(n for n, text in enumerate(script.read_text().splitlines(), 1) if "# FAULT" in text)


def test_json_is_alone_on_stdout_for_an_unmodified_script(tmp_path):
    script = tmp_path / "我的 script.py"
    script.write_text(GOOD.read_text() + "import os, sys; os.system('echo child'); print(sys.argv)")
    command = [sys.executable, "-m", "npulab", "profile", script, "--json", "--", "--size", "3"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    document = json.loads(done.stdout)
    (profile,) = document["profiles"]
    assert document["format"] == 1
    assert (profile["kernel"], profile["provenance"]) == ("weigh", "estimated")
    assert (profile["chip"], profile["block_dim"], profile["findings"]) == ("Ascend910B3", 1, [])
    assert {"vector", "scalar", "mte2", "mte3"} <= profile["pipes"].keys()
    assert all(words in done.stderr for words in ("got 4.5", "child", "'--size', '3'"))


@pytest.mark.parametrize(
    ("case", "words"),
    [
        ("align-tail", "Rows of 6 bytes occupy 32"),
        ("branch-return", "one `return`"),
        ("chained-or", "parentheses"),
        ("cumsum-bool", ".to(tl.int32)"),
        ("dtype-fp64", "no float64"),
        ("grid-limit", "260 × 256 = 66560"),
        ("grid-zero", "no programs"),
        ("ub-block", "TILE=24576"),
    ],
)
def test_a_refused_script_gets_cause_line_and_fix(capfd, case, words):
    script = CASES / f"{case}.py"
    status, out, _ = npulab(capfd, "profile", script, "--json")
    error = json.loads(out)["error"]
    assert (status, error["fault"], error["file"]) == (1, case, str(script))
    assert words in error["message"] + error["fix"]
    # An overflow points at the largest buffer, which the marked line only sizes.
    assert error["line"] == marked_line(script) or case in ("align-tail", "ub-block")
    status, _, err = npulab(capfd, "run", script)
    assert status == 1 and words in err and "Traceback" not in err


@pytest.mark.parametrize(
    ("case", "rule"),
    [
        ("mask-lower-bound", "compiled-overrun"),
        ("mask-no-other", "mask-no-other"),
        ("offset-int32", "offset-int32"),
        ("scalar-int64", "scalar-fallback"),
        ("ub-retry", "double-buffering-lost"),
    ],
)
def test_a_script_that_runs_but_is_wrong_gets_a_finding(capfd, case, rule):
    script = CASES / f"{case}.py"
    status, out, _ = npulab(capfd, "profile", script, "--json")
    lines = {f["rule"]: f["line"] for f in json.loads(out)["profiles"][0]["findings"]}
    assert status == 0 and rule in lines
    assert lines[rule] == marked_line(script) or case == "ub-retry"
    status, _, err = npulab(capfd, "run", script)
    assert status == 0 and f"[{rule}]" in err


@pytest.mark.parametrize(
    ("text", "status", "words"),
    [
        ("x = 1\nraise ValueError('bad size')\n", 1, "s.py:2: The script raised ValueError: bad"),
        ("x = 1\ndef f(:\n", 1, "s.py:2: The script raised SyntaxError"),
        ("import sys\nsys.exit(3)\n", 1, "s.py:2: The script exited with 3"),
        ("import no_such_package\n", 2, "s.py:1: The script raised ModuleNotFoundError"),
        ("import triton\n@triton.jit\ndef k(p):\n    pass\n", 2, "s.py:3: The script ran to its"),
    ],
)
def test_a_script_that_fails_gets_a_short_message(capfd, tmp_path, text, status, words):
    (tmp_path / "s.py").write_text(text)
    got, _, err = npulab(capfd, "profile", tmp_path / "s.py")
    assert got == status and words in err and "Traceback" not in err


def test_launches_before_a_failure_are_kept(capfd, tmp_path):
    (tmp_path / "s.py").write_text(GOOD.read_text() + "assert False\n")
    status, out, _ = npulab(capfd, "profile", tmp_path / "s.py", "--json")
    assert (status, len(json.loads(out)["profiles"])) == (1, 1)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((GOOD, "--kernel", "wiegh"), "weigh (bf16-multiply.py:"),
        ((GOOD, "--chip", "Ascend310P3"), "Ascend910B3"),
        ((GOOD, "--whole"), "needs a board"),
        ((GOOD, "--target", "cuda"), "GPU"),
        (("missing.py",), "no file missing.py"),
    ],
)
def test_bad_input_exits_with_2(capfd, arguments, words):
    status, _, err = npulab(capfd, "profile", *arguments)
    assert status == 2 and words in err


KERNEL = """import torch, torch_npu, triton, triton.language.extra.libdevice as gpu
import triton.language as tl

@triton.jit
def fill(x_ptr, n, TILE: tl.constexpr):
    for start in range(0, n, TILE):
        tl.store(x_ptr + start + tl.arange(0, TILE), 1.0)

x = torch.zeros(64, device="npu")
def go(n=64):
    fill[(1,)](x, n, 32)
"""


def profiled(capfd, tmp_path, text):
    script = tmp_path / f"{tmp_path.name}.py"
    script.write_text(text)
    status, out, _ = npulab(capfd, "profile", script, "--json")
    return status, json.loads(out)


@pytest.mark.parametrize(
    "text",
    [
        "import os; os.environ['TRITON_INTERPRET'] = '1'\n" + KERNEL + "go()",
        KERNEL + "def test_fill():\n    go()\n    assert x.all()",
        KERNEL + "go()\ndef test_never_called():\n    assert False",
        KERNEL + "kept = fill.warmup(torch.float32, 64, TILE=32, grid=(1,))\n"
        "kept._init_handles()\nkept[(1, 1, 1)](x, 64)\nassert x.all()",
    ],
    ids=["interpret", "pytest", "unused test", "warmup"],
)
def test_a_launch_is_seen_however_the_script_makes_it(capfd, tmp_path, text):
    status, document = profiled(capfd, tmp_path, text)
    assert (status, [p["kernel"] for p in document["profiles"]]) == (0, ["fill"])


def test_a_fault_in_a_test_function_is_the_scripts(capfd, tmp_path):
    status, document = profiled(capfd, tmp_path, KERNEL + "def test_fill():\n    go(96)")
    assert (status, document["error"]["fault"], document["error"]["line"]) == (
        1,
        "out-of-bounds",
        7,
    )


@pytest.mark.parametrize(
    "timing",
    [
        "triton.testing.do_bench(go)",
        "from torch_npu.profiler import profile, schedule\n"
        "with profile(schedule=schedule(wait=0, active=1)) as p:\n    go()\n    p.step()",
    ],
    ids=["do_bench", "profiler"],
)
def test_a_timed_launch_is_profiled_once(capfd, tmp_path, timing):
    status, document = profiled(capfd, tmp_path, KERNEL + timing)
    assert (status, "error" in document, len(document["profiles"])) == (0, False, 1)


def test_missing_arguments_point_to_the_double_dash(capfd, tmp_path):
    text = "import argparse\np = argparse.ArgumentParser()\np.add_argument('n')\np.parse_args()"
    status, document = profiled(capfd, tmp_path, text)
    assert status == 2 and "`--`" in document["error"]["fix"]


@pytest.mark.parametrize(
    ("body", "fault", "words"),
    [
        ("if n > 2:\n        p = x_ptr + i\n    else:\n        p = y_ptr + i\n    tl.store(p, 1.0)",
         "branch-return", "tl.where"),
        ("tl.atomic_add(x_ptr + tl.load(y_ptr + i).to(tl.int32), 1.0)", None, "Combine the lanes"),
        ("tl.store(x_ptr + i, i.cumsum(0))", "tile-method", "tl.sum(x"),
        ("tl.store(x_ptr + i, tl.sum(i, dtype=tl.int32))", "newer-triton", "Leave"),
        ("tl.store(x_ptr + i, gpu.tanh(i * 1.0))", "none-value", "extra.ascend"),
        ("tl.store(x_ptr + i, tl.load(y_ptr + (i - 8), i - 8 >= 0))", "mask-lower-bound", "inside"),
        ("tl.store(x_ptr + i, tl.rand(n, i))", None, "with torch"),
    ],
    ids=["pointer", "atomic", "method", "keyword", "libdevice", "negative", "random"],
)  # fmt: skip
def test_the_fix_fits_the_line(capfd, tmp_path, body, fault, words):
    head = "@triton.jit\ndef k(x_ptr, y_ptr, n):\n    i = tl.arange(0, 512)\n"
    launch = "k[(1,)](*torch.zeros(2, 512, device='npu'), 3)"
    _, document = profiled(capfd, tmp_path, f"{KERNEL}{head}    {body}\n{launch}")
    said = [document["error"]] if fault else document["profiles"][0]["findings"]
    assert (fault, 15) in [(s.get("fault"), s["line"]) for s in said if words in s["fix"]]
