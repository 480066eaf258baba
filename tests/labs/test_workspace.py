"""`npulab init`, `check` and `pack`, and the calls in a notebook, as a learner uses them."""

import json
import runpy
import time
import zipfile

import nbformat
import pytest

import npulab
from labs import learner
from labs.learner import run, statuses
from npulab.course import workspace as workspaces
from npulab.course.labs import catalogue

SCALE = "labs/02_first_kernels/scale.ipynb"
CROP = "labs/02_first_kernels/crop.ipynb"


def test_a_workspace_holds_valid_notebooks_and_no_solution(workspace):
    for exercise in catalogue.exercises():
        notebook = nbformat.read(workspace / exercise.notebook, 4)
        nbformat.validate(notebook)
        text = "\n".join(cell.source for cell in notebook.cells)
        assert "# SOLUTION" not in text
        assert exercise.prose.hints[2] not in text
    assert "x * factor)" not in (workspace / SCALE).read_text()
    assert not list(workspace.rglob("*solution*"))


def test_commands_find_the_workspace_from_where_course_lab_was_run(workspace, monkeypatch, capsys):
    learner.save(workspace, "scale")
    monkeypatch.chdir(workspace.parent)
    assert run(capsys, "check")[0] == 2
    moved = workspace.rename(workspace.with_name("workspace"))
    assert statuses(capsys)["crop"] != statuses(capsys)["scale"]
    assert run(capsys, "pack", "--name", "me")[0] == 0
    assert (moved / "me.zip").is_file()


def test_init_again_keeps_edits_and_restores_what_was_deleted(workspace, capsys):
    mine = learner.save(workspace, "scale").read_text()
    fresh = (workspace / CROP).read_text()
    (workspace / CROP).unlink()
    assert "1 files added, 0 updated, 1 kept" in run(capsys, "init", ".")[1]
    assert ((workspace / SCALE).read_text(), (workspace / CROP).read_text()) == (mine, fresh)
    assert not (workspace / "updates").exists()


def test_an_upgrade_updates_untouched_files_and_sets_the_rest_aside(workspace, monkeypatch):
    (workspace / SCALE).write_text("mine")
    for version in ("second", "third"):
        monkeypatch.setattr(workspaces, "_files", lambda v=version: {SCALE: v, CROP: v})
        changes = workspaces.write(workspace)
        assert (changes.updated, changes.superseded) == ([CROP], [SCALE])
        assert (workspace / CROP).read_text() == version
    assert (workspace / SCALE).read_text() == "mine"
    assert {f.read_text() for f in workspace.glob("updates/*/*/*")} == {"second", "third"}


def test_init_keeps_edits_when_its_own_record_is_lost(workspace, capsys):
    (workspace / SCALE).write_text("mine")
    (workspace / ".npulab/workspace.json").unlink()
    for _ in range(2):
        assert run(capsys, "init", ".")[0] == 0
    assert (workspace / SCALE).read_text() == "mine"


def test_a_chinese_workspace_stays_chinese(tmp_path, monkeypatch, capsys):
    assert run(capsys, "init", str(tmp_path), "--lang", "zh")[0] == 0
    assert "缩放向量" in (tmp_path / SCALE).read_text()
    monkeypatch.setenv("NPULAB_LANG", "en")
    monkeypatch.chdir(tmp_path / "labs")
    assert "未开始" in run(capsys, "check")[1]


def test_progress_follows_the_saved_file(workspace, capsys):
    assert set(statuses(capsys).values()) == {"not-started"}
    assert f"Next: open {SCALE}" in run(capsys, "check")[1]
    status, text = run(capsys, "check", "scale")
    assert status == 1
    assert str(workspace / SCALE) in text
    assert "out[0]: never written" in text
    learner.save(workspace, "scale")
    assert statuses(capsys)["scale"] == "unchecked"
    status, document = run(capsys, "check", "scale", "--json")
    assert (status, document["format"], document["passed"]) == (0, 1, True)
    assert document["exercises"][0]["timing"]["provenance"] == "estimated"
    assert statuses(capsys)["scale"] == "good"
    assert run(capsys, "check", "--json")[1]["next"] == "add_tail"


def test_a_lab_is_checked_whole_though_one_notebook_is_damaged(workspace, capsys):
    learner.save(workspace, "scale")
    (workspace / CROP).write_text('{"cells": [')
    status, document = run(capsys, "check", "2", "--json")
    assert status == 1
    assert [row["passed"] for row in document["exercises"]] == [True, False, False, False, False]
    assert run(capsys, "check", "crop")[0] == 2


