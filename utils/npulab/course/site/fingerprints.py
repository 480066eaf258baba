"""Hashes that say whether a page's outputs, or a whole built site, are still current."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from npulab.course import content, notebooks
from npulab.course.site.pages import Page
from npulab.system.cann import package_version

TOOLS = ("ascendnpu-ir", "matplotlib", "numpy", "pandas", "torch", "torch-npu", "triton-ascend")
# These choose where things are kept, which edition is built or how long advice is looked for.
NEUTRAL_VARIABLES = {
    f"NPULAB_{name}"
    for name in (
        "ASCEND_INDEX",
        "CACHE",
        "ENGINE",
        "INSTALL",
        "LANG",
        "SEARCH_SECONDS",
        "STATIC",
        "TORCH_INDEX",
        "TRIAL_SECONDS",
        "VENV",
    )
}
SITE_CODE = Path(__file__).resolve().parent


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _files(folder: Path, leave_out: Iterable[Path] = ()) -> dict[str, str]:
    skipped = set(leave_out)
    return {
        path.relative_to(folder).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
        for path in folder.rglob("*")
        if path.is_file()
        and not any(
            part[0] == "." or part == "__pycache__" for part in path.parts[len(folder.parts) :]
        )
        and skipped.isdisjoint(path.parents)
    }


def toolkit() -> str:
    """All that a cell's output depends on beside its code: npulab, its tools and the machine."""
    from npulab.targets.support.board import find_board

    board = find_board()
    names = (name for name in os.environ if name.startswith(("NPULAB_", "TRITON_", "ASCEND_")))
    return _digest(
        [
            _files(content.PACKAGE, [SITE_CODE, content.PACKAGE / "_course"]),
            {tool: package_version(tool) for tool in TOOLS},
            {name: os.environ[name] for name in names if name not in NEUTRAL_VARIABLES},
            board and board.chip_name,
        ]
    )


def _course_code() -> object:
    files = (_files(content.root() / folder) for folder in ("labs", "solutions"))
    cells = (cell for path in notebooks.chapters() for cell in notebooks.code_cells(path))
    return [
        [{name: sha for name, sha in each.items() if not name.endswith(".md")} for each in files],
        [cell.source for cell in cells if "definition" in cell.tags],
    ]


def of_page(page: Page, toolkit_hash: str) -> str:
    code = [(cell.source, "raises-exception" in cell.tags) for cell in page.code]
    reads_the_course = page.name.startswith(("labs/", "solutions/")) or any(
        word in source for source, _ in code for word in ("npulab.course", "npulab.check")
    )
    return _digest([code, page.lang, toolkit_hash, reads_the_course and _course_code()])


def of_site(solutions: bool, only: str | None) -> str:
    root = content.root()
    folders = [root / name for name in ("chapters", "labs", "solutions", "workshop")]
    settings = [(root / name).read_text(encoding="utf-8") for name in ("_config.yml", "_toc.yml")]
    files = [_files(folder) for folder in (*folders, SITE_CODE)]
    return _digest([files, settings, toolkit(), solutions, only])
