"""Taking an upgrade, on workspaces and marks that release 0.1.0 made (`released/make_camp.py`)."""

import csv
import dataclasses
import json
import shutil
import tarfile
from pathlib import Path

import nbformat
import pytest

from labs.learner import edit, run, statuses
from npulab.course.labs import catalogue, stamps, work

LAB = "labs/02_first_kernels"
SCALE = f"{LAB}/scale.ipynb"


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory, root):
    folder = tmp_path_factory.mktemp("camp")
    with tarfile.open(root / "tests/released/camp-0.1.0.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def camp(unpacked, tmp_path, monkeypatch, course_files):
    """Its `row_max` fills with -100, which passed then. Here that check is surely stricter."""
    exercise = catalogue.find("row_max")
    low = {"rows": 3, "cols": 1000, "mean": -1000.0}
    stricter = dataclasses.replace(exercise.spec, cases=[low], revision=exercise.revision + 1)
    for name in ("declared", "_outline"):
        monkeypatch.setitem(vars(exercise), name, stricter)
    shutil.copytree(unpacked, tmp_path / "camp")
    monkeypatch.chdir(tmp_path / "camp/en")
    return tmp_path / "camp"


def begun(capsys):
    return {name: now for name, now in statuses(capsys).items() if now != "not-started"}


def gradebook(folder):
    with (folder / "grades/gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["learner"]: row for row in csv.DictReader(file)}


KEPT = dict.fromkeys(["scale", "add_tail", "crop"], "good")
# Its pass was of an answer that was never saved.
KEPT |= {"row_max": "fail", "long_row_sum": "unchecked"}


def test_passes_are_kept_and_a_stricter_check_is_explained(camp, capsys):
    assert "passed before the upgrade" in run(capsys, "pack")[1]
    assert begun(capsys) == KEPT
    text = run(capsys, "check")[1]
    assert "FAIL  (your grade before this check became stricter: good)" in text
    assert "again" not in text
    assert "has become stricter" in run(capsys, "check", "row_max")[1]
    assert json.loads(Path(".npulab/progress.json").read_text())["exercises"]["add_tail"]["hints"]


def test_one_step_takes_the_upgrade_and_keeps_every_answer(camp, capsys):
    edit(SCALE, None, "my_experiment = 1")
    before = Path(SCALE).read_bytes()
    assert "--take-updates" in run(capsys, "init", ".")[1]
    assert Path(SCALE).read_bytes() == before
    assert "2_first_kernels-mine.ipynb" in run(capsys, "init", ".", "--take-updates")[1]
    assert Path(".npulab/replaced", SCALE).read_bytes() == before
    assert "my_note" in Path("chapters/02_first_kernels-mine.ipynb").read_text()
    assert not Path("updates").exists()
    merged = nbformat.read(SCALE, 4)
    nbformat.validate(merged)
    sources = [cell.source for cell in merged.cells]
    assert catalogue.find("scale").prose.task[:40] in sources[0]
    assert sources[-1] == "my_experiment = 1" and len(set(sources)) == len(sources)
    assert begun(capsys) == KEPT
    assert "has become stricter" in run(capsys, "check", "row_max")[1]
    assert "0 updated" in run(capsys, "init", ".", "--take-updates")[1]


def test_every_old_starter_is_known_and_every_answer_survives_a_merge(camp, capsys):
    saved = work.in_folder(camp / "zh")
    assert ([f.exercise.name for f in saved if f.attempts], saved.lang) == (["scale"], "zh")
    released = [f.exercise for f in saved if stamps.as_released(f.exercise)]
    assert len(released) == 30
    for exercise in released:
        path, name = camp / "zh" / exercise.notebook, exercise.spec.function
        path.write_text(path.read_text().replace(f"def {name}(", f"def {name}(mine, "))
    digests = [[one.digest for one in f.attempts] for f in work.in_folder(camp / "zh")]
    text = run(capsys, "init", camp / "zh", "--take-updates", "--lang", "en")[1]
    assert text.count("updated around your cells") == 30
    assert [[one.digest for one in f.attempts] for f in work.in_folder(camp / "zh")] == digests
    assert "你的解答" not in "".join((camp / "zh" / e.notebook).read_text() for e in released)


def test_notebooks_that_were_only_opened_or_run_follow_the_language(camp, capsys):
    run(capsys, "init", ".", "--lang", "zh")
    for name in ("labs/04_sigmoid/gelu", "labs/04_sigmoid/swiglu", "chapters/04_sigmoid"):
        assert "核函数" in Path(f"{name}.ipynb").read_text()
        nbformat.write(nbformat.read(f"{name}.ipynb", 4), f"{name}.ipynb")
    assert "an output" in Path(".npulab/replaced/labs/04_sigmoid/swiglu.ipynb").read_text()
    run(capsys, "init", ".", "--lang", "en")
    assert "核函数" not in Path("labs/04_sigmoid/gelu.ipynb").read_text()


def test_an_answer_in_an_update_stays_and_counts(camp, capsys):
    edit(gelu := "labs/04_sigmoid/gelu.ipynb", None, "# a note")
    run(capsys, "init", ".")
    edit(f"updates/{gelu}", catalogue.find("gelu").solution)
    run(capsys, "init", ".", "--take-updates")
    attempts = work.in_folder(camp / "en")[catalogue.find("gelu")].attempts
    assert [one.path for one in attempts] == [f"updates/{gelu}"]


def test_old_marks_outlast_a_partial_run_and_old_submissions_keep_their_passes(camp, capsys):
    folder = camp / "class"
    then, book = gradebook(folder), folder / "grades/gradebook.csv"
    text = book.read_text("utf-8-sig")
    book.write_text(text.replace('"good"', '"A+"'))
    assert "has been edited" in run(capsys, "grade", folder, "--lab", "gelu")[1]
    book.write_bytes(text.replace(",", ";").replace('"', "").encode("gbk"))
    assert run(capsys, "grade", folder, "--lab", "gelu")[0] == 0
    assert {k: {c: row[c] for c in then[k]} for k, row in gradebook(folder).items()} == then
    assert "估算" in (folder / "grades/feedback/学员甲.zip.txt").read_text()
    assert run(capsys, "grade", folder)[0] == 0
    row = gradebook(folder)["english"]
    assert [row[name] for name in KEPT] == ["good", "good", "good", "fail", "not-started"]
    assert row["notes"] == "row_max: The grade before this check became stricter was: good."
    assert "has become stricter" in (folder / "grades/feedback/english.zip.txt").read_text()
    assert gradebook(folder)["学员甲"]["passed"] == "1"
