"""Runs pages' cells, each page in a fresh kernel, and keeps the outputs."""

import asyncio
import os
import re
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError

from npulab import language
from npulab.compiler import choice
from npulab.course import comments, content, notebooks
from npulab.course.myst import Cell
from npulab.course.site import fingerprints, kernels, progress
from npulab.course.site.pages import Page
from npulab.errors import KernelError, SetupError
from npulab.language import _
from npulab.results import Location
from npulab.system import cache

# For each code cell of a page, its outputs in nbformat's form.
Outputs = list[list[dict[str, Any]]]

CELL_LIMIT_S = 600
SLOW_CELL_S = 10
# Each kernel holds torch and a compiler process, about 1 GB together.
MOST_KERNELS = 8
COMMON_IMPORTS = [
    "torch",
    "triton.language",
    "pandas",
    "matplotlib.figure",
    "matplotlib.backends.backend_svg",
    "npulab.api.profiling",
    "npulab.views.display",
]
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]*m")
NAMED_RELEASE = re.compile(r'\bcann="([\d.]+)"')


def without_local_paths(outputs: Any, workspace: Path) -> Any:
    """Rewrites the paths of this machine to the ones that a reader would have."""
    places = {
        str(Path.home()): "~",
        str(content.PACKAGE): "npulab",
        str(content.root()): "npulab",
        sys.base_prefix: "python",
        sys.prefix: ".venv",
        str(cache.cache_folder("")): "~/.cache/npulab",
        str(workspace): ".",
    }
    ours = sorted(places.keys() - {"/", "/usr", "/usr/local"}, key=len, reverse=True)
    place = re.compile(rf"(?:(?<![\w+/])|(?<=\dm))({'|'.join(map(re.escape, ours))})(?![\w-])")
    cell_file = re.compile(rf"{re.escape(tempfile.gettempdir())}/ipykernel_\d+/\d+\.py")

    def clean(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: clean(item) for key, item in value.items()}
        if isinstance(value, list):
            return [clean(item) for item in value]
        if isinstance(value, str):
            return place.sub(lambda match: places[match[1]], cell_file.sub("cell.py", value))
        return value

    return clean(outputs)


async def _run_cell(client: NotebookClient, index: int, cell: Cell, page: Page) -> None:
    where = Location(str(page.english_source), cell.line, cell.source.partition("\n")[0])
    started = time.monotonic()
    try:
        await client.async_execute_cell(client.nb.cells[index], index, execution_count=index + 1)
    except CellTimeoutError:
        message = _("This cell ran for more than {seconds} s.", seconds=CELL_LIMIT_S)
        raise KernelError(message, location=where) from None
    except DeadKernelError:
        raise KernelError(_("Python died in this cell."), location=where) from None
    error = next((o for o in client.nb.cells[index].outputs if o.output_type == "error"), None)
    expected = "raises-exception" in cell.tags
    if error and not expected:
        message = _("This cell failed ({lang}).", lang=page.lang)
        traceback = COLOUR_CODE.sub("", "\n".join(error.traceback))
        raise KernelError(f"{message}\n{traceback}", location=where)
    if expected and not error:
        raise KernelError(_("This cell is tagged raises-exception but ran well."), location=where)
    if any("missing from font" in o.get("text", "") for o in client.nb.cells[index].outputs):
        raise KernelError(
            _("This plot's font lacks some of its characters."),
            _("Show it through `npulab.views.figure`, which uses the reader's fonts."),
            location=where,
        )
    seconds = time.monotonic() - started
    if seconds > SLOW_CELL_S:
        slow = {"name": page.name, "line": cell.line, "seconds": seconds}
        progress.say(_("    {name}, cell at line {line}: {seconds:.0f} s", **slow))


