"""The markers, and the kinds of exercise that need more than a launcher."""

import dataclasses
import itertools

import pytest

import npulab
from npulab.course import content
from npulab.course.labs import catalogue, mystery, notebook, pages, proofs, speed, starters, writing
from npulab.course.labs.check import check, solution_of, starter_of
from npulab.course.labs.mutation.survival import as_answer
from npulab.course.labs.spec import ESTIMATED_MARGIN
from npulab.course.labs.verdicts import Timing
from npulab.model import accuracy
from npulab.results import Finding, Profile, ScalarLoop, Trace, Transfer


@pytest.mark.parametrize(
    ("marked", "starter", "solution"),
    [
        ("f(a,\n  b)  # fmt: skip\n", "f(a,\n  b)\n", "f(a,\n  b)\n"),
        ("a = 8  # STARTER: a = 1\n", "a = 1\n", "a = 8\n"),
        ("# SOLUTION\na\n# STARTER\n# if b:\n#     c\n# END\n", "if b:\n    c\n", "a\n"),
        ("# SOLUTION\na\n# STARTER\n# END\nb\n", "b\n", "a\nb\n"),
        (
            "def f():\n    # SOLUTION\n    # why\n    a\n    b\n    # END\n",
            "def f():\n    # Your code here. Lines in ours: 2.\n    pass\n",
            "def f():\n    # why\n    a\n    b\n",
        ),
    ],
)
def test_markers(marked, starter, solution):
    assert (starters.starter_of(marked), starters.solution_of(marked)) == (starter, solution)


def test_a_block_left_open_is_an_error_and_not_a_leak():
    with pytest.raises(ValueError, match="SOLUTION"):
        starters.starter_of("# SOLUTION\nsecret = 1\n")


def test_the_time_margin_is_wider_than_the_models_error():
    # A mark compares two kernels on one problem, so what counts is the error of their ratio.
    cases = [case for case in accuracy.load().cases if case.sweep]
    errors = [
        (a.held_out_us / b.held_out_us) / (a.published_us / b.published_us)
        for a, b in itertools.combinations(cases, 2)
        if a.sweep == b.sweep
    ]
    assert sum(1 / ESTIMATED_MARGIN < error < ESTIMATED_MARGIN for error in errors) > 0.9 * len(
        errors
    )


def trace(launches=1, **fields):
    usual = {"block_dim": 40, "bytes_read": 1000, "double_buffering": "on"}
    return Trace((Profile("k", "estimated", **usual | fields),) * launches)


@pytest.mark.parametrize(
    ("proof", "flawed"),
    [
        (proofs.no_scalar_loops(), trace(scalar_loops=(ScalarLoop("compare", "int64", 9, 1.0),))),
        (proofs.double_buffered(), trace(double_buffering="lost")),
        (
            proofs.no_elementwise_transfers(),
            trace(transfers=(Transfer("read", 9, 36, 4, 4, elementwise=True),)),
        ),
        (proofs.blocks_within(2), trace(block_dim=81)),
        (proofs.bytes_within(1.1), trace(bytes_written=101)),
        (proofs.launches_at_most(1), trace(2)),
        (proofs.no_finding("rule"), trace(findings=(Finding("rule", "warning", "so"),))),
    ],
    ids=lambda value: getattr(value, "name", ""),
)
def test_each_proof_objects_to_its_flaw_alone(proof, flawed):
    assert proof.objection(flawed, trace())
    assert proof.objection(trace(), trace()) is None
    assert proof.demand()


@pytest.fixture
def variant(tmp_path, monkeypatch):
    """Makes a course of one exercise: `scale`, with other fields in its spec and more cells."""
    scale = catalogue.find("scale")
    prose = (scale.root / "labs" / scale.lab / "scale.md").read_text()

    def make(fields, before=""):
        spec = f"{scale.spec_file.read_text()}\nSPEC = Spec(**vars(SPEC) | dict({fields}))"
        files = {
            "labs/03_x/lab.yml": "{title: {}, introduction: {}, exercises: [scale]}",
            "labs/03_x/scale.md": prose,
            "labs/03_x/scale_spec.py": spec,
            "solutions/03_x/scale.py": f"{before}\n# %%\n{scale.solution}",
        }
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        monkeypatch.setattr(content, "root", lambda: tmp_path)
        return catalogue.find("scale")

    return make


