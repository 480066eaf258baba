"""What holds for every exercise of the course."""

import ast
import re

import pytest

import npulab
from npulab import language
from npulab.course import comments, notebooks
from npulab.course.labs import catalogue, example, notebook, starters
from npulab.course.labs.check import check, solution_of, starter_of
from npulab.course.labs.mutation.survival import EXCUSES_FILE
from npulab.diagnose.rules import RULE_IDS

EXERCISES = catalogue.exercises()
every_exercise = pytest.mark.parametrize("exercise", EXERCISES, ids=lambda e: f"{e.lab}/{e.name}")
# test_questions.py has the others.
every_kernel = pytest.mark.parametrize(
    "exercise", [e for e in EXERCISES if not e.questions], ids=lambda e: f"{e.lab}/{e.name}"
)
LEFT_TO_BEAT = {
    # A wider tile overflows L1 with the two older compilers.
    "grouped_query": {"too-many-handovers"},
    # The cure needs calls that have moved between releases, and a solution must run on every board.
    "rope_cache": {"strided-transfers"},
    # A larger chunk overflows UB with CANN 8.5's compiler.
    "linear_attention": {"too-many-handovers"},
    # A tile is already a whole page.
    "paged_window": {"too-many-handovers"},
}


@every_kernel
def test_the_solution_passes(exercise):
    result = check(exercise, solution_of(exercise), seed=1)
    assert result.grade == "good", result


@every_kernel
def test_the_solution_shows_no_warning(exercise):
    launcher = solution_of(exercise).load(exercise.spec.names, "cpu")[exercise.spec.function]
    trace = npulab.profile(launcher, *example(exercise.name, timed=True), values=False)
    warnings = {finding.rule for finding in trace.findings if finding.severity != "hint"}
    assert warnings == LEFT_TO_BEAT.get(exercise.name, set())
    assert all(rule in exercise.explanation for rule in warnings)


@every_kernel
def test_the_starter_fails_for_the_intended_reason(exercise):
    result = check(exercise, starter_of(exercise), seed=1)
    verdict, reason = exercise.spec.intended_failure
    assert reason in result.verdicts[verdict].reasons, result
    if verdict == "speed":
        proven = {proof.name for proof in exercise.spec.proofs} & {
            *result.verdicts[verdict].reasons
        }
        assert {*result.verdicts[verdict].reasons} & RULE_IDS, "the profile names no fault"
        assert proven or result.timing.ratio <= 0.5, "too near the margin to fail on a board too"
    for written in ("answers", "report"):
        assert written not in result.verdicts or result.verdicts[written].status == "fail"


def test_what_one_answer_imports_does_not_change_the_next_verdict():
    imports_extension, too_long_a_grid = catalogue.find("smooth_quant"), catalogue.find("head_gate")
    check(imports_extension, starter_of(imports_extension), seed=1)
    result = check(too_long_a_grid, starter_of(too_long_a_grid), seed=1)
    assert "grid-limit" in result.verdicts["compile"].reasons


@every_exercise
def test_the_starter_is_the_one_that_the_solution_gives(exercise):
    saved = exercise.starter_file.read_text("utf-8")
    assert saved == exercise.starter, f"run: python -m npulab.course.labs {exercise.name}"


@every_kernel
def test_the_spec_hides_a_shape_and_fits_its_kind(exercise):
    spec = exercise.spec
    assert len(spec.cases) >= 3
    assert any(isinstance(value, range) for case in spec.cases[1:] for value in case.values())
    assert not any(isinstance(v, range) for v in (*spec.timed.values(), *spec.cases[0].values()))
    assert spec.kind in ("write", "speed", "bug", "mystery", "capstone")
    if spec.kind == "mystery":
        assert spec.questions
        assert "@triton.jit" not in starters.cells_of(exercise.starter)[0]
    if spec.kind == "capstone":
        assert spec.report


@every_exercise
@pytest.mark.parametrize("lang", language.LANGUAGES)
def test_the_prose_is_complete(exercise, lang):
    with language.speaking(lang):
        prose, explanation = exercise.prose, exercise.explanation
    assert len(prose.hints) == 3
    assert prose.title
    for text in (prose.task, *prose.hints, explanation):
        assert text
        assert bool(re.search("[一-鿿]", text)) == (lang == "zh")


def code_of(exercise):
    cells = [cell.source for cell in notebook.cells(exercise) if cell.kind == "code"]
    return [*cells, exercise.solution]


@every_exercise
def test_chinese_code_has_no_english_comment_or_docstring(exercise):
    with language.speaking("zh"):
        sources = [comments.translated(source, "zh") for source in code_of(exercise)]
    for source in sources:
        assert [text for text in comments.worded(source) if not re.search("[一-鿿]", text)] == []
        functions = (
            node for node in ast.walk(ast.parse(source)) if hasattr(node, "decorator_list")
        )
        assert [node.name for node in functions if ast.get_docstring(node)] == []


def test_every_translated_comment_is_in_use():
    sources = [cell.source for page in notebooks.chapters() for cell in notebooks.code_cells(page)]
    sources += [source for exercise in EXERCISES for source in code_of(exercise)]
    used = {text for source in sources for text in comments.worded(source)}
    assert comments.table().keys() - used == set()


def test_every_file_belongs_to_one_listed_exercise(root):
    assert len({exercise.name for exercise in EXERCISES}) == len(EXERCISES)
    expected = {f"labs/{lab.name}/lab.yml" for lab in catalogue.labs()}
    for e in EXERCISES:
        expected |= {f"labs/{e.lab}/{e.name}{ending}" for ending in (".py", ".md", "_spec.py")}
        expected |= {f"solutions/{e.lab}/{e.name}{ending}" for ending in (".py", ".md")}
    files = (*root.glob("labs/[0-9]*/*.*"), *root.glob("solutions/[0-9]*/*.*"))
    files = [path for path in files if path.name != EXCUSES_FILE]
    assert {path.relative_to(root).as_posix() for path in files} == expected
