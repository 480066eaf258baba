"""The Chinese edition of a page: its prose, a marker for each code cell, and a few labels.

python -m npulab.course.translations draft|stamp|check [PAGE ...]
"""

import argparse
import dataclasses
import hashlib
import re
import sys
from pathlib import Path

from npulab.course import content, myst
from npulab.errors import InputError, NpulabError
from npulab.language import _
from npulab.results import Location
from npulab.system.files import write_atomically

MARKER = re.compile(r"<!--\s*cell\b.*-->\s*")
COMMAND = "python -m npulab.course.translations"


def twin(page: Path) -> Path:
    """`chapters/zh/NAME.md` for a chapter, `chapters/zh/reference/NAME.md` for a reference page."""
    if page.parent.name == "reference":
        return page.parents[1] / "zh" / "reference" / page.name
    return page.parent / "zh" / page.name


def _english(page: Path) -> list[myst.Cell]:
    return myst.parse(page.read_text(encoding="utf-8"), str(page))


def fingerprint(cells: list[myst.Cell]) -> str:
    """Covers the prose and the places of the cells. Code is shared, so it cannot go stale."""
    words = " ".join(cell.source if cell.kind == "markdown" else "\0" for cell in cells).split()
    return "sha256-" + hashlib.sha256(" ".join(words).encode()).hexdigest()[:12]


def _relabel(cell: myst.Cell, labels: dict[str, str]) -> myst.Cell:
    if not labels or "definition" in cell.tags:
        return cell
    literal = '"(' + "|".join(map(re.escape, labels)) + ')"'
    source = re.sub(literal, lambda match: f'"{labels[match[1]]}"', cell.source)
    return dataclasses.replace(cell, source=source)


def _read(page: Path) -> tuple[str, dict[str, str], list[str]]:
    """A translation's stamp, labels and lines. The front matter's lines are blanked."""
    path = twin(page)
    if not path.is_file():
        raise InputError(
            _("{path} is missing.", path=path),
            _("Start it with `{command} draft {name}`.", command=COMMAND, name=page.stem),
        )
    lines = path.read_text(encoding="utf-8").splitlines()
    where = Location(str(path), 1)
    settings, taken = myst.front_matter(lines, where)
    labels = settings.get("labels") or {}
    if not isinstance(labels, dict) or not all(
        isinstance(text, str) and '"' not in text for pair in labels.items() for text in pair
    ):
        message = _("`labels` must map text to text, with no double quote inside either.")
        raise InputError(message, location=where)
    return str(settings.get("translates", "")), labels, [""] * taken + lines[taken:]


def translated(page: Path) -> list[myst.Cell]:
    """The page's code cells, set in its Chinese prose."""
    name = str(twin(page))
    labels, lines = _read(page)[1:]
    code = [cell for cell in _english(page) if cell.kind == "code"]
    markers = []
    for block in myst.blocks(lines, name):
        if block.directive == "code-cell":
            raise InputError(
                _("A translation holds no code cell."),
                _("Write `<!-- cell -->` in its place."),
                location=Location(name, block.start + 1),
            )
        if MARKER.fullmatch(block.lines[0]):
            markers.append(block.start)
    if len(markers) != len(code):
        counts = {"path": name, "markers": len(markers), "cells": len(code)}
        raise InputError(
            _("{path} has {markers} cell markers for {cells} code cells.", **counts),
            _("Put `<!-- cell -->` on a line of its own where each code cell goes."),
        )
    cells: list[myst.Cell] = []
    start = 0
    for marker, cell in zip(markers, code, strict=True):
        cells += [*myst.prose_cells(lines[start:marker], start), _relabel(cell, labels)]
        start = marker + 1
    return cells + myst.prose_cells(lines[start:], start)


def check(page: Path) -> None:
    """Raises if the translation is missing, does not fit the page, or is older than its prose."""
    translated(page)
    stamped, labels = _read(page)[:2]
    english = _english(page)
    code = [c.source for c in english if c.kind == "code" and "definition" not in c.tags]
    for label in labels:
        if not any(f'"{label}"' in source for source in code):
            raise InputError(
                _('{path}: no cell has the label "{label}".', path=twin(page), label=label),
                _("A label is a whole string in double quotes, outside `definition` cells."),
            )
    if stamped != fingerprint(english):
        raise InputError(
            _("{path} is older than the English prose.", path=twin(page)),
            _("Update it, then run `{command} stamp {name}`.", command=COMMAND, name=page.stem),
        )


def stamp(page: Path) -> None:
    """Records that the translation has been read against today's English."""
    translated(page)
    lines = twin(page).read_text(encoding="utf-8").splitlines()
    taken = myst.front_matter(lines, Location(str(twin(page)), 1))[1]
    kept = [line for line in lines[:taken][1:-1] if not line.startswith("translates:")]
    head = ["---", f"translates: {fingerprint(_english(page))}", *kept, "---"]
    write_atomically(twin(page), "\n".join([*head, *lines[taken:], ""]))
    check(page)


def draft(page: Path) -> None:
    """Writes the English prose with the markers in place, to be translated."""
    if twin(page).exists():
        raise InputError(_("{path} exists already.", path=twin(page)))
    pieces = ["---\nlabels: {}\n---"]
    for cell in _english(page):
        hint = re.sub(r"-{2,}|>", "", cell.source.partition("\n")[0])[:60]
        pieces.append(cell.source if cell.kind == "markdown" else f"<!-- cell: {hint} -->")
    write_atomically(twin(page), "\n\n".join(pieces) + "\n")


def main(argv: list[str] | None = None) -> int:
    actions = {"draft": draft, "stamp": stamp, "check": check}
    parser = argparse.ArgumentParser(prog=COMMAND)
    parser.add_argument("action", choices=actions)
    parser.add_argument("pages", nargs="*", metavar="PAGE")
    args = parser.parse_args(argv)
    if not args.pages and args.action != "check":
        parser.error(_("name the pages"))
    status = 0
    for name in args.pages or content.listed_pages():
        try:
            actions[args.action](content.find_page(name))
        except NpulabError as error:
            print(error, file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