def test_a_mystery_shows_its_profile_first_and_grades_the_diagnosis(variant):
    exercise = variant(
        'kind="mystery", questions=["CAUSE"]', 'CAUSE = "mte2"  # STARTER: CAUSE = "?"'
    )
    profile, question, _note, source = notebook.answer_cells(exercise)
    assert (profile.source, question.source) == ('mystery("scale")', 'CAUSE = "?"')
    assert source.tags == ("hide-input",)
    npulab.setup()
    shown = mystery("scale")
    assert shown.pipes
    assert "tl.load" not in npulab.views.summary(shown).html
    assert check(exercise, solution_of(exercise))
    unsolved = check(exercise, starter_of(exercise))
    assert unsolved.verdicts["answers"].status == "fail"
    assert "mte2" not in repr(unsolved)


@pytest.mark.parametrize("name", ["mystery_a", "mystery_b", "mystery_c"])
def test_run_all_does_not_solve_a_mystery(name):
    exercise = catalogue.find(name)
    code = [cell.source for cell in notebook.cells(exercise) if cell.kind == "code"]
    assert not any(source.startswith("npulab.profile") for source in code)
    result = check(exercise, starter_of(exercise), seed=1)
    assert result.verdicts["speed"].message == str(result.timing)


def test_a_mystery_that_is_answered_is_told_why_it_is_slow():
    exercise = catalogue.find("mystery_a")
    guessed = exercise.starter.replace("MIB = 0", "MIB = 1").replace('"?"', '"arithmetic"')
    assert "too-few-blocks" in repr(check(exercise, as_answer(guessed), seed=1))


@pytest.mark.parametrize(
    ("entry", "status"),
    [("没有上板测试", "pass"), ("x" * 20, "pass"), ("待补充", "fail"), ("to be written", "fail")],
)
def test_a_reports_limit_suits_both_languages_and_is_stated(entry, status):
    verdict = writing.judge_report({"limits": entry})
    assert verdict.status == status
    assert (writing.report_demand() in verdict.message) == (status == "fail")
    assert writing.report_demand() in notebook.brief(catalogue.find("rope_cache"))


@pytest.mark.parametrize(
    ("time_us", "provenance", "status"),
    [
        (5.4, "estimated", "good"),
        (1.0, "estimated", "good"),
        (6.9, "estimated", "pass"),
        (7.1, "estimated", "fail"),
        (5.4, "measured", "fail"),
    ],
)
def test_the_estimated_cost_of_a_launch_decides_no_grade(time_us, provenance, status):
    spec = dataclasses.replace(catalogue.find("add_tail").spec, within=None)
    timing = Timing(time_us, 3.0, 3.0 / time_us, provenance)
    assert speed.judge(spec, timing, trace(), trace()).status == status


def test_a_capstone_needs_its_report(variant):
    written = "Fewer and larger blocks, one for each core."
    exercise = variant(
        'kind="capstone", report=["fix"]',
        f'REPORT = {{"fix": "{written}"}}  # STARTER: REPORT = {{}}',
    )
    assert check(exercise, solution_of(exercise)).report == {"fix": written}
    assert check(exercise, starter_of(exercise)).verdicts["report"].status == "fail"


def test_an_input_that_the_reference_changes_must_be_changed(variant):
    exercise = variant("reference=lambda x, factor: x.mul_(factor)")
    assert "x[0]" in check(exercise, solution_of(exercise)).verdicts["values"].message
    exercise.solution_file.write_text(exercise.marked.replace("torch.empty_like(x)", "x"))
    assert check(exercise, solution_of(exercise))


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_site_without_solutions_neither_holds_nor_links_them(lang):
    whole, without = pages.site_pages(lang, True), pages.site_pages(lang, False)
    secret = "tl.store(out_ptr + offsets, x * factor)"
    assert secret in whole["solutions/02_first_kernels.md"]
    assert list(without) == [f"labs/{lab.name}.md" for lab in catalogue.labs()]
    assert not any(secret in text or "../solutions/" in text for text in without.values())
    assert without["labs/02_first_kernels.md"].count("{dropdown}") == 5 * 4
