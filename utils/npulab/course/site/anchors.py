"""Places in a page that search and the language switch can name, alike in both editions."""

import functools
from collections import Counter
from pathlib import Path

import yaml
from docutils import nodes

from npulab import language

API = "chapters/reference/api"
ERRORS = "chapters/reference/errors"
GLOSSARY = "chapters/reference/glossary"


def address(section: nodes.section) -> str:
    """Its label if it has one, which outlives a change of its heading."""
    document = section.document
    assert document is not None
    labels = (document.nameids[name] for name in section["names"] if document.nametypes.get(name))
    return str(next(labels, section["ids"][0]))


def is_term(node: nodes.Element) -> bool:
    return isinstance(node, nodes.row) and bool(node["ids"])


def _term(page: str, row: nodes.row) -> str:
    """The name that a row of a reference table defines, if it defines one."""
    if page == GLOSSARY:
        return row[0 if language.current() == "en" else 1].astext()
    code = next(row[0].findall(nodes.literal), None)
    leads = code is not None and row[0].astext().startswith(code.astext())
    return code.astext().partition("(")[0] if code and leads else ""


@functools.cache
def former(lang: str) -> dict[str, dict[str, str]]:
    table = yaml.safe_load(Path(__file__).with_name("former_anchors.yml").read_bytes())
    return dict(table[lang])


def _keep_former(page: str, sections: list[nodes.section]) -> None:
    headings = {"": sections[0]} | {section[0].astext(): section for section in sections}
    for anchor, heading in former(language.current()).get(page, {}).items():
        if heading in headings:
            # Sphinx may since have given that number to another section.
            for number, section in enumerate(sections):
                section["ids"] = [f"s{number}" if one == anchor else one for one in section["ids"]]
            headings[heading]["ids"].append(anchor)


def add(page: str, doctree: nodes.document) -> None:
    # A heading's own anchor is made of its words, which differ between the editions.
    sections = list(doctree.findall(nodes.section))
    for number, section in enumerate(sections):
        section["ids"].append(f"section-{number}")
    if sections:
        _keep_former(page, sections)
    used: Counter[str] = Counter()
    bodies = doctree.findall(nodes.tbody) if page in (API, ERRORS, GLOSSARY) else ()
    for row in (row for body in bodies for row in body.findall(nodes.row)):
        if term := _term(page, row):
            name = nodes.make_id(f"term {term}")
            used[name] += 1
            row["ids"].append(name if used[name] == 1 else f"{name}-{used[name]}")
