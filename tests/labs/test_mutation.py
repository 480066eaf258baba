"""Wrong answers fail: a sample of what `python -m npulab.course.labs.mutation` runs."""

import dataclasses
import random

import pytest

from npulab.course.labs import catalogue
from npulab.course.labs.check import check
from npulab.course.labs.mutation.mistakes import MISTAKES
from npulab.course.labs.mutation.mutants import rearranged
from npulab.course.labs.mutation.survival import Gauntlet, as_answer, excused

KERNELS = [exercise for exercise in catalogue.exercises() if not exercise.questions]
# Any case catches these, and a mutant of them may repeat its work for seconds.
COARSE = {"term"}


@pytest.mark.parametrize("exercise", KERNELS, ids=lambda e: f"{e.lab}/{e.name}")
def test_a_mutant_of_each_kind_fails(exercise):
    gauntlet, right = Gauntlet(exercise, seeds=[100]), excused(exercise)
    mutants, chance = gauntlet.mutants(), random.Random(0)
    assert right <= {mutant.name for mutant in mutants}
    assert "term" in {mutant.kind for mutant in mutants}, "its kernel was not recognised"
    fates = {}
    for kind in MISTAKES:
        wrong = [m for m in mutants if m.kind == kind and m.name not in right]
        for mutant in chance.sample(wrong, bool(wrong) and kind not in COARSE):
            fates[mutant.name] = gauntlet.fate(mutant.source)
    assert "killed" in fates.values()
    assert [name for name, fate in fates.items() if fate == "survived"] == []


def test_weak_cases_are_found_out():
    exercise = dataclasses.replace(catalogue.find("row_max"))
    cases = [{"rows": 2, "cols": 100, "gap": range(2)}]
    vars(exercise)["declared"] = dataclasses.replace(exercise.spec, cases=cases)
    gauntlet = Gauntlet(exercise, seeds=range(8))
    edits = {
        "survived": ('-float("inf")', "-100.0"),
        "lucky": ("row * x_stride", "row * n_cols"),
        "killed": ("cols < n_cols", "cols <= n_cols"),
        "invalid": ("axis=0", "axis=1"),
    }
    assert [gauntlet.fate(exercise.solution.replace(*edit)) for edit in edits.values()] == [*edits]


def test_a_survivor_that_the_compiler_refuses_is_invalid():
    exercise = catalogue.find("long_row_sum")
    source = exercise.solution.replace("], dtype=tl.float32", "], dtype=tl.float16")
    gauntlet = Gauntlet(exercise, seeds=[1])
    assert (gauntlet.fate(source, is_excused=True), gauntlet.fate(source)) == (
        "survived",
        "invalid",
    )


def test_a_maximum_that_skips_one_element_is_told_which():
    exercise = catalogue.find("running_peak")
    source = exercise.solution.replace("offsets < n,", "(offsets < n) & (offsets != 70_000),")
    values = check(exercise, as_answer(source), seed=1).verdicts["values"]
    assert values.reasons == ("unread",)
    assert "x[70000]" in values.message


@pytest.mark.parametrize("name", ["add_tail", "mystery_a"])
def test_the_order_and_number_of_arguments_decide_no_pass(name):
    exercise = catalogue.find(name)
    assert check(exercise, as_answer(rearranged(exercise.solution)), seed=1).grade == "good"


@pytest.mark.parametrize(
    ("file", "failed"),
    [
        ("finite-fill/row_max.py", ["bounds", "values"]),
        ("no-stride/row_max.py", ["bounds"]),
        ("half-the-input/running_peak.py", ["values"]),
        ("no-eps/add_rms_norm.py", ["values"]),
        ("short-chinese-report/rope_cache.py", []),
    ],
)
def test_an_answer_that_was_once_marked_wrongly(shared, file, failed):
    source = (shared / "trouble/answers" / file).read_text("utf-8")
    result = check(catalogue.find(file), as_answer(source), seed=1)
    assert [name for name, verdict in result.verdicts.items() if verdict.status == "fail"] == failed
