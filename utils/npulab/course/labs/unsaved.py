"""The check inside a notebook. The cells that have run are read as a saved notebook's are."""

import ast
import sys
from pathlib import Path
from types import FrameType
from typing import Any

from npulab.course.labs import helpers, marking, progress, statements, work
from npulab.course.labs.answers import Answer
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.check import check as check_answer, current_session
from npulab.course.labs.folders import Folder
from npulab.course.labs.trial import learners_fault
from npulab.course.labs.verdicts import PASSING, Result, status_label
from npulab.errors import InputError
from npulab.language import _


def check(exercise: Exercise, caller: FrameType, namespace: dict[str, Any] | None) -> Result:
    workspace = progress.find_workspace(Path.cwd())
    live = caller.f_globals if namespace is None else namespace
    if workspace is None:
        return check_answer(exercise, live)
    answer = _so_far(exercise, caller, workspace) if live is caller.f_globals else None
    from_cells = _check_afresh(exercise, answer) if answer else None
    result = check_answer(exercise, live) if from_cells is None else from_cells
    found = work.in_folder(workspace)[exercise]
    try:
        if answer and from_cells is not None:
            notes = _record(workspace, found, answer, result)
        else:
            notes = _compare(workspace, found, result)
    except InputError as error:  # The progress file is damaged.
        notes = [str(error)]
    return marking.noted(result, *notes)


def _so_far(exercise: Exercise, caller: FrameType, workspace: Path) -> Answer | None:
    """The code that ran before this call. None where that does not decide the definitions."""
    ipython = caller.f_globals.get("get_ipython")
    if caller.f_code.co_name != "<module>":
        return None
    if ipython:
        history = ipython().history_manager.input_hist_raw
        cells = {f"<cell {number}>": text for number, text in enumerate(history)}
    elif Path(script := caller.f_code.co_filename).is_file():
        cells = {script: helpers.text_of(Path(script).read_bytes())}
    else:
        return None
    last, line = next(reversed(cells)), caller.f_lineno
    nodes = [s.node for s in statements.of_cell(cells[last]) if s.node]
    call = next((n for n in nodes if n.lineno <= line <= (n.end_lineno or 0)), None)
    # A check inside a loop is meant to see the loop's values.
    if not isinstance(call, ast.Expr | ast.Assign | ast.Assert) or "check" not in ast.unparse(call):
        return None
    cells[last] = "\n".join(cells[last].split("\n")[: call.lineno - 1])
    path = (Path.cwd().resolve() / "unsaved.ipynb").relative_to(workspace).as_posix()
    answer = Answer(Path(path), cells)
    answer = work.with_helpers(exercise, answer, path, Folder(workspace), str(workspace))
    needed = [s for _cell, s in answer.selection(exercise.names).needed]
    for name in helpers.imported_by(s.node for s in needed if s.node):
        file = getattr(sys.modules.get(name), "__file__", None)
        if file and name not in answer.modules and "-packages" not in file:
            return None  # Only this kernel can import it.
    return answer


def _check_afresh(exercise: Exercise, answer: Answer) -> Result | None:
    """None if the cells do not load: one of them may have failed, and been deleted since."""
    with answer.at_home():
        try:
            scope = answer.load(exercise.names, current_session().runner.device)
        except (Exception, SystemExit) as error:
            learners_fault(error)  # Raises the machine's.
            return None
        return check_answer(exercise, scope) if scope.keys() >= set(exercise.own_names) else None


def _record(workspace: Path, found: work.Found, answer: Answer, result: Result) -> list[str | None]:
    exercise, digest = found.exercise, answer.digest(found.exercise.names)
    notes: list[str | None] = [*work.experiment_notes(exercise, answer)]
    warning = progress.record(workspace, found, {digest: result})
    saved = next((attempt for attempt in found.everything if attempt.digest == digest), None)
    now = progress.standing(found, progress.read(workspace).get(exercise.name, {}))
    if result.passed and not saved:
        notes.append(
            _(
                "This answer is not saved yet, and only saved work is handed in. Save the "
                "notebook. If it is saved, restart the kernel and run its cells from the top."
            )
        )
    if not result.passed:
        if now.status in PASSING:
            notes.append(_("A saved answer in {path} passes, and counts.", path=now.path))
        if found.attempts and not (saved and saved.is_starter):
            notes += work.stricter_note(exercise, (saved or found.attempts[0]).revision)
    return [*notes, warning]


def _compare(workspace: Path, found: work.Found, result: Result) -> list[str | None]:
    """Nothing ties the live definitions to the saved work, so that has to earn its own grade."""
    entry, warning = progress.read(workspace).get(found.exercise.name, {}), None
    status = progress.standing(found, entry).status
    if found.attempts and status == "unchecked":
        counted, results = marking.check_all(found)
        status, warning = counted.grade, progress.record(workspace, found, results)
    differs = _(
        "What is handed in is your saved work, which stands at: {status}. Save the notebook, and "
        "run `npulab check {name}` in a terminal.",
        status=status_label(status),
        name=found.exercise.name,
    )
    return [differs if (status in PASSING) != result.passed else None, warning]
