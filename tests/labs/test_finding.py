"""A learner's answer is found by what it is, and progress follows what is saved."""

import errno
import json
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from labs import learner
from labs.learner import edit, run, statuses
from npulab.course import records
from npulab.course.labs import catalogue, work
from npulab.course.labs.answers import Answer

LAB = "labs/02_first_kernels"
SCALE = f"{LAB}/scale.ipynb"
RIGHT = catalogue.find("scale").solution
WRONG = RIGHT.replace("x * factor", "x + factor")
WITH_TILE = "TILE = 4096\n" + RIGHT.replace("BLOCK_SIZE=4096):", "):\n    BLOCK_SIZE = TILE")


def found(files):
    saved = work.survey({path: text.encode() for path, text in files.items()})
    return {f.exercise.name: [str(one) for one in f.attempts] for f in saved if f.attempts}


@pytest.mark.parametrize(
    "path",
    [
        f"{LAB}/scale_final.ipynb",
        f"{LAB}/scale-Copy1.ipynb",
        f"{LAB}/crop.ipynb",
        f"updates/{SCALE}",
        "我的 答案/第一题.IPYNB",
        "scale (1).ipynb.json",
    ],
)
def test_a_notebook_is_found_under_any_name(path):
    assert found({path: learner.answered("scale")}) == {"scale": [path]}


def test_an_answer_pasted_into_another_exercises_notebook_counts_and_a_helper_does_not():
    pasted, helper = catalogue.find("row_max").solution, "def gelu(x): return x"
    files = {SCALE: learner.answered("scale", None, pasted, helper)}
    assert found(files) == {"scale": [SCALE], "row_max": [SCALE]}


def test_what_is_not_the_learners_answer_is_not_taken(workspace):
    Path(LAB, ".ipynb_checkpoints").mkdir()
    Path(LAB, ".ipynb_checkpoints/scale-checkpoint.ipynb").write_text(learner.answered("scale"))
    Path("library").mkdir()
    Path("library/setup.py").touch()
    Path("library/scale.py").write_text(RIGHT)
    shutil.copy("chapters/02_first_kernels.ipynb", "notes.ipynb")
    edit(SCALE, None, "x = 1", "# an idea")
    assert [one.path for f in work.in_folder(workspace) for one in f.attempts] == []


@pytest.mark.parametrize(
    ("cells", "value"),
    [
        (["N = 1", "def f(): return N", "for N in [2, 3]: f()"], 1),
        (["N = 1", "def f(): return N", "for n in [2, 3]:\n    N = n\n    print(f())"], 1),
        (["N = 1", "for n in [2, 3]: N *= n", "def f(): return N"], 6),
        (["def f(): return N", "N = 1 / 0", "N = 2"], 2),
        (["def f(: pass", "def f(): return 3"], 3),
        (["N = {}", "N['a'] = 4", "def f(): return N['a']", "N['b']['c'] = 1"], 4),
        (["%%time\ndef f(): return 5", "%%bash\nf=1", "f?"], 5),
        (["files = !ls\n! pwd\nt = %timeit -o 1\ndef f(): return 8 % 7 * (1\n != 0)"], 1),
        (["%%writefile mine.py\ndef f(): return 6", "from mine import f"], 6),
    ],
)
def test_experiments_and_earlier_versions_do_not_count(cells, value):
    answer = Answer(Path("a.ipynb"), {f"a[{n}]": text for n, text in enumerate(cells)})
    exercise = type("Exercise", (), {"names": ("f",), "notebook": "labs/x/a.ipynb"})
    answer = work.with_helpers(exercise, answer, "a.ipynb", {}, "")
    with answer.at_home():
        assert answer.load(["f"], "cpu")["f"]() == value


def test_of_two_answers_the_best_is_taken_and_named(workspace, capsys):
    shutil.copy(SCALE, copy := f"{LAB}/scale-Copy1.ipynb")
    edit(SCALE, WRONG)
    edit(copy, RIGHT)
    status, text = run(capsys, "check", "scale")
    assert status == 0
    assert f"Took {copy}, the best of 2 answers. Also checked: {SCALE}." in text
    assert run(capsys, "check", "scale-Copy1.ipynb")[0] == 0
    assert run(capsys, "check", SCALE)[0] == 1
    assert f"good  ({copy})" in run(capsys, "check")[1]
    Path(copy).unlink()
    assert statuses(capsys)["scale"] == "fail"


