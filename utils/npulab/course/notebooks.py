"""The course's pages as cells, as importable definitions, and as `.ipynb` notebooks."""

import hashlib
import importlib.util
import os
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from npulab import language
from npulab.course import comments, content, myst, plain, translations
from npulab.course.myst import Cell
from npulab.system.cache import cache_folder
from npulab.system.files import write_atomically

KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def chapters() -> list[Path]:
    """The numbered chapters, in order."""
    return sorted((content.root() / "chapters").glob("[0-9][0-9]_*.md"))


def cells(path: Path, lang: str = "en") -> list[Cell]:
    if lang == "zh":
        return translations.translated(path)
    return myst.parse(path.read_text(encoding="utf-8"), str(path))


def code_cells(path: Path) -> list[Cell]:
    return [cell for cell in cells(path) if cell.kind == "code"]


def definitions(chapter: str | Path) -> dict[str, Any]:
    """Runs the cells tagged `definition` and gives the names that they define."""
    path = content.find_page(chapter)
    source = ""
    for cell in code_cells(path):
        if "definition" in cell.tags:
            # Padded, so that a line here has the number that it has in the chapter.
            source += "\n" * (cell.line - 1 - source.count("\n")) + cell.source + "\n"
    digest = hashlib.sha256(source.encode()).hexdigest()[:16]
    # Triton reads a kernel's source back from its file.
    file = cache_folder("definitions") / digest / f"{path.stem}.py"
    write_atomically(file, source)
    spec = importlib.util.spec_from_file_location(f"npulab_chapter_{digest}", file)
    assert spec and spec.loader
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return vars(module)


def as_notebook(page: list[Cell]) -> dict[str, Any]:
    """Cells as an nbformat 4.5 document. The same cells always give the same document."""
    entries = []
    for number, cell in enumerate(page):
        label = cell.kind == "markdown" and plain.ANCHOR.match(cell.source)
        name = label[1] if label else f"cell-{number}"
        entry = {"cell_type": cell.kind, "id": name, "metadata": dict(cell.metadata)}
        unexecuted: dict[str, Any] = {"execution_count": None, "outputs": []}
        entries.append(
            entry | {"source": cell.source} | (unexecuted if cell.kind == "code" else {})
        )
    metadata = {
        "kernelspec": dict(KERNEL),
        "language_info": {"name": "python", "pygments_lexer": "ipython3"},
    }
    return {"nbformat": 4, "nbformat_minor": 5, "metadata": metadata, "cells": entries}


def _title(path: Path, lang: str) -> str:
    source = translations.twin(path) if lang == "zh" else path
    text = source.read_text(encoding="utf-8") if source.is_file() else ""
    return myst.title([Cell("markdown", text)]) or path.stem


def _link_writer(page: Path, lang: str, locate: Callable[[str], str | None]) -> plain.LinkWriter:
    def write(destination: str, text: str) -> str:
        file, _mark, label = destination.partition("#")
        target = page.parent / file if file else page
        if not file:
            texts = ((path, path.read_text(encoding="utf-8")) for path in content.written_pages())
            target = next((path for path, prose in texts if f"\n({label})=" in f"\n{prose}"), page)
        text = text or label or _title(target, lang)
        if target == page:
            return f"[{text}](#{label})"
        address = locate(Path(os.path.relpath(target, content.root())).as_posix())
        # JupyterLab finds a cell in another notebook by its id, but not an anchor.
        return f"[{text}]({address}{label and f'#cell-id={label}'})" if address else text

    return write


def to_ipynb(
    path: Path,
    lang: str = "en",
    *,
    page: list[Cell] | None = None,
    locate: Callable[[str], str | None] | None = None,
) -> dict[str, Any]:
    """A notebook for plain JupyterLab, ready for `json.dumps`.

    `page` gives the cells of a generated page that stands at `path` but has no file. `locate`
    maps a linked page, such as `chapters/04_sigmoid.md`, to its address from this notebook, or to
    None to drop the link; by default notebooks lie in the same tree as their sources.
    """

    def in_same_tree(target: str) -> str:
        return os.path.relpath((content.root() / target).with_suffix(".ipynb"), path.parent)

    link = _link_writer(path, lang, locate or in_same_tree)
    converted = []
    with language.speaking(lang):
        for cell in cells(path, lang) if page is None else page:
            if cell.kind == "markdown":
                sections = plain.sections(plain.to_markdown(cell.source, link))
                converted += [Cell("markdown", section) for section in sections]
                continue
            metadata = cell.metadata
            if {"hide-input", "hide-cell", "remove-input", "remove-cell"} & set(cell.tags):
                metadata = metadata | {"jupyter": {"source_hidden": True}}
            source = comments.translated(cell.source, lang)
            converted.append(Cell("code", source, metadata=metadata))
    first_code = next((i for i, cell in enumerate(converted) if cell.kind == "code"), None)
    if lang != "en" and first_code is not None:
        choice = f'import os\n\nos.environ["{language.VARIABLE}"] = "{lang}"'
        converted.insert(first_code, Cell("code", choice))
    return as_notebook(converted)
