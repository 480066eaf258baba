"""Exercises of questions alone."""

import json

import pandas as pd
import pytest

import npulab
from labs import learner
from npulab import cli
from npulab.course.labs import Number, Questions, catalogue, example, notebook, pages
from npulab.course.labs.check import check, solution_of, starter_of
from npulab.errors import InputError

# Worked out apart from the solutions, and rounded as a learner would.
BY_HAND = {
    "read_rmsnorm": {
        "KERNEL_US": 617,
        "TIMES_IDEAL": 7.5,
        "PIPE": "Scalar",
        "CYCLES_PER_ELEMENT": 1.7,
        "FIX": "blocks",
    },
    "read_matmul": {
        "PIPE": "MTE2",
        "CUBE_PERCENT": 5.2,
        "SLOW_CORES": 12,
        "BALANCE_GAIN": 1.2,
        "FIX": "loads",
    },
    "read_attention": {
        "KERNEL_PERCENT": 96,
        "CUBE_PERCENT": 0.6,
        "BLOCKS_PERCENT": 0.4,
        "CORE": "vector",
        "FIX": "scalar-loop",
    },
}


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """A check writes the profile into the working folder."""
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", [e.name for e in catalogue.exercises() if e.questions])
def test_right_answers_pass_and_the_starter_holds_none(name):
    exercise = catalogue.find(name)
    assert check(exercise, solution_of(exercise)).grade == "pass"
    assert npulab.check(name, BY_HAND[name]).grade == "pass"
    assert check(exercise, starter_of(exercise)).verdicts["answers"].reasons == ("unanswered",)
    scope = starter_of(exercise).load(exercise.questions.names, "cpu")
    assert {scope[asked] for asked in exercise.questions.asked} == {None}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"KERNEL_US": 640}, "wrong-answer"),
        ({"FIX": "scalar-loop"}, "wrong-answer"),
        ({"FIX": "fewer blocks"}, "wrong-form"),
        ({"KERNEL_US": "617 us"}, "wrong-form"),
        ({"KERNEL_US": float("nan")}, "wrong-form"),
        ({"KERNEL_US": pd.Series([617, 617])}, "wrong-form"),
    ],
)
def test_a_wrong_answer_is_named_and_the_right_one_is_not(change, reason):
    verdict = npulab.check("read_rmsnorm", BY_HAND["read_rmsnorm"] | change).verdicts["answers"]
    score, complaint = verdict.message.splitlines()
    assert (verdict.reasons, score) == ((reason,), "4 of 5 are right.")
    assert complaint.startswith(*change) and "617" not in complaint


def test_the_tolerances_are_stated_and_only_the_solutions_page_prints_answers():
    assert "`KERNEL_US`: a number, within 2%" in notebook.brief(catalogue.find("read_rmsnorm"))
    site = pages.site_pages("en", True)
    assert 'FIX = "blocks"' in site["solutions/12_msprof_by_hand.md"]
    assert 'FIX = "' not in site["labs/12_msprof_by_hand.md"]
    with pytest.raises(InputError, match="no kernel"):
        example("read_rmsnorm")


def test_from_a_saved_notebook_to_a_grade(workspace, tmp_path, capsys):
    by_path = catalogue.find("read_matmul").solution.replace(
        'next(folder.rglob("PipeUtilization.csv"))',
        '"published/matmul-kernel/OPPROF_00000000000000_PUBLISHED/PipeUtilization.csv"',
    )
    learner.save(workspace, "read_matmul", by_path)
    learner.save(workspace, "read_rmsnorm", "KERNEL_US = 1 / 0")
    assert cli.main(["check", "12"]) == 1
    assert "ZeroDivisionError" in capsys.readouterr().out
    cli.main(["check", "--json"])
    progress = {
        e["exercise"]: e["status"] for e in json.loads(capsys.readouterr().out)["exercises"]
    }
    assert (progress["read_matmul"], progress["read_rmsnorm"]) == ("pass", "fail")
    (tmp_path / "class").mkdir()
    assert cli.main(["pack", "--name", "me"]) == 0
    (workspace / "me.zip").rename(tmp_path / "class" / "me.zip")
    assert (
        cli.main(["grade", str(tmp_path / "class"), "--lab", "12", "-o", str(tmp_path / "out")])
        == 0
    )
    (marks,) = pd.read_csv(next((tmp_path / "out").glob("*.csv"))).to_dict("records")
    assert [marks[name] for name in BY_HAND] == ["fail", "pass", "not-started"]


@pytest.mark.parametrize(
    ("name", "said", "told"),
    [
        ("CUBE_PERCENT", 0.25, "looks like a fraction"),
        ("KERNEL_US", 0.025, "but for its unit"),
        ("KERNEL_US", 25_000, "but for its unit"),
        ("CUBE_PERCENT", 0.4, "Read its question again"),
    ],
)
def test_an_answer_in_another_unit_is_told_so(name, said, told):
    verdict = Questions({name: Number(within=0.02)}).judge({name: said}, {name: 25})
    assert verdict.reasons == ("wrong-answer",)
    assert told in verdict.message
