"""What a page has for finding one's way: its number, the header's links and the sidebar's folds."""

import re
from typing import Any

from bs4 import BeautifulSoup
from docutils import nodes
from sphinx.application import Sphinx

from npulab.course.site import anchors, fault_table, templates
from npulab.language import _

CHAPTER = re.compile(r"chapters/(?!00)(\d\d)_")


def number_chapter(page: str, doctree: nodes.document) -> None:
    if (chapter := CHAPTER.match(page)) and (title := next(doctree.findall(nodes.title), None)):
        title.insert(0, nodes.Text(f"{int(chapter[1])}. "))


def fold_sidebar(
    app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """The theme folds every part of the book or none. This folds the labs and the solutions."""
    contents = context["generate_toctree_html"]

    def draw(*args: Any, **options: Any) -> BeautifulSoup:
        soup: BeautifulSoup = contents(*args, **options)
        for caption in soup.select("p.caption"):
            pages = caption.find_next_sibling("ul")
            if pages and caption.get_text() in (_("Labs"), _("Solutions")):
                is_here = "current" in pages.get_attribute_list("class")
                fold = soup.new_tag("details", attrs={"open": ""} if is_here else {})
                caption.wrap(fold).append(pages)
                caption.wrap(soup.new_tag("summary"))
        return soup

    context["generate_toctree_html"] = draw


def _log_box() -> str:
    return templates.render(
        "log_box.html",
        label=_("Paste the whole log here to see its entry. It stays in your browser."),
        found=_("The log shows:"),
        unknown=_("No known fault shows in this log."),
        too_long=_(
            "That is over {limit:,} characters, which is the most that this box reads. Paste only "
            "the run that failed, or give the file to npulab explain.",
            limit=fault_table.LONGEST_LOG,
        ),
    )


def add_to_page(
    app: Sphinx, name: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    edition, top = app.config.npulab_edition, "../" * name.count("/")
    if edition["twin"] and edition["lang"] == "en":
        context["twin"] = {"text": "中文", "href": f"{top}zh/{name}.html", "lang": "zh"}
    elif edition["twin"]:
        context["twin"] = {"text": "English", "href": f"{top}../{name}.html", "lang": "en"}
    context["error_index"] = anchors.ERRORS in app.env.found_docs and anchors.ERRORS
    context["words"] = {
        "errors": _("Error index"),
        "nothing": _("Nothing was found. Try fewer words."),
        "too_long": _("That is too long to search for. Paste a whole log into the error index."),
    }
    scripts = []
    if name == "search":
        scripts = ["fault_table.js", "faults.js", "search_index.js", "search.js"]
    elif name == anchors.ERRORS:
        scripts = ["fault_table.js", "faults.js", "log_box.js"]
        context["body"] = context["body"].replace("</h1>", f"</h1>{_log_box()}", 1)
    for script in scripts:
        app.add_js_file(script)
