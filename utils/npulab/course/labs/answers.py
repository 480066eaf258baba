"""An answer as plain data: its cells, and the modules and data that it uses.

Only the statements that the exercise's names need are run. `work.py` finds a learner's answers.
"""

import ast
import contextlib
import functools
import json
import os
import re
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from npulab.course.labs import helpers, statements
from npulab.course.labs.statements import Selection
from npulab.errors import KernelError, ran_out
from npulab.results import Location
from npulab.system.text import decode

Notebook = dict[str, Any]

LARGEST_FILE_MIB = 64
# A browser may add an ending to a notebook that it downloads.
_NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)


@dataclass(frozen=True)
class Answer:
    file: Path
    # The text of each cell, by the name that errors give it.
    cells: dict[str, str]
    modules: dict[str, helpers.Module] = field(default_factory=dict)
    # By the name under which the code opens each.
    data: dict[str, bytes] = field(default_factory=dict)

    def selection(self, names: Sequence[str]) -> Selection:
        return _selection(tuple(self.cells.items()), tuple(names))

    def digest(self, names: Sequence[str]) -> str:
        """Of all that decides the names' values, and nothing else."""
        modules = {
            name: [statement.shape for statement in statements.of_cell(module.text)]
            for name, module in self.modules.items()
        }
        parts = (self.selection(names).digest(), sorted(modules.items()), sorted(self.data.items()))
        return statements.hashed(repr(parts))

    @contextlib.contextmanager
    def at_home(self) -> Iterator[None]:
        """With its modules, in a folder that holds only its data: the same on every machine."""
        before = os.getcwd()
        with tempfile.TemporaryDirectory(prefix="npulab-answer-") as folder:
            for name, content in self.data.items():
                Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
                Path(folder, name).write_bytes(content)
            os.chdir(folder)
            try:
                with helpers.importable(self.modules):
                    yield
            finally:
                os.chdir(before)

    def load(self, names: Sequence[str], device: Any) -> dict[str, Any]:
        scope: dict[str, Any] = {"__name__": "answer", "DEVICE": device}
        for file, text in self.cells.items():
            helpers.show_to_inspect(file, text)
        needed = self.selection(names).needed
        for file, statement in needed:
            if mistake := statement.mistake:
                at = Location(file, mistake.lineno or 1, mistake.text or "")
                raise KernelError(f"SyntaxError: {mistake.msg}", location=at)
        for file, statement in needed:
            assert statement.node
            try:
                exec(statements.compiled(statement.node, file), scope)
            except Exception as error:
                # As in the notebook, a failed attempt to change something leaves it as it was.
                if statement.binds or not statement.changes or ran_out(error):
                    raise
        return scope


@functools.lru_cache(maxsize=512)
def _selection(cells: tuple[tuple[str, str], ...], names: tuple[str, ...]) -> Selection:
    listed = (statement for _file, text in cells for statement in statements.of_cell(text))
    imports = (s for s in listed if s.node and isinstance(s.node, ast.Import | ast.ImportFrom))
    libraries = (s for s in imports if s.node and not any(helpers.imported_by([s.node])))
    return statements.select(dict(cells), names, frozenset(n for s in libraries for n in s.binds))


def is_notebook(path: str) -> bool:
    return bool(_NOTEBOOK.search(path))


def is_code(path: str) -> bool:
    return is_notebook(path) or path.lower().endswith(".py")


def stem_of(path: str) -> str:
    return re.sub(r"(?i)\.py$", "", _NOTEBOOK.sub("", path.rpartition("/")[2]))


def notebook_of(data: bytes) -> Notebook | None:
    """With each cell's source as one text. None if it is no notebook."""
    try:
        notebook: Notebook = _loaded(data)
        for cell in notebook["cells"]:
            source = "".join(cell["source"]).replace("\r\n", "\n")
            cell["source"], cell["cell_type"] = source, str(cell["cell_type"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return notebook


def _loaded(data: bytes) -> Any:
    try:
        return json.loads(data)
    except UnicodeDecodeError:  # Jupyter writes UTF-8, and an editor may not.
        return json.loads(decode(data))


def without_outputs(data: bytes) -> bytes:
    """What is no notebook stays as it is."""
    notebook = notebook_of(data)
    if notebook is None:
        return data
    for cell in notebook["cells"]:
        cell.pop("attachments", None)
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    if isinstance(notebook.get("metadata"), dict):
        notebook["metadata"].pop("widgets", None)
    return json.dumps(notebook).encode()


def code_cells(notebook: Notebook, label: str) -> dict[str, str]:
    code = [cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return {f"{label}[{number}]": source for number, source in enumerate(code, 1)}