def test_an_edit_of_a_helper_module_is_an_edit_of_the_answer(workspace, capsys):
    module = Path(LAB, "kernels.py")
    module.write_bytes(f"# 我的核函数\n{RIGHT}".replace("\n", "\r\n").encode("gbk"))
    edit(SCALE, "from kernels import scale")
    assert run(capsys, "check", "scale")[0] == 0
    module.write_text(WRONG)
    assert statuses(capsys)["scale"] == "unchecked"
    assert "out[0]" in run(capsys, "check", "scale")[1]


@pytest.fixture
def shell(workspace, monkeypatch, tmp_path):
    monkeypatch.chdir(LAB)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    ipython = InteractiveShell(config=Config({"HistoryManager": {"enabled": False}}))

    def run_cells(*cells):
        results = [ipython.run_cell(cell, store_history=True) for cell in cells]
        results[-1].raise_error()
        return ipython.user_ns.get("result")

    return run_cells


def test_the_check_cell_agrees_with_the_saved_notebook(shell, capsys):
    sweep = "for TILE in [4096, 3000]:\n    print(scale)"
    result = shell("import npulab", WRONG, WITH_TILE, sweep, "result = npulab.check('scale')")
    assert result.passed
    assert "TILE does not count" in repr(result) and "not saved yet" in result._repr_html_()
    capsys.readouterr()
    assert statuses(capsys)["scale"] == "unchecked"
    starter = Path("scale.ipynb").read_text()
    edit("scale.ipynb", WITH_TILE, sweep)
    assert statuses(capsys)["scale"] == "good"
    assert run(capsys, "check", "scale")[0] == 0
    edit("scale.ipynb", WRONG)
    assert statuses(capsys)["scale"] == "unchecked"
    Path("scale.ipynb").write_text(starter)
    assert statuses(capsys)["scale"] == "unchecked"
    unmasked = catalogue.find("add_tail").starter
    assert "cell:9" in repr(shell(unmasked, "result = npulab.check('add_tail')"))


def test_a_workspace_that_cannot_be_written_still_gives_its_verdict(workspace, capsys, monkeypatch):
    def full(path, content):
        raise OSError(errno.ENOSPC, "No space left on device")

    edit(SCALE, RIGHT)
    monkeypatch.setattr(records, "write_atomically", full)
    status, text = run(capsys, "check", "scale")
    assert (status, "Errno" in text) == (0, False)
    assert "good" in text and "progress was not saved" in text and "No space left" in text


def test_pack_says_what_it_holds_and_a_damaged_file_stops_nothing(workspace, capsys):
    edit(SCALE, RIGHT)
    run(capsys, "check", "scale")
    Path(SCALE).rename("final.ipynb")
    edit(f"{LAB}/row_max.ipynb", "def row_max(x): pass")
    Path(LAB, "crop.ipynb").write_text('{"cells": [')
    Path("report.pdf").touch()
    Path(".npulab/workspace.json").write_text("{")
    status, text = run(capsys, "pack", "--name", "me")
    sections = dict(re.findall(r"(?m)^(\w+).*:\n((?:  .*\n)+)", text))
    assert status == 0 and "Packed 2 exercises" in text and "workspace.json is damaged" in text
    assert sections["Solved"].split() == ["scale", "good", "(final.ipynb)"]
    assert sections["Changed"].split()[0] == "row_max"
    assert "add_tail" in sections["Untouched"] and "crop" not in sections["Untouched"]
    assert "crop.ipynb is not a readable notebook" in sections["Cannot"]
    assert sections["Left"].split("\n")[1:] == ["  report.pdf", ""]
    with zipfile.ZipFile("me.zip") as archive:
        assert "final.ipynb" in archive.namelist()
    assert statuses(capsys)["crop"] == "error"


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_text("{")])
def test_the_language_outlives_the_workspaces_record(workspace, capsys, spoil):
    run(capsys, "init", ".", "--lang", "zh")
    spoil(Path(".npulab/workspace.json"))
    assert "未开始" in run(capsys, "check")[1]
    assert "更新 0 个" in run(capsys, "init", ".")[1]
    assert json.loads(Path(".npulab/workspace.json").read_text())["lang"] == "zh"


def test_a_nickname_is_chosen_remembered_and_withdrawn(workspace, capsys):
    def packed(*arguments):
        assert run(capsys, "pack", "--name", "me", *arguments)[0] == 0
        with zipfile.ZipFile("me.zip") as archive:
            return json.loads(archive.read("submission.json"))["nickname"]

    assert (packed(), packed("--nickname", " 小李 ")) == ("", "小李")
    assert [run(capsys, "pack", "--nickname", bad)[0] for bad in ("a\nb", "x" * 31)] == [2, 2]
    run(capsys, "init", ".")
    assert (packed(), packed("--nickname", ""), packed()) == ("小李", "", "")
