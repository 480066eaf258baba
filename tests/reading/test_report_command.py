import json
import subprocess
import sys

import pytest

from npulab import cli, msprof
from reading.samples import SUMMARY, opprof, write


@pytest.fixture
def report(capsys):
    def run(*arguments):
        status = cli.main(["report", *map(str, arguments)])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def summary(tmp_path):
    return write(tmp_path / "run", {"op_summary.csv": SUMMARY}) / "op_summary.csv"


def test_the_terminal_report_names_the_kernel_and_the_provenance(report, tmp_path):
    status, out, _ = report(opprof(tmp_path))
    assert status == 0
    assert all(word in out for word in ("gelu_kernel", "12.5", "measured"))
    assert "实测" in report(tmp_path, "--lang", "zh")[1]


def test_json_is_alone_on_stdout_and_reads_back(report, tmp_path):
    _, out, err = report(opprof(tmp_path / "a", blocks=8), "--json", "--chip", "910b4")
    document = json.loads(out)
    (profile,) = document["profiles"]
    assert (document["format"], profile["chip"], profile["duration_us"]) == (1, "Ascend910B4", 12.5)
    assert profile["pipes"]["mte2"] == {"time_us": 6.25, "ratio": 0.8}
    assert "2 of the launch's 8 blocks" in err
    assert json.loads(report(write(tmp_path / "b", {"p.json": out}), "--json")[1]) == document


def test_files_are_written_and_can_be_written_again(report, summary, tmp_path):
    page, table, timeline = summary.parent / "r.html", tmp_path / "r.csv", tmp_path / "new/r.json"
    for _ in range(2):
        status, out, _ = report(
            summary.parent, "--html", page, "--csv", table, "--perfetto", timeline
        )
        assert (status, out) == (0, "")
    assert report(summary, "--markdown", tmp_path / "r.md")[0] == 0
    for path in (page, table, timeline, tmp_path / "r.md"):
        assert "attention" in path.read_text(encoding="utf-8")
    assert len(msprof.read(tmp_path)) == 4


def test_before_stands_beside_after(report, tmp_path):
    before, after = opprof(tmp_path / "a", duration=50.0), opprof(tmp_path / "b")
    out = report(after, "--against", before)[1]
    assert any("50.0" in line and "12.5" in line for line in out.splitlines())
    document = json.loads(report(after, "--against", before, "--json")[1])
    assert document["before"]["profiles"][0]["duration_us"] == 50


@pytest.mark.parametrize(
    ("wanted", "kernel"),
    [
        ("attention", "attention"),
        ("MatMul", "aclnnMm_MatMul"),
        ("att", "attention"),
        ("*_kernel", "加法_kernel"),
    ],
)
def test_a_kernel_is_picked_by_name_type_prefix_or_glob(report, summary, wanted, kernel):
    document = json.loads(report(summary, "--json", "--kernel", wanted)[1])
    assert [profile["kernel"] for profile in document["profiles"]] == [kernel]


def test_time_in_other_kernels_is_not_a_gap(report, tmp_path):
    rows = (f"{'ab'[n % 2]},AI_CORE,{100 * n}.5,100\n" for n in range(40))
    write(tmp_path, {"k.csv": "Name,Task Type,Start Time(us),Duration(us)\n" + "".join(rows)})
    document = json.loads(report(tmp_path, "--json", "--kernel", "a")[1])
    assert len(document["profiles"]) == 20
    assert "run_findings" not in document


def test_a_misspelt_kernel_lists_the_names(report, summary):
    status, out, err = report(summary, "--kernel", "atention")
    assert (status, out) == (2, "")
    assert "attention" in err


@pytest.mark.parametrize("flag", ["--html", "--markdown", "--csv", "--perfetto"])
def test_the_input_is_never_overwritten(report, summary, tmp_path, flag):
    (tmp_path / "link.html").symlink_to(summary)
    other = opprof(tmp_path / "other")
    for arguments in (
        (summary, flag, summary),
        (summary.parent, flag, summary),
        (summary.parent, flag, tmp_path / "link.html"),
        (other, "--against", summary, flag, summary),
        (other / "PipeUtilization.csv", flag, other / "OpBasicInfo.csv"),
    ):
        status, _, err = report(*arguments)
        assert status == 2
        assert "part of the input" in err
    assert summary.read_bytes() == SUMMARY.encode()


def test_outputs_that_cannot_be_written_are_refused(report, summary, tmp_path):
    assert "two outputs" in report(summary, "--csv", tmp_path / "x", "--html", tmp_path / "x")[2]
    assert "is a folder" in report(summary, "--html", tmp_path)[2]
    assert "cannot be written" in report(summary, "--html", summary / "x.html")[2]


def test_the_command_imports_nothing_heavy(summary):
    script = (
        "import sys; from npulab import cli; cli.main(['report', sys.argv[1]]);"
        "assert not {'torch', 'triton', 'matplotlib', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, summary], check=True, capture_output=True)
