"""A learner's saved answer. Only the statements that the exercise's names need are run.

A notebook also holds experiments, slow profiles and half-written cells, which must not count.
"""

from __future__ import annotations

import ast
import dis
import hashlib
import json
import linecache
import re
import sys
import types
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from npulab.errors import InputError, KernelError
from npulab.language import _
from npulab.results import Location
from npulab.system.text import decode

LARGEST_FILE_MIB = 64
# What a cell that does not parse was meant to define.
_DEFINED = re.compile(r"(?<=^def )\w+|^\w+(?= *=)", re.MULTILINE)
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Answer:
    file: Path
    # The text of each cell, by the name that errors give it.
    cells: dict[str, str]

    @property
    def digest(self) -> str:
        """Blind to outputs, comments and empty cells."""
        trees = [_parse(text) for text in self.cells.values()]
        texts = zip(trees, self.cells.values(), strict=True)
        code = "".join(ast.unparse(tree) if tree else text for tree, text in texts)
        return hashlib.sha256(code.encode(errors="replace")).hexdigest()

    def load(self, names: Sequence[str], device: Any) -> dict[str, Any]:
        scope: dict[str, Any] = {"__name__": "answer", "DEVICE": device}
        for file, text in self.cells.items():
            # Triton reads a kernel's text through `inspect`, which looks here.
            linecache.cache[file] = (len(text), None, f"{text}\n".splitlines(True), file)
        # As in Jupyter, a module beside the notebook can be imported.
        sys.path.append(str(self.file.parent))
        try:
            for statement in self._needed(names):
                exec(statement.code, scope)
        finally:
            sys.path.remove(str(self.file.parent))
        return scope

    def _needed(self, names: Sequence[str]) -> list[_Statement]:
        statements, broken = [], {}
        for file, text in self.cells.items():
            try:
                tree = _parse(text) or ast.parse(text, file)
                statements += [_Statement(node, file) for node in tree.body if not _sets_up(node)]
            except SyntaxError as error:
                broken[file] = error
        imported = {name for s in statements if s.is_import for name in s.binds}
        wanted, known = set(names), -1
        while known != len(wanted):
            known = len(wanted)
            needed = [s for s in statements if s.matters_to(wanted, imported)]
            wanted.update(*(statement.reads for statement in needed))
        for file, mistake in broken.items():
            if any(name in wanted for name in _DEFINED.findall(self.cells[file])):
                at = Location(file, mistake.lineno or 1, mistake.text or "")
                raise KernelError(f"SyntaxError: {mistake.msg}", location=at)
        return needed


class _Statement:
    def __init__(self, node: ast.stmt, file: str) -> None:
        self.code = compile(ast.Module([node], []), file, "exec", dont_inherit=True)
        self.is_import = isinstance(node, ast.Import | ast.ImportFrom)
        self.binds = set(_names(self.code, "STORE_NAME"))
        self.reads = set(_names(self.code, "LOAD_NAME", "LOAD_GLOBAL"))
        self.changes = set() if isinstance(node, _DEFINITIONS) else set(_changed_names(node))
        self._binds_anything = isinstance(node, ast.ImportFrom) and node.names[0].name == "*"

    def matters_to(self, wanted: set[str], imported: set[str]) -> bool:
        return self._binds_anything or bool(wanted & (self.binds | (self.changes - imported)))


def _sets_up(node: ast.stmt) -> bool:
    """The check has its own target, and supplies DEVICE."""
    return isinstance(node, ast.Assign) and ast.unparse(node.value).startswith("npulab.setup(")


def _names(code: types.CodeType, *operations: str) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname in operations)
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _names(inner, *operations)


def _changed_names(statement: ast.stmt) -> Iterator[str]:
    """The `table` of `table[key] = value` and of `table.append(value)`."""
    for node in ast.walk(statement):
        owner = None
        if isinstance(node, ast.Subscript) and isinstance(node.ctx, ast.Store):
            owner = node.value
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            called = node.value.func
            owner = called.value if isinstance(called, ast.Attribute) else None
        if isinstance(owner, ast.Name):
            yield owner.id


def _parse(text: str) -> ast.Module | None:
    without_magics = re.sub(r"^( *)[%!]\S.*$", r"\1pass", text, flags=re.MULTILINE)
    for candidate in (text, without_magics):
        try:
            return ast.parse(candidate)
        except (SyntaxError, ValueError, RecursionError):
            continue
    return None


def read_notebook(path: Path) -> dict[str, Any]:
    fix = _("Save it again from Jupyter; or move it away, and `npulab init` writes a fresh one.")
    if not path.is_file():
        raise InputError(_("{path} is missing.", path=path), fix)
    if path.stat().st_size > LARGEST_FILE_MIB << 20:
        raise InputError(
            _("{path} is larger than {limit} MiB.", path=path, limit=LARGEST_FILE_MIB),
            _("Clear its outputs and save it."),
        )
    try:
        notebook: dict[str, Any] = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            cell["source"], cell["cell_type"] = "".join(cell["source"]), str(cell["cell_type"])
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(_("{path} is not a readable notebook.", path=path), fix) from None
    return notebook


def read(path: Path) -> Answer:
    """A notebook, or a plain Python file."""
    if path.suffix == ".py" and path.is_file():
        return Answer(path, {str(path): decode(path.read_bytes()).replace("\r\n", "\n")})
    code = [cell for cell in read_notebook(path)["cells"] if cell["cell_type"] == "code"]
    return Answer(path, {f"{path}[{n}]": cell["source"] for n, cell in enumerate(code, 1)})
