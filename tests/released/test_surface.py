"""Programs written against a release keep working. Never edit a release's pinned file."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from npulab import cli
from released.surface import surface

HERE = Path(__file__).parent
CASES = HERE.parent / "core" / "cases"


def is_positional(parameter):
    return not parameter.startswith("*")


@pytest.mark.parametrize("release", sorted(HERE.glob("*.json")), ids=lambda path: path.stem)
def test_every_released_name_argument_and_flag_is_still_there(release):
    today = surface()
    for name, then in json.loads(release.read_text("utf-8")).items():
        assert name in today
        for aspect, items in then.items():
            assert set(items) <= set(today[name][aspect]), f"{name}: {aspect}"
        old, new = then.get("parameters", []), today[name].get("parameters", [])
        in_order = list(filter(is_positional, old))
        assert list(filter(is_positional, new))[: len(in_order)] == in_order, name
        assert all("=" in added for added in set(new) - set(old)), f"{name} needs more"


def test_the_report_is_found_where_its_page_taught_it():
    code = "import npulab.diagnose as d; from npulab.diagnose import report; print(d.report.text)"
    assert "function text" in subprocess.check_output([sys.executable, "-c", code], text=True)


def printed(capfd, *arguments):
    status = cli.main([*map(str, arguments), "--json"])
    document = json.loads(capfd.readouterr().out)
    assert document["format"] == 1
    return status, document


def test_the_keys_and_statuses_of_profile_and_report(capfd, tmp_path):
    status, document = printed(capfd, "profile", CASES / "ub-retry.py")
    assert status == 0
    assert set(document["profiles"][0]) >= {
        *("kernel", "provenance", "chip", "duration_us", "block_dim", "ub_bytes", "pipes"),
        *("findings", "verdict", "target", "tools", "kind", "core_time_us", "clock_mhz", "grid"),
        *("constants", "tensors", "bytes_read", "bytes_written", "transfer_floor_us", "buffers"),
        *("double_buffering", "cores", "timeline", "lines", "source", "transfers", "band_us"),
        "calibrated",
    }
    saved = tmp_path / "saved.json"
    saved.write_text(json.dumps(document))
    status, again = printed(capfd, "report", saved, "--against", saved)
    assert status == 0 and again["profiles"] == again["before"]["profiles"] == document["profiles"]

    status, document = printed(capfd, "profile", CASES / "ub-block.py")
    assert status == 1 and set(document["error"]) >= {"message", "fix", "fault", "file", "line"}
    assert printed(capfd, "profile", tmp_path / "absent.py")[0] == 2


def test_the_keys_and_statuses_of_explain(capfd, tmp_path):
    log = tmp_path / "error.log"
    log.write_text("ub overflow, requires 1600000 bits while 1572864 bits available!\n")
    status, document = printed(capfd, "explain", log)
    keys = {"fault", "message", "fix", "file", "line", "kernel", "kernel_line", "seen"}
    assert status == 0 and set(document["faults"][0]) >= keys
    log.write_text("All is well.\n")
    assert printed(capfd, "explain", log) == (2, {"format": 1, "faults": []})


def test_the_keys_and_statuses_of_check_and_grade(capfd, tmp_path, monkeypatch):
    assert cli.main(["init", str(tmp_path / "mine")]) == 0
    monkeypatch.chdir(tmp_path / "mine")
    assert cli.main(["pack", "-o", str(tmp_path / "class" / "me.zip")]) == 0
    capfd.readouterr()

    status, document = printed(capfd, "check")
    assert status == 0 and "next" in document
    assert set(document["exercises"][0]) >= {"exercise", "lab", "file", "status"}
    status, document = printed(capfd, "check", "scale")
    assert (status, document["passed"]) == (1, False)
    keys = {"exercise", "lab", "file", "target", "chip", "passed", "grade", "verdicts"}
    assert set(document["exercises"][0]) >= keys
    status, document = printed(capfd, "grade", tmp_path / "class", "--lab", "scale")
    assert (status, document["target"]) == (0, "cpu")
    assert set(document["learners"][0]) >= {"learner", "file", "passed", "problem", "exercises"}
