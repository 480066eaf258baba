"""`npulab grade` on a class in which much goes wrong."""

import csv
import errno
import json
import pydoc
import re
import zipfile

import psutil
import pytest

from labs import learner
from npulab import cli, faults
from npulab.commands import grade as command
from npulab.course.grading import marks, reasons
from npulab.course.labs import catalogue
from npulab.system import cache

FORMULA = '=SUM(A1:A9) <b class="x">'
TWO_EXERCISES = ["--lab", "scale", "--lab", "add_tail", "--target", "cpu"]


def submit(folder, stem, scale=None, add_tail=None, **manifest):
    with zipfile.ZipFile(folder / f"{stem}.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("submission.json", json.dumps({"format": 1, "learner": stem} | manifest))
        for name, source in {"scale": scale, "add_tail": add_tail}.items():
            archive.writestr(catalogue.find(name).notebook, learner.answered(name, source))
    return folder / f"{stem}.zip"


def launcher(body):
    return f"def scale(x, factor):\n    import os, subprocess, time\n    {body}\n"


def gradebook(folder):
    with (folder / "grades/gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["file"].removesuffix(".zip"): row for row in csv.DictReader(file)}


def feedback(folder, stem):
    return (folder / f"grades/feedback/{stem}.zip.txt").read_text()


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("class")
    unmasked = catalogue.find("add_tail").solution.replace(", mask=mask", "")
    submit(folder, "good", learner="学员甲", lang="zh")
    submit(folder, "formula", launcher("return x * factor"), unmasked, learner=FORMULA)
    submit(folder, "untouched", catalogue.find("scale").starter, unmasked)
    submit(folder, "crash", launcher("os.abort()"))
    submit(folder, "exit", launcher("os._exit(0)"))
    submit(folder, "memory", launcher("held = b'x' * (1200 << 20); time.sleep(100)"))
    submit(folder, "flood", launcher("os.write(1, bytes(1 << 26)); print('x' * (1 << 26))"))
    submit(folder, "newer", format=99)
    whole = submit(folder, "truncated").read_bytes()
    (folder / "truncated.zip").write_bytes(whole[: len(whole) // 2])
    with zipfile.ZipFile(
        folder / "huge.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("labs/02_first_kernels/scale.ipynb", bytes(65 << 20))
    with zipfile.ZipFile(submit(folder, "stray"), "a") as archive:
        archive.writestr(str(folder / "absolute.py"), "")
        archive.writestr(f"labs/{'../' * 20}{folder}/climbed.py", "")
    assert cli.main(["grade", str(folder), *TWO_EXERCISES, "--memory", "1024"]) == 0
    return folder


def test_each_fault_costs_only_its_own_mark(graded):
    marks = {name: (row["scale"], row["add_tail"]) for name, row in gradebook(graded).items()}
    assert marks == {
        "good": ("good", "good"),
        "stray": ("good", "good"),
        "formula": ("fail", "fail"),
        "untouched": ("not-started", "fail"),
        "flood": ("fail", "good"),
        **dict.fromkeys(["crash", "exit", "memory"], ("error", "good")),
        **dict.fromkeys(["newer", "truncated", "huge"], ("error", "error")),
    }
    assert not list(graded.glob("*.py"))


def test_feedback_gives_the_cause_in_the_learners_language(graded):
    assert "1024 MiB" in feedback(graded, "memory")
    assert "newer npulab" in feedback(graded, "newer")
    assert "more than 64 MiB" in feedback(graded, "huge")
    assert "torch's `mul`" in feedback(graded, "formula")
    assert "估算" in feedback(graded, "good")


def test_names_stay_text_in_excel_and_on_the_page(graded):
    assert (graded / "grades/gradebook.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = gradebook(graded)
    assert (rows["good"]["learner"], rows["good"]["provenance"]) == ("学员甲", "estimated")
    assert rows["formula"]["learner"] == f"'{FORMULA}"
    page = (graded / "grades/class.html").read_text()
    assert "<b class" not in page
    assert f"bounds: {faults.by_id('out-of-bounds').title} (2)" in page


def test_a_hang_is_stopped_with_the_processes_that_it_started(tmp_path):
    start = (
        f"open({str(tmp_path / 'pid')!r}, 'w').write(str(subprocess.Popen(['sleep', '100']).pid))"
    )
    submit(tmp_path, "hang", launcher(f"{start}\n    while True: print('flood'); time.sleep(0.01)"))
    assert cli.main(["grade", str(tmp_path), "--lab", "scale", "--timeout", "4"]) == 0
    assert "stopped after 4 s" in feedback(tmp_path, "hang")
    pid = int((tmp_path / "pid").read_text())
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_an_interrupted_run_resumes_and_a_new_submission_is_graded_again(tmp_path, monkeypatch):
    submit(tmp_path, "one")
    submit(tmp_path, "two")
    arguments, totals = ["grade", str(tmp_path), *TWO_EXERCISES, "--jobs", "1"], []

    def interrupt_once(done, total):
        totals.append(total)
        if len(totals) == 3:
            raise KeyboardInterrupt

    monkeypatch.setattr(command, "_show_progress", interrupt_once)
    assert [cli.main(arguments) for _ in range(2)] == [cli.INTERRUPTED, 0]
    submit(tmp_path, "two", launcher("return x"))
    assert cli.main(arguments) == 0
    assert totals == [4, 4, 4, 1, 1]
    assert [row["passed"] for row in gradebook(tmp_path).values()] == ["2", "1"]


def test_packed_and_unpacked_workspaces_are_both_graded(tmp_path, monkeypatch, capsys):
    workspace = tmp_path / "as a folder"
    assert cli.main(["init", str(workspace)]) == 0
    learner.save(workspace, "crop")
    monkeypatch.chdir(workspace)
    assert cli.main(["pack", "--name", "packed", "-o", "../packed.zip"]) == 0
    capsys.readouterr()
    assert cli.main(["grade", "..", "--json", "--target", "cpu"]) == 0
    rows = json.loads(capsys.readouterr().out)["learners"]
    assert [row["learner"] for row in rows] == ["as a folder", "packed"]
    for row in rows:
        assert row["exercises"].pop("crop") == "good"
        assert set(row["exercises"].values()) == {"not-started"}


def test_an_empty_folder_says_what_belongs_in_it(tmp_path, capsys):
    assert cli.main(["grade", str(tmp_path)]) == 2
    assert "npulab pack" in capsys.readouterr().err


def test_each_lab_has_its_own_helper_and_a_crashing_copy_costs_nothing(tmp_path):
    for name in ("scale", "gelu"):
        exercise = catalogue.find(name)
        notebook = tmp_path / "li" / exercise.notebook
        notebook.parent.mkdir(parents=True)
        notebook.write_text(learner.answered(name, f"from kernels import {name}"))
        notebook.with_name("kernels.py").write_text(exercise.solution)
    (tmp_path / "li/Untitled.ipynb").write_text(learner.answered("scale", launcher("os.abort()")))
    assert cli.main(["grade", str(tmp_path), "--target", "cpu"]) == 0
    assert gradebook(tmp_path)["li"]["passed"] == "2"
    assert "Also checked: Untitled.ipynb" in (tmp_path / "grades/feedback/li.txt").read_text()


def answers_questions(path, right=True):
    """Their check needs no compiler."""
    with zipfile.ZipFile(path, "w") as archive:
        for exercise in map(catalogue.find, ("read_matmul", "read_attention")):
            source = exercise.solution + "\nFIX = None" * (not right)
            archive.writestr(exercise.notebook, learner.answered(exercise.name, source))


def test_a_partial_run_loses_no_mark(tmp_path, capsys):
    def graded(*arguments):
        status, text = learner.run(capsys, "grade", tmp_path, "--target", "cpu", *arguments)
        rows = gradebook(tmp_path).items()
        assert status == 0
        return {name: (row["read_matmul"], row["read_attention"]) for name, row in rows}, text

    for name in ("li", "wang", "zhao"):
        answers_questions(tmp_path / f"{name}.zip", right=name != "wang")
    graded()
    answers_questions(tmp_path / "li.zip", right=False)
    (tmp_path / "wang.zip").rename(tmp_path / "wang2.zip")
    (tmp_path / "zhao.zip").unlink()
    submit(tmp_path, "late")
    marks, text = graded("--lab", "read_matmul")
    assert marks == {
        "late": ("not-started", ""),
        "li": ("fail", "pass"),
        "wang2": ("fail", "fail"),
        "zhao": ("pass", "pass"),
    }
    assert "zhao.zip: It is no longer in the folder" in text and "work that has changed" in text
    assert "5 of 5" in feedback(tmp_path, "li")
    assert {path.name.split(".")[0] for path in tmp_path.glob("grades/feedback/*")} == set(marks)


def test_a_mark_of_other_code_is_made_again_under_the_same_release(tmp_path, monkeypatch, capsys):
    answers_questions(tmp_path / "li.zip")
    arguments = ["grade", tmp_path, "--lab", "read_matmul", "--target", "cpu"]
    assert ["Checked" in learner.run(capsys, *arguments)[1] for _ in range(2)] == [True, False]
    monkeypatch.setattr(cache, "code_digest", lambda files: "after a pull")
    monkeypatch.setattr(marks, "_our_code", marks._our_code.__wrapped__)
    assert "Checked" in learner.run(capsys, *arguments)[1]


def test_the_environment_chooses_target_and_chip_as_for_check(tmp_path, monkeypatch, capsys):
    answers_questions(tmp_path / "li.zip")
    for chip in ("Ascend910B3", "Ascend910B4"):
        monkeypatch.setenv("NPULAB_CHIP", chip)
        assert cli.main(["grade", str(tmp_path), "--target", "cpu"]) == 0
        assert chip in feedback(tmp_path, "li")
    monkeypatch.setenv("NPULAB_TARGET", "cuda")
    assert "on the cuda target" in learner.run(capsys, "grade", tmp_path)[1]


@pytest.mark.parametrize(
    "writer",
    ["shutil.copyfileobj", "tempfile.mkdtemp", "npulab.api.published_figures.write_atomically"],
)
def test_a_full_disk_gives_no_mark(tmp_path, monkeypatch, writer):
    real = pydoc.locate(writer)

    def full(*arguments):
        if not writer.startswith("tempfile") or "npulab-answer-" in arguments:
            raise OSError(errno.ENOSPC, "No space left on device")
        return real(*arguments)

    answers_questions(tmp_path / "li.zip")
    arguments = ["grade", str(tmp_path), "--target", "cpu"]
    with monkeypatch.context() as patch:
        patch.setattr(writer, full)
        assert cli.main(arguments) == 2
    assert not (tmp_path / "grades").exists() or gradebook(tmp_path)["li"]["read_matmul"] == ""
    assert cli.main(arguments) == 0
    assert gradebook(tmp_path)["li"]["passed"] == "2"


def test_every_reason_has_words(root):
    rules = (root / "docs/rules.md").read_text().partition("`scalar-fallback` |")[2]
    named = re.findall(r"(?m)^\| `([\w-]+)` ", rules.partition("`impossible-counter`")[0])
    for path in (root / "utils/npulab/course/labs").glob("*.py"):
        calls = r'(?:failure\(.*, |fault=|Proof\(|reasons\.append\(|objections\[)"([\w-]+)"'
        named += re.findall(calls, path.read_text())
    assert len(named) > 40
    assert set(named) - set(reasons.known()) == set()