async def run(page: Page, nursery: kernels.Nursery, is_repeat: bool) -> Outputs:
    notebook = nbformat.from_dict(
        notebooks.as_notebook([Cell("code", c.source) for c in page.code])
    )
    client = NotebookClient(notebook, timeout=CELL_LIMIT_S, allow_errors=True, record_timing=False)
    with tempfile.TemporaryDirectory(prefix="npulab-page-", ignore_cleanup_errors=True) as folder:
        workspace = Path(folder) / "notebook"
        workspace.mkdir()
        variables = {"NPULAB_STATIC": "1", language.VARIABLE: page.lang}
        # A page must not say less for having been built on a busy machine.
        variables["NPULAB_SEARCH_SECONDS"] = "120"
        if is_repeat and "NPULAB_TRIAL_SECONDS" not in os.environ:
            # It names the settings that the first edition found, and looks for no more.
            variables["NPULAB_TRIAL_SECONDS"] = "0.001"
        async with nursery.kernel(workspace, variables) as client.kc:
            for index, cell in enumerate(page.code):
                await _run_cell(client, index, cell, page)
    outputs: Outputs = without_local_paths([cell.outputs for cell in notebook.cells], workspace)
    for data in (output.get("data", {}) for cell in outputs for output in cell):
        if "text/html" in data:
            data["text/html"] = comments.translated_listings(data["text/html"], page.lang)
    return outputs


async def _run_all(pages: list[Page], files: list[Path]) -> list[Outputs]:
    cores = asyncio.Semaphore(min(MOST_KERNELS, len(os.sched_getaffinity(0))))
    # A page's editions take turns, so that the second finds the first's kernels compiled.
    turns = {page.name: asyncio.Lock() for page in pages}
    failures: dict[str, KernelError] = {}
    ran: set[str] = set()
    finished = 0

    async def one(page: Page, file: Path) -> Outputs:
        nonlocal finished
        outputs: Outputs = []
        async with turns[page.name], cores:
            if page.name in failures:
                return outputs
            started = time.monotonic()
            try:
                outputs = await run(page, nursery, page.name in ran)
                ran.add(page.name)
                cache.remember(file, outputs)
                verdict = f"{time.monotonic() - started:.0f} s"
            except KernelError as error:
                failures[page.name] = error
                verdict = _("FAILED")
            finished += 1
            progress.say(f"[{finished}/{len(pages)}] {page.name} ({page.lang}): {verdict}")
            return outputs

    needs_torch = any("npulab" in cell.source for page in pages for cell in page.code)
    async with kernels.nursery(COMMON_IMPORTS if needs_torch else []) as nursery:
        results = await asyncio.gather(*map(one, pages, files))
    if failures:
        raise KernelError("\n\n".join(map(str, failures.values())))
    return results


def _releases_in(page: Page) -> set[str]:
    return {release for cell in page.code for release in NAMED_RELEASE.findall(cell.source)}


def _fetch_compilers(pages: list[Page]) -> set[str]:
    """Fetches those that cells name, and gives the releases whose compiler is still missing."""
    missing = set()
    for release in sorted(set().union(*map(_releases_in, pages))):
        try:
            choice.find(choice.series_of(release))
        except SetupError as error:
            missing.add(release)
            warning = _("Building without the compiler of CANN {release}.", release=release)
            progress.say(f"{error}\n{warning}")
    return missing


def outputs_of(pages: list[Page]) -> dict[tuple[str, str], Outputs]:
    """Outputs by page name and language. Pages that pass are kept even if another fails."""
    toolkit = fingerprints.toolkit()
    missing = _fetch_compilers(pages)
    outputs, todo, files = {}, [], []
    for page in pages:
        if page.code:
            lacks = sorted(missing & _releases_in(page))
            file = cache.entry("pages", [page.name, fingerprints.of_page(page, toolkit), *lacks])
            if (saved := cache.recall(file)) is None:
                todo.append(page)
                files.append(file)
            else:
                outputs[page.name, page.lang] = saved
    progress.say(_("Pages to run: {new}; unchanged: {old}.", new=len(todo), old=len(outputs)))
    results = asyncio.run(_run_all(todo, files)) if todo else []
    return outputs | {(p.name, p.lang): result for p, result in zip(todo, results, strict=True)}