def test_scratch_cells_are_not_run_and_helper_cells_are(workspace, capsys):
    solution = catalogue.find("scale").solution.replace(
        "torch.empty_like(x)", "MAKE[0](x, device=DEVICE)"
    )
    scratch = ["x = 1 / 0", "%timeit scale(x)\nscale(x, 2)", "def unfinished(", "!ls"]
    helpers = "%matplotlib inline\nDEVICE = npulab.setup('cuda')\nMAKE = []\n"
    helpers += "print('noise')\nMAKE.append(torch.empty_like)"
    learner.save(workspace, "scale", solution, *scratch, helpers)
    assert run(capsys, "check", "scale", "--json")[1]["passed"]


def test_a_mistake_is_placed_in_its_cell(workspace, capsys):
    learner.save(workspace, "scale", "import torch\ndef scale(x, factor)\n    pass")
    assert "scale.ipynb[3]:2: SyntaxError" in run(capsys, "check", "scale")[1]
    learner.save(workspace, "add_tail", catalogue.find("add_tail").starter)
    assert "add_tail.ipynb[3]:9" in run(capsys, "check", "add_tail")[1]


def test_a_live_check_reads_the_callers_definitions(workspace, capsys):
    script = workspace / "live.py"
    script.write_text(catalogue.find("scale").solution + "import npulab\nr = npulab.check('scale')")
    result = runpy.run_path(str(script))["r"]
    assert result.passed
    assert "live definitions" in result._repr_html_()
    assert statuses(capsys)["scale"] == "good"
    assert npulab.check("scale").verdicts["compile"].reasons == ("undefined",)


def test_hints_come_one_at_a_time(workspace):
    hints = catalogue.find("crop").prose.hints
    assert [npulab.hint("crop").shown for _ in range(4)] == [hints[:1], hints[:2], hints, hints]


@pytest.mark.parametrize(
    ("content", "message"), [('{"format": 2}', "newer npulab"), ('{"form', "is damaged")]
)
def test_progress_that_cannot_be_read_is_left_alone(workspace, capsys, content, message):
    path = workspace / ".npulab/progress.json"
    path.write_text(content)
    for arguments in (["check"], ["check", "scale"]):
        status, text = run(capsys, *arguments)
        assert (status, message in text) == (2, True)
    assert path.read_text() == content


def test_wrong_names_and_places_say_what_to_do(workspace, capsys, monkeypatch):
    assert "Try one of: row_max" in run(capsys, "check", "rowmax")[1]
    monkeypatch.chdir(workspace.parent)
    status, text = run(capsys, "check")
    assert (status, "npulab init" in text) == (2, True)


def test_pack_leaves_out_outputs_and_never_writes_over_a_notebook(workspace, capsys):
    notebook = nbformat.read(workspace / SCALE, 4)
    notebook.cells[1].outputs = [nbformat.v4.new_output("stream", text="bulky")]
    nbformat.write(notebook, workspace / SCALE)
    assert run(capsys, "pack", "--name", "学员 甲")[0] == 0
    with zipfile.ZipFile(workspace / "学员_甲.zip") as archive:
        manifest = json.loads(archive.read("submission.json"))
        assert b"bulky" not in archive.read(SCALE)
    assert (manifest["format"], manifest["learner"]) == (1, "学员 甲")
    assert run(capsys, "pack", "-o", SCALE)[0] == 2


@pytest.mark.parametrize("seconds", [86_400, 5e9])
def test_pack_works_whatever_the_clock_says(workspace, monkeypatch, capsys, seconds):
    monkeypatch.setattr(time, "time", lambda: seconds)
    assert run(capsys, "pack", "--name", "li")[0] == 0
    assert zipfile.ZipFile("li.zip").testzip() is None


@pytest.mark.parametrize(("login", "warns"), [("ma-user", True), ("liming", False)])
def test_pack_asks_for_a_name_where_many_share_the_login(
    workspace, monkeypatch, capsys, login, warns
):
    monkeypatch.setenv("JUPYTERHUB_USER", login)
    assert ("Pack again with --name" in run(capsys, "pack")[1]) == warns


def test_next_goes_on_from_where_the_learner_is(workspace, capsys):
    following = catalogue.select("13")[0].name
    steps = {"read_matmul": "read_attention", "read_attention": "read_rmsnorm"}
    for name, upcoming in (steps | {"read_rmsnorm": following}).items():
        learner.save(workspace, name)
        assert f"npulab check {upcoming}`" in run(capsys, "check", name)[1]
