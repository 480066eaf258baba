"""What `init` says in a notebook's metadata, so that our cells can be told from the learner's.

The first release wrote no stamp. `released.json` holds what its notebooks would have said.
"""

import functools
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from npulab.course.labs import notebook, starters, statements
from npulab.course.labs.answers import Answer, Notebook
from npulab.course.labs.catalogue import Exercise

KEY = "npulab"
Stamp = dict[str, Any]


def of(document: Notebook) -> Stamp:
    metadata = document.get("metadata")
    stamp = metadata.get(KEY) if isinstance(metadata, dict) else None
    return stamp if isinstance(stamp, dict) else {}


def of_cell(cell: dict[str, Any]) -> str:
    return statements.hashed(f"{cell['cell_type']}\n{cell['source'].strip()}")[:10]


def of_cells(cells: Iterable[dict[str, Any]]) -> str:
    """Blind to all that opening or running a notebook changes."""
    return statements.hashed(" ".join(of_cell(c) for c in cells if c["source"].strip()))[:16]


def for_page(document: Notebook, name: str) -> Stamp:
    return {"format": 1, "page": name, "written": of_cells(document["cells"])}


def for_exercise(document: Notebook, exercise: Exercise) -> Stamp:
    def definitions(code: str) -> list[str]:
        return [statement.shape for statement in statements.of_cell(code) if statement.binds]

    starter = list(filter(None, map(definitions, starters.cells_of(exercise.starter))))
    own = [cell for cell in document["cells"] if definitions(cell["source"]) in starter]
    return {
        "format": 1,
        "exercise": exercise.name,
        "revision": exercise.revision,
        "written": of_cells(document["cells"]),
        "starter": starter_digest(exercise),
        "frame": [of_cell(cell) for cell in document["cells"] if cell not in own],
        "answer": [of_cell(cell) for cell in own],
    }


def is_as_written(document: Notebook) -> bool:
    """By whichever release wrote it, in either language."""
    return of_cells(document["cells"]) in (of(document).get("written"), *released()["written"])


@functools.cache
def starter_digest(exercise: Exercise) -> str:
    texts = [notebook.reference_source(exercise), *starters.cells_of(exercise.starter)]
    answer = Answer(exercise.starter_file, {str(n): text for n, text in enumerate(texts)})
    return answer.selection(exercise.names).digest(imports=False)


def as_released(exercise: Exercise) -> Stamp:
    stamp: Stamp = released()["exercises"].get(exercise.name, {})
    return stamp


@functools.cache
def released() -> dict[str, Any]:
    known: dict[str, Any] = json.loads(Path(__file__).with_name("released.json").read_bytes())
    return known
