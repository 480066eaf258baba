"""Writes one edition as an ordinary Jupyter Book of executed notebooks."""

import json
import re
from pathlib import Path
from typing import Any

import yaml

from npulab import language
from npulab.course import comments, content, myst, notebooks
from npulab.course.site import execution, pages
from npulab.course.site.pages import Page
from npulab.language import _

# Tells the Sphinx extension about the edition.
EDITION_FILE = "edition.json"
DOWNLOADS = "_downloads"
WIDGET = "application/vnd.jupyter.widget-view+json"
PAGE_LINK = re.compile(r"\]\((?P<file>[^()\s:]*)\.md(?P<label>#[^()\s]+)?\)")

# In a finding. A slider's other positions are JSON, where the quotes are escaped.
CHAPTER_MENTION = re.compile(r'data-chapter=(?P<quote>\\?")(?P<number>\d+)(?P=quote)')


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def _staged_links(prose: str) -> str:
    # Sphinx finds a label anywhere in the book, but not after a file's name.
    return PAGE_LINK.sub(lambda link: f"]({link['label'] or link['file'] + '.ipynb'})", prose)


def _linked_chapters(html: str, page: Page) -> str:
    def link(mention: re.Match[str]) -> str:
        quote, start = mention["quote"], f"chapters/{int(mention['number']):02}_"
        name = next((name for name in listed if name.startswith(start)), None)
        return f"href={quote}{top}{name}.html{quote}" if name else mention[0]

    top = "../" * page.name.count("/")
    listed = content.listed_pages() if CHAPTER_MENTION.search(html) else []
    return CHAPTER_MENTION.sub(link, html)


def _executed_notebook(page: Page, outputs: execution.Outputs) -> dict[str, Any]:
    notebook = notebooks.as_notebook(page.cells)
    # For Sphinx's warnings. MyST-NB adds 2 to these to get a cell's first line.
    notebook["metadata"]["source_map"] = [cell.line - 2 for cell in page.cells]
    remaining = iter(outputs)
    heading = myst.title(page.cells)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "markdown":
            cell["source"] = _staged_links(cell["source"])
            heading = [heading, *re.findall(r"^#+ (.*)", cell["source"], re.MULTILINE)][-1]
            continue
        cell["outputs"] = next(remaining)
        # Only now, so that both editions have run the same kernels and compiled them once.
        cell["source"] = comments.translated(cell["source"], page.lang)
        alt = _("Figure for “{heading}”", heading=heading)
        cell["metadata"]["mystnb"] = {"image": {"alt": alt}} | cell["metadata"].get("mystnb", {})
        for data in (output.get("data", {}) for output in cell["outputs"]):
            data.pop(WIDGET, None)
            if "text/markdown" in data:
                data["text/markdown"] = _staged_links(data["text/markdown"])
            if "text/html" in data:
                data["text/html"] = _linked_chapters(data["text/html"], page)
    notebook["cells"] = [_as_prose(cell) for cell in notebook["cells"]]
    return notebook


def _as_prose(cell: dict[str, Any]) -> dict[str, Any]:
    """A hidden cell that writes only Markdown becomes that text, so its headings start sections."""
    texts = [output.get("data", {}).get("text/markdown") for output in cell.get("outputs", ())]
    if "remove-input" not in cell["metadata"].get("tags", ()) or not texts or not all(texts):
        return cell
    return {"cell_type": "markdown", "id": cell["id"], "metadata": {}, "source": "\n\n".join(texts)}


def _configuration(lang: str) -> dict[str, Any]:
    text = (content.root() / "_config.yml").read_text(encoding="utf-8")
    settings: dict[str, Any] = yaml.safe_load(text)
    if lang == "zh":
        settings["title"] = _("npulab: fast Triton kernels on Ascend NPUs")
        settings["sphinx"]["config"] |= {
            "language": "zh_CN",
            "nb_code_prompt_show": _("Show"),
            "nb_code_prompt_hide": _("Hide"),
        }
    return settings


def write(
    folder: Path,
    edition: list[Page],
    outputs: dict[tuple[str, str], execution.Outputs],
    has_twin: bool,
) -> None:
    lang = edition[0].lang
    with language.speaking(lang):
        _write(folder / "_config.yml", yaml.safe_dump(_configuration(lang)))
        _write(folder / "_toc.yml", yaml.safe_dump(pages.contents(edition)))
        for page in edition:
            executed = _executed_notebook(page, outputs.get((page.name, lang), []))
            _write(folder / f"{page.name}.ipynb", json.dumps(executed))
            download = notebooks.to_ipynb(page.english_source, lang, page=page.cells)
            text = json.dumps(download, ensure_ascii=False, indent=1)
            _write(folder / DOWNLOADS / f"{page.name}.ipynb", text)
            # A page that is opened from disk may load a script, but no other file.
            _write(
                folder / DOWNLOADS / f"{page.name}.ipynb.js", f"saveNotebook({json.dumps(text)})"
            )
    slides = [page.name for page in edition if page.is_chapter]
    _write(folder / EDITION_FILE, json.dumps({"lang": lang, "twin": has_twin, "slides": slides}))
