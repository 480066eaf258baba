"""Splits a MyST notebook into cells. It needs no Jupyter package: a GPU machine has none."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from npulab.errors import InputError
from npulab.language import _
from npulab.results import Location

FENCE = re.compile(r"(?P<indent> *)(?P<mark>`{3,}|~{3,}|:{3,})(?P<info>.*)")
DIRECTIVE = re.compile(r"\s*\{(?P<name>[\w:-]+)\}\s*(?P<argument>.*)")
OPTION = re.compile(r":([\w-]+):(.*)")
LABEL = re.compile(r"^\(([\w.:-]+)\)=[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Cell:
    """`line` is where the source starts in its file."""

    kind: Literal["markdown", "code"]
    source: str
    line: int = 1
    metadata: dict[str, Any] = field(default_factory=dict)

    @property
    def tags(self) -> tuple[str, ...]:
        return tuple(self.metadata.get("tags", ()))


@dataclass(frozen=True)
class Passage:
    """One line of prose, or a whole fenced block. `start` counts from 0."""

    start: int
    lines: list[str]
    fenced: bool = False
    directive: str = ""
    argument: str = ""


def blocks(lines: list[str], name: str = "") -> Iterator[Passage]:
    start = 0
    while start < len(lines):
        fence = FENCE.match(lines[start])
        if not fence or (fence["mark"][0] == "`" and re.search(r"```", fence["info"])):
            yield Passage(start, [lines[start]])
            start += 1
            continue
        closing = re.compile(rf" *{fence['mark']}{fence['mark'][0]}*\s*")
        end = next((i for i in range(start + 1, len(lines)) if closing.fullmatch(lines[i])), None)
        if end is None:
            raise InputError(
                _("This block is never closed."),
                _("End it with {mark}; an outer block needs a longer fence.", mark=fence["mark"]),
                location=Location(name, start + 1, lines[start]),
            )
        directive = DIRECTIVE.match(fence["info"])
        words = (directive["name"], directive["argument"].strip()) if directive else ("", "")
        yield Passage(start, lines[start : end + 1], True, *words)
        start = end + 1


def mapping(lines: list[str], where: Location) -> dict[str, Any]:
    try:
        value = yaml.safe_load("\n".join(lines)) or {}
    except yaml.YAMLError as error:
        value = str(error)
    if not isinstance(value, dict):
        message = _("These settings are not a YAML mapping: {why}", why=value)
        raise InputError(message, location=where)
    return value


def front_matter(lines: list[str], where: Location) -> tuple[dict[str, Any], int]:
    """The settings between two `---` lines, and how many lines they take."""
    if lines[:1] != ["---"] or "---" not in lines[1:]:
        return {}, 0
    end = lines.index("---", 1)
    return mapping(lines[1:end], where), end + 1


def option_count(lines: list[str]) -> int:
    return next((i for i, line in enumerate(lines) if not OPTION.match(line)), len(lines))


def _cell(
    kind: Literal["markdown", "code"], lines: list[str], start: int, metadata: dict[str, Any]
) -> Cell:
    blank = next((i for i, line in enumerate(lines) if line.strip()), 0)
    return Cell(kind, "\n".join(lines[blank:]).rstrip(), start + blank + 1, metadata)


def prose_cells(lines: list[str], start: int) -> list[Cell]:
    cell = _cell("markdown", lines, start, {})
    return [cell] if cell.source else []


def _code_cell(block: Passage, name: str) -> Cell:
    where = Location(name, block.start + 1, block.lines[0])
    body = block.lines[1:-1]
    metadata, taken = front_matter(body, where)
    if not taken:
        taken = option_count(body)
        metadata = mapping([line[1:] for line in body[:taken]], where)
    if not isinstance(metadata.get("tags", []), list):
        raise InputError(_("Write tags as a list, as in `:tags: [definition]`."), location=where)
    return _cell("code", body[taken:], block.start + 1 + taken, metadata)


def parse(text: str, name: str = "") -> list[Cell]:
    """`name` is the file that errors name."""
    lines = text.splitlines()
    start = front_matter(lines, Location(name, 1))[1]
    lines[:start] = [""] * start
    cells: list[Cell] = []
    for block in blocks(lines, name):
        if block.directive == "code-cell" or block.lines[0].startswith("+++"):
            cells += prose_cells(lines[start : block.start], start)
            cells += [_code_cell(block, name)] if block.fenced else []
            start = block.start + len(block.lines)
        elif block.directive and any("```{code-cell}" in line for line in block.lines):
            raise InputError(
                _("A code cell inside another block would not run."),
                _("Move it out; the tag `hide-cell` folds a cell."),
                location=Location(name, block.start + 1, block.lines[0]),
            )
    return cells + prose_cells(lines[start:], start)


def title(cells: list[Cell]) -> str:
    lines = (line for cell in cells if cell.kind == "markdown" for line in cell.source.split("\n"))
    return next((line[2:].strip() for line in lines if line.startswith("# ")), "")
