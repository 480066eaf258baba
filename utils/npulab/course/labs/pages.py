"""The site's pages for the labs and their solutions, as MyST notebooks that the build runs."""

import difflib
import json
import re

from npulab import language
from npulab.course import comments
from npulab.course.labs import catalogue, notebook, starters
from npulab.course.labs.catalogue import Exercise, Lab
from npulab.course.labs.questions import Number, Questions
from npulab.course.myst import Cell
from npulab.language import _

_FRONT_MATTER = """---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {display_name: Python 3, language: python, name: python3}
---"""


def site_pages(lang: str, solutions: bool) -> dict[str, str]:
    """By path from the site's root: every lab, then every lab's solutions."""
    with language.speaking(lang):
        pages = {f"labs/{lab.name}.md": _lab_page(lab, solutions) for lab in catalogue.labs()}
        if solutions:
            pages |= {f"solutions/{lab.name}.md": _solutions_page(lab) for lab in catalogue.labs()}
    return pages


def _text(cells: list[Cell]) -> str:
    def render(cell: Cell) -> str:
        if cell.kind == "markdown":
            return cell.source
        options = f":tags: {json.dumps(cell.tags)}\n\n" if cell.tags else ""
        return f"```{{code-cell}} ipython3\n{options}{cell.source}\n```"

    return "\n\n".join([_FRONT_MATTER, *map(render, cells)]) + "\n"


def _lab_page(lab: Lab, solutions: bool) -> str:
    opening = _(
        "# Lab {number}: {title}\n\n{introduction}\n\nRead [the chapter](../chapters/{lab}.md) "
        "first. `npulab init DIR` writes one notebook an exercise into `DIR/labs/{lab}`. Below, "
        "each starter is checked as it stands, so you see the failure that you start from.",
        number=int(lab.name[:2]),
        title=lab.title,
        introduction=lab.introduction,
        lab=lab.name,
    )
    cells = [Cell("markdown", opening), notebook.setup_cell(*lab.exercises)]
    for exercise in lab.exercises:
        source = comments.translated(notebook.reference_source(exercise), language.current())
        reference = f"```python\n{source}\n```"
        hints = (
            _folded(_("Hint {number}", number=number), text)
            for number, text in enumerate(exercise.prose.hints, 1)
        )
        cells.append(Cell("markdown", f"## {exercise.prose.title}\n\n{notebook.brief(exercise)}"))
        if not exercise.questions:
            cells.append(Cell("markdown", _folded(_("The reference"), reference)))
        cells += [
            *notebook.answer_cells(exercise),
            _unsolved_run(exercise),
            Cell("markdown", "\n\n".join(hints)),
        ]
    if solutions:
        link = _("When you are done, read [the solutions](../solutions/{lab}.md).", lab=lab.name)
        cells.append(Cell("markdown", link))
    return _text(cells)


def _unsolved_run(exercise: Exercise) -> Cell:
    """A mystery's is folded, since the check names the finding."""
    tags = ["hide-output"] if notebook.is_mystery(exercise) else []
    return Cell("code", notebook.check_cell(exercise).source, metadata={"tags": tags})


def _folded(title: str, text: str) -> str:
    return f"`````{{dropdown}} {title}\n{text}\n`````"


def _solutions_opening(lab: Lab) -> str:
    if all(exercise.questions for exercise in lab.exercises):
        return _(
            "# Solutions {number}: {title}\n\nTry [the lab](../labs/{lab}.md) first. Each solution "
            "is run here, and its answers are printed under it. The profiles are published ones.",
            number=int(lab.name[:2]),
            title=lab.title,
            lab=lab.name,
        )
    return _(
        "# Solutions {number}: {title}\n\nTry [the lab](../labs/{lab}.md) first. Each solution is "
        "run here, and the profile under it is that of the timed case. What the notes say of "
        "other versions' speed is estimated, for a 910B3.",
        number=int(lab.name[:2]),
        title=lab.title,
        lab=lab.name,
    )


def _solutions_page(lab: Lab) -> str:
    cells = [Cell("markdown", _solutions_opening(lab)), notebook.setup_cell(*lab.exercises)]
    for exercise in lab.exercises:
        cells += [
            Cell("markdown", f"## {exercise.prose.title}\n\n{_changes(exercise)}"),
            *(Cell("code", source) for source in starters.cells_of(exercise.solution)),
            _answers(exercise.questions) if exercise.questions else notebook.profile_cell(exercise),
            Cell("markdown", exercise.explanation),
        ]
    return _text(cells)


def _answers(questions: Questions) -> Cell:
    lines = (
        f'print(f"{name} = {{{name}{":.4g" if isinstance(question, Number) else "!r"}}}")'
        for name, question in questions.asked.items()
    )
    return Cell("code", "\n".join(lines), metadata={"tags": ["remove-input"]})


def _changes(exercise: Exercise) -> str:
    """Where the starter was a whole program, the fix as a diff."""
    if exercise.questions or exercise.spec.kind == "write":
        return ""
    before, after = (
        comments.translated(source, language.current()).splitlines()
        for source in (exercise.starter, exercise.solution)
    )
    hunks = list(difflib.unified_diff(before, after, n=1, lineterm=""))[3:]
    lines = "\n".join(re.sub(r"^@@.*", " ...", line) for line in hunks).rstrip()
    return f"```diff\n{lines}\n```"
