"""The search index: one entry a section, and one for each row that defines something.

It holds plain text, which `static/search.js` scans. So Chinese needs no word list, and a result can
quote its section even when the site is opened from disk.
"""

import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx.environment import BuildEnvironment
from sphinx.util.nodes import traverse_parent

from npulab import faults, language
from npulab.course.site import anchors

UNSEARCHED = (nodes.section, nodes.raw, nodes.comment, nodes.system_message, nodes.math_block)


def _words(node: nodes.Node, code: list[str]) -> str:
    """A section's own prose. Its listings go to `code`, and what its cells print is left out."""
    if isinstance(node, nodes.Text):
        return str(node)
    assert isinstance(node, nodes.Element)
    if isinstance(node, UNSEARCHED) or "cell_output" in node["classes"] or anchors.is_term(node):
        return ""
    if isinstance(node, nodes.literal_block):
        code.append(node.astext())
        return ""
    text = "".join(_words(child, code) for child in node.children)
    return text if isinstance(node, nodes.Inline) else f"{text} "


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _fault(anchor: str) -> dict[str, Any]:
    name = anchor.removeprefix("error-")
    editions = []
    for lang in language.LANGUAGES:
        with language.speaking(lang):
            editions.append(faults.by_id(name))
    fault = faults.by_id(name)
    other = [f"{each.title} {each.cause}" for each in editions if each != fault]
    names = [name, *fault.names, *(each.title for each in editions)]
    return {"kind": "fault", "names": names, "code": " ".join([fault.example, *other])}


def _section(page: str, section: nodes.section) -> dict[str, Any]:
    title, *body = section.children
    code: list[str] = []
    prose = _tidy(" ".join(_words(child, code) for child in body))
    paragraphs = (child for child in body if isinstance(child, nodes.paragraph))
    # The book sets a term in italics where it explains it.
    defined = [_tidy(term.astext()) for p in paragraphs for term in p.findall(nodes.emphasis)]
    entry = {
        "anchor": anchors.address(section),
        "title": title.astext(),
        "text": prose,
        "code": _tidy(" ".join(code)),
        "defines": defined,
    }
    known = (f"error-{fault.id}" for fault in faults.all_faults())
    is_fault = page == anchors.ERRORS and entry["anchor"] in known
    return entry | (_fault(entry["anchor"]) if is_fault else {})


def _term(page: str, row: nodes.row) -> dict[str, Any]:
    first, *rest = (_tidy(cell.astext()) for cell in row.children)
    entry: dict[str, Any] = {"anchor": row["ids"][0], "kind": "term"}
    if page == anchors.GLOSSARY:
        other, meaning = rest
        # As in "unified buffer (UB)" and "load, store".
        parts = re.split(r"[,()、（）]", f"{first},{other}")
        names = [first, other, *filter(None, map(str.strip, parts))]
        title = first if first.lower() == other.lower() else f"{first} · {other}"
        return entry | {"title": title, "text": meaning, "names": list(dict.fromkeys(names))}
    name = first.partition("(")[0]
    # `table` and `error` are ordinary words too, until they stand behind their module.
    section = next(iter(traverse_parent(row, nodes.section)))
    module = "views" if anchors.address(section) == "api-views" else "npulab"
    names = [f"{module}.{name}" if page == anchors.API else name]
    return entry | {"title": name, "text": " ".join([first, *rest]), "names": names}


def _entries(page: str, doctree: nodes.document) -> Iterator[dict[str, Any]]:
    yield from (_section(page, section) for section in doctree.findall(nodes.section))
    yield from (_term(page, row) for row in doctree.findall(nodes.row) if anchors.is_term(row))


def index(environment: BuildEnvironment) -> list[dict[str, Any]]:
    return [
        {
            "name": page,
            "title": environment.titles[page].astext(),
            "entries": list(_entries(page, environment.get_doctree(page))),
        }
        for page in sorted(environment.titles)
    ]
