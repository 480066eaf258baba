import json
import re
from pathlib import Path

import pytest

import npulab
from npulab import cli, faults, language

OVERFLOW = """\
Traceback (most recent call last):
  File "/home/li/sigmoid.py", line 31, in <module>
    kernel[grid](x, out, n, BLOCK=25000)
  File "/opt/conda/lib/python3.11/site-packages/triton/runtime/jit.py", line 635, in run
    kernel = self.compile(
triton.compiler.errors.MLIRCompilationError:
loc("/tmp/k/kernel.ttadapter.mlir":2:3): error: Failed to run BiShengHIR pipeline
\x1b[31mloc("/tmp/k/kernel.ttadapter.mlir":3:3): error: ub overflow, requires 3072000 bits \
while 1572864 bits available!\x1b[0m
"""
CHAINED = """\
triton.compiler.errors.UnsupportedLanguageConstruct: at 3:7:
def mark(out_ptr, last):
    p = tl.program_id(0)
    if p == 0 or p == 1 or p == last:
       ^
chained boolean operators (A or B or C) are not supported; use parentheses to split the chain.
"""


def explain(capsys, tmp_path, data, *flags):
    (tmp_path / "error.log").write_bytes(data)
    return cli.main(["explain", str(tmp_path / "error.log"), *flags]), capsys.readouterr()


@pytest.mark.parametrize("fault", [f for f in faults.all_faults() if f.example], ids=lambda f: f.id)
def test_each_example_is_recognised_as_its_own_fault(fault):
    assert [found.id for found in faults.recognise(f"noise\n{fault.example}\nnoise")] == [fault.id]


def test_every_fault_that_the_code_names_is_in_the_index_in_both_languages():
    paths = Path(npulab.__file__).parent.rglob("*.py")
    # The lab checker has verdicts of its own, which are no errors to look up.
    code = "".join(path.read_text() for path in paths if path.parent.name != "labs")
    with language.speaking("zh"):
        index = {fault.id for fault in faults.all_faults() if re.search("[一-鿿]", fault.cause)}
    assert set(re.findall(r'\b(?:fault=|by_id\()"([\w-]+)"', code)) - index == set()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_an_overflow_is_explained_at_the_learners_line(capsys, tmp_path, encoding):
    data = f"运行失败\n{OVERFLOW}".replace("\n", "\r\n").encode(encoding)
    status, printed = explain(capsys, tmp_path, data, "--json")
    (fault,) = json.loads(printed.out)["faults"]
    assert (status, fault["fault"], fault["line"]) == (0, "ub-block", 31)
    assert "375 KiB of UB" in fault["message"] and "51%" in fault["message"]


def test_the_kernels_line_is_quoted_from_a_front_end_error(capsys, tmp_path):
    _, printed = explain(capsys, tmp_path, CHAINED.encode())
    assert "In the kernel: if p == 0 or p == 1 or p == last:" in printed.out


def test_the_cause_at_the_end_of_a_huge_log_is_found(capsys, tmp_path):
    _, printed = explain(capsys, tmp_path, b"step ok\n" * 700_000 + OVERFLOW.encode())
    assert "[ub-block]" in printed.out


def test_an_unknown_log_is_not_guessed_at(capsys, tmp_path):
    status, printed = explain(capsys, tmp_path, b"ZeroDivisionError: division by zero\n")
    assert status == 2 and "No known fault" in printed.err and not printed.out
