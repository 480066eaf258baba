"""An exercise as cells. The workspace's notebook and the site's page share them."""

import ast
import dataclasses
import re

from npulab import language
from npulab.course.labs import starters, writing
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.spec import ESTIMATED_MARGIN, LAUNCH_DOUBT_US, describe
from npulab.course.myst import Cell
from npulab.language import _


def setup_cell(*exercises: Exercise) -> Cell:
    names = "example, mystery" if any(map(is_mystery, exercises)) else "example"
    helpers = f"from npulab.course.labs import {names}\n" * any(not e.questions for e in exercises)
    setup = f'DEVICE = npulab.setup(lang="{language.current()}")'
    return Cell("code", f"import npulab\n{helpers}\n{setup}")


def is_mystery(exercise: Exercise) -> bool:
    return not exercise.questions and exercise.spec.kind == "mystery"


def brief(exercise: Exercise) -> str:
    """The task, then the same facts for every exercise."""
    if exercise.questions:
        lines = [_("- **Kind:** read a published profile; there is no kernel to write")]
        lines += (
            _("- `{name}`: {demand}", name=name, demand=question.demand())
            for name, question in exercise.questions.asked.items()
        )
        return "\n".join([exercise.prose.task, "", *lines])
    spec = exercise.spec
    kinds = {
        "write": _("write it"),
        "speed": _("speed it up"),
        "bug": _("find the bug"),
        "mystery": _("read the profile, then speed it up"),
        "capstone": _("capstone"),
    }
    margin = _(
        "at most {margin:g}× the solution's estimated time, plus {doubt:g} µs",
        margin=max(ESTIMATED_MARGIN, spec.within or 0),
        doubt=LAUNCH_DOUBT_US,
    )
    demands = [margin, *(proof.demand() for proof in spec.proofs)]
    if spec.configs:
        demands.append(_("at most {limit} autotune configs", limit=spec.configs))
    if spec.report:
        demands.append(writing.report_demand())
    facts = _(
        "- **Kind:** {kind}\n- **Lines to write or change:** about {lines}\n"
        "- **Checked on:** `{shown}`, and on other sizes, types and magnitudes\n"
        "- **Timed on:** `{timed}`\n- **Target:** {target}",
        kind=kinds[spec.kind],
        lines=starters.changed_lines(exercise.marked),
        shown=describe(spec.cases[0]),
        timed=describe(spec.timed),
        target=_("; ").join(demands),
    )
    return f"{exercise.prose.task}\n\n{facts}"


def reference_source(exercise: Exercise) -> str:
    """The spec's file without the parts that set the test."""
    text = exercise.spec_file.read_text("utf-8")
    shown = []
    for node in ast.parse(text).body:
        source = ast.get_source_segment(text, node) or ""
        if not re.match(r'SPEC\b|def (inputs\b|_)|(from|import) npulab|"""', source):
            shown.append(source)
    return "\n\n\n".join(shown)


def answer_cells(exercise: Exercise) -> list[Cell]:
    """A mystery shows its profile and its questions first, and folds the source away."""
    first, *rest = (Cell("code", source) for source in starters.cells_of(exercise.starter))
    if not is_mystery(exercise):
        return [first, *rest]
    return [
        Cell("code", f'mystery("{exercise.name}")'),
        first,
        Cell("markdown", _("Answer from the profile alone. Then unfold the source and fix it.")),
        *(dataclasses.replace(cell, metadata={"tags": ["hide-input"]}) for cell in rest),
    ]


def check_cell(exercise: Exercise) -> Cell:
    return Cell("code", f'npulab.check("{exercise.name}")')


def profile_cell(exercise: Exercise) -> Cell:
    arguments = f'*example("{exercise.name}", timed=True)'
    return Cell("code", f"npulab.profile({exercise.spec.function}, {arguments}, values=False)")


def cells(exercise: Exercise) -> list[Cell]:
    return [
        Cell("markdown", f"# {exercise.prose.title}\n\n{brief(exercise)}"),
        setup_cell(exercise),
        *(_question_cells(exercise) if exercise.questions else _kernel_cells(exercise)),
        Cell("markdown", _("## Hints\n\nRemove the `#`. Each run shows one more of the three.")),
        Cell("code", f'# npulab.hint("{exercise.name}")'),
    ]


def _question_cells(exercise: Exercise) -> list[Cell]:
    opening = _(
        "## Your answer\n\nAdd cells as you need. Give each answer as a value, or as the "
        "expression that computes it."
    )
    return [
        Cell("markdown", opening),
        *answer_cells(exercise),
        Cell("markdown", _("## Check\n\nRun the cell with your answers, then this one.")),
        check_cell(exercise),
    ]


def _kernel_cells(exercise: Exercise) -> list[Cell]:
    return [
        Cell("markdown", _("## Reference\n\nYour result is compared with this one.")),
        Cell("code", reference_source(exercise)),
        Cell(
            "markdown",
            _(
                "## Your answer\n\nKeep the name and the arguments of `{function}`. It may "
                "allocate tensors, take views and launch kernels; only kernels may read the data.",
                function=exercise.spec.function,
            ),
        ),
        *answer_cells(exercise),
        Cell(
            "markdown",
            _(
                "## Check\n\nAfter each edit, run the cell that you changed, then this one. "
                '`example("{name}")` gives arguments for experiments of your own. '
                "`cell:14` in a message is line 14 of a cell: Esc, then Shift+L, numbers them.",
                name=exercise.name,
            ),
        ),
        check_cell(exercise),
        *_profile_cells(exercise),
    ]


def _profile_cells(exercise: Exercise) -> list[Cell]:
    """A mystery's is commented out, so that Run All does not give its answer away."""
    if not is_mystery(exercise):
        opening = _("## Profile\n\nWhere the time goes in the timed case.")
        return [Cell("markdown", opening), profile_cell(exercise)]
    opening = _("## Profile\n\nThis names the cause. Remove the `#` once you have answered.")
    return [Cell("markdown", opening), Cell("code", f"# {profile_cell(exercise).source}")]
