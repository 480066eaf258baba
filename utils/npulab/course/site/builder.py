"""The build, from the course's files to a folder of HTML."""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from npulab import language
from npulab.course.site import execution, fingerprints, pages, progress, publishing, staging
from npulab.course.site.pages import Page
from npulab.course.site.slides import decks, writing
from npulab.errors import KernelError
from npulab.language import _

JUPYTER_BOOK = f"import {__package__}; from jupyter_book.cli.main import main; main()"
UNRESOLVED_LINKS = ("myst.xref_missing", "undefined label", "unknown document")


def stage(folder: Path, solutions: bool = True, only: str | None = None) -> list[list[Page]]:
    """Runs the pages and writes a book for each language, in `folder/en` and `folder/zh`."""
    editions = [
        pages.preview(only, lang, solutions) if only else pages.edition(lang, solutions)
        for lang in language.LANGUAGES
    ]
    editions = [edition for edition in editions if edition]
    slides = {page.name: decks.read(page) for page in editions[0] if page.is_chapter}
    outputs = execution.outputs_of([page for edition in editions for page in edition])
    for edition in editions:
        book, has_twin = folder / edition[0].lang, len(editions) > 1
        staging.write(book, edition, outputs, has_twin)
        writing.write(book / staging.DOWNLOADS / "slides", edition, slides, outputs, has_twin)
    return editions


def render(folder: Path, edition: list[Page]) -> Path:
    """Renders a staged edition and gives its folder of HTML. A Sphinx warning is an error."""
    lang = edition[0].lang
    book = folder / lang
    done = subprocess.run(
        [sys.executable, "-c", JUPYTER_BOOK, "build", "--quiet", str(book)],
        env=os.environ | {language.VARIABLE: lang, "PYTHONWARNINGS": "ignore"},
        capture_output=True,
        text=True,
    )
    log = execution.COLOUR_CODE.sub("", done.stderr)
    for page in edition:
        log = log.replace(str(book / f"{page.name}.ipynb"), str(page.source))
    is_preview = any(page.placeholder for page in edition)
    problems = []
    for line in filter(str.strip, log.splitlines()):
        # A label that a cell writes is unknown until that page has run.
        if is_preview and any(sign in line for sign in UNRESOLVED_LINKS):
            progress.say(line)
        else:
            problems.append(line)
    if problems or done.returncode:
        raise KernelError("\n".join([_("Sphinx found faults ({lang}):", lang=lang), *problems]))
    return book / "_build" / "html"


def build(output: Path, solutions: bool = True, only: str | None = None) -> Path:
    """Builds the site in `output`, and gives the page to open. A failure leaves `output` alone."""
    publishing.manifest(output)
    fingerprint = fingerprints.of_site(solutions, only)
    with tempfile.TemporaryDirectory(prefix="npulab-site-") as name:
        folder = Path(name).resolve()
        editions = stage(folder, solutions, only)
        progress.say(_("Rendering the pages."))
        with ThreadPoolExecutor() as pool:
            site, *others = pool.map(lambda edition: render(folder, edition), editions)
        for other, edition in zip(others, editions[1:], strict=True):
            shutil.move(other, site / edition[0].lang)
        publishing.publish(site, output, fingerprint)
    first = next(page.name for page in editions[0] if not page.placeholder)
    return output / (f"{first}.html" if only else "index.html")


def is_current(output: Path) -> bool:
    """Whether `output` holds the whole site, built from the files as they are now."""
    return bool(publishing.manifest(output)["fingerprint"] == fingerprints.of_site(True, None))
