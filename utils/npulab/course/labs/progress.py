"""What a learner has passed and how many hints they have seen, kept in their workspace."""

import contextlib
from pathlib import Path
from typing import Any

from npulab.course import records
from npulab.course.labs import answers, notebook
from npulab.course.labs.catalogue import Exercise
from npulab.errors import InputError

FOLDER = ".npulab"


def find_workspace(start: Path) -> Path | None:
    start = start.resolve()
    folders = (start, *start.parents)
    return next((f for f in folders if (f / FOLDER / "workspace.json").is_file()), None)


def read(workspace: Path) -> dict[str, dict[str, Any]]:
    path = workspace / FOLDER / "progress.json"
    entries = records.read(path, exercises=dict)["exercises"] if path.exists() else {}
    return {name: entry for name, entry in entries.items() if isinstance(entry, dict)}


def update(workspace: Path, exercise: Exercise, **fields: Any) -> None:
    import filelock

    # Several notebooks may be open, each with a kernel of its own.
    with filelock.FileLock(workspace / FOLDER / "progress.lock"):
        entries = read(workspace)
        entries[exercise.name] = entries.get(exercise.name, {}) | fields
        records.write(workspace / FOLDER / "progress.json", {"exercises": entries})


def status(workspace: Path, exercise: Exercise, entry: dict[str, Any]) -> str:
    """The last check's grade, unless the saved notebook has changed since."""
    with contextlib.suppress(InputError):
        answer = answers.read(workspace / exercise.notebook)
        # A live check has no digest: the notebook may not have been saved yet.
        if entry.get("grade") and entry.get("digest") in (None, answer.digest):
            return str(entry["grade"])
        if not notebook.is_untouched(exercise, answer):
            return "unchecked"
    return "not-started"
