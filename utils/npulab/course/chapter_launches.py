"""Runs a chapter's cells and saves each distinct launch that they make:
`python -m npulab.course.chapter_launches CHAPTER FOLDER`. The self-test gives each chapter a
process of its own, as a learner's notebook has."""

import json
import re
import sys
import traceback
from pathlib import Path
from typing import Any

from npulab.course import notebooks
from npulab.course.myst import Cell
from npulab.launching import capture
from npulab.launching.launch import Launch
from npulab.results import Finding
from npulab.targets.support import resolver

FAILED_CELLS = "failed-cells.jsonl"


class _Collector:
    """A launch is saved before it changes its tensors, and kept only if it then succeeds:
    chapters make launches that fail on purpose."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._kept: set[str] = set()

    def before(self, launch: Launch) -> None:
        if launch.fingerprint() not in self._kept:
            resolver.current().target.kept(launch).save(self._folder / "pending")

    def after(self, launch: Launch, _hazards: list[Finding]) -> None:
        if launch.fingerprint() not in self._kept:
            (self._folder / "pending").rename(self._folder / f"{len(self._kept):05}.pt")
            self._kept.add(launch.fingerprint())


def collect(chapter: Path, folder: Path) -> None:
    collector = _Collector(folder)
    scope: dict[str, Any] = {"__name__": "__main__", "display": lambda *shown, **how: None}
    for cell in notebooks.code_cells(chapter):
        try:
            with capture.watching(capture.Watcher(collector.before, collector.after)):
                _run_cell(cell, folder / f"line{cell.line}" / f"{chapter.stem}.py", scope)
        except Exception as error:
            if "raises-exception" not in cell.tags:
                traceback.print_exc()
                failure = {"line": cell.line, "error": f"{type(error).__name__}: {error}"}
                with open(folder / FAILED_CELLS, "a", encoding="utf-8") as file:
                    file.write(json.dumps(failure) + "\n")


def _run_cell(cell: Cell, file: Path, scope: dict[str, Any]) -> None:
    """Jupyter's magics and shell lines are left out: they launch nothing in this process."""
    if cell.source.startswith("%%"):
        return
    source = "\n" * (cell.line - 1) + re.sub(r"(?m)^[%!].*", "", cell.source) + "\n"
    # Triton reads a kernel's source back from its file.
    file.parent.mkdir()
    file.write_text(source, "utf-8")
    exec(compile(source, str(file), "exec", dont_inherit=True), scope)


if __name__ == "__main__":
    collect(Path(sys.argv[1]), Path(sys.argv[2]))
