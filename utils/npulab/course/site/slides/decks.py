"""Reads `chapters/slides/NAME.yml`, and finds the cells that it names."""

import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal

import pydantic
import yaml

from npulab.course import content
from npulab.course.myst import Cell
from npulab.course.site import progress
from npulab.course.site.pages import Page
from npulab.errors import InputError
from npulab.language import _
from npulab.results import Location

WORDS = re.compile(
    r"# (?P<heading>[^\n]+)\n(?P<text>.*?)(?:^Answer:(?P<answer>.*?))?^Notes:(?P<notes>.*)",
    re.DOTALL | re.MULTILINE,
)
# slides.css hides each of these.
Piece = Literal[
    "caption", "dashboard", "findings", "fix", "pipes", "shortlist", "small-print", "timeline"
]


class Exhibit(pydantic.BaseModel, extra="forbid", frozen=True):
    """`code` or `output` is a piece of one cell's English source."""

    code: str = ""
    output: str = ""
    lines: tuple[str, str] | None = None
    item: pydantic.PositiveInt | None = None
    part: pydantic.PositiveInt | None = None
    without: tuple[Piece, ...] = ()
    en: str = ""
    zh: str = ""


class _Entry(pydantic.BaseModel, extra="forbid"):
    show: list[Exhibit] = []
    en: str
    zh: str


@dataclass(frozen=True)
class Words:
    """All in Markdown."""

    heading: str
    text: str
    answer: str = ""
    notes: str = ""


@dataclass(frozen=True)
class Slide:
    """Each exhibit comes with its cell's place among the chapter's code cells."""

    words: dict[str, Words]
    exhibits: list[tuple[Exhibit, int]]
    where: Location


def span(rows: list[str], lines: tuple[str, str]) -> slice | None:
    """From the first row that holds one text to the next row, or the same, that holds the other."""
    first = next((i for i, row in enumerate(rows) if lines[0] in row), len(rows))
    last = next((i for i in range(first, len(rows)) if lines[1] in rows[i]), None)
    return None if last is None else slice(first, last + 1)


def _cell_of(exhibit: Exhibit, cells: list[Cell], where: Location) -> int:
    if bool(exhibit.code) == bool(exhibit.output):
        raise InputError(_("Give each entry of `show` either `code` or `output`."), location=where)
    text = exhibit.code or exhibit.output
    found = [index for index, cell in enumerate(cells) if text in cell.source]
    if len(found) != 1:
        raise InputError(
            _("{count} cells of the chapter hold `{text}`.", count=len(found), text=text),
            _("Quote a piece of code that exactly one cell has."),
            location=where,
        )
    rows = cells[found[0]].source.splitlines()
    if exhibit.code and exhibit.lines and not span(rows, exhibit.lines):
        first, last = exhibit.lines
        message = _("That cell has no lines from `{first}` to `{last}`.", first=first, last=last)
        raise InputError(message, location=where)
    return found[0]


def _words(text: str, where: Location) -> Words:
    if not (match := WORDS.fullmatch(text)):
        raise InputError(
            _("A slide starts with `# ` and its heading, and ends with `Notes:` and its notes."),
            location=where,
        )
    return Words(**{name: part.strip() for name, part in match.groupdict("").items()})


def _slide(entry: object, cells: list[Cell], where: Location) -> Slide:
    try:
        written = _Entry.model_validate(entry)
    except pydantic.ValidationError as error:
        why = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise InputError(_("This is no slide: {why}", why=why), location=where) from None
    words = {"en": _words(written.en, where), "zh": _words(written.zh, where)}
    return Slide(words, [(each, _cell_of(each, cells, where)) for each in written.show], where)


def read(chapter: Page) -> list[Slide]:
    """The deck of an English page. It needs no output, so a fault shows before any cell runs."""
    path = content.root() / "chapters" / "slides" / f"{PurePosixPath(chapter.name).name}.yml"
    if not path.is_file():
        progress.warn(_("{path} is missing, so the slides only sum the chapter up.", path=path))
        return []
    try:
        loader = yaml.SafeLoader(path.read_bytes())
        tree = loader.get_single_node()
        if not isinstance(tree, yaml.SequenceNode):
            raise InputError(_("A deck is a list of slides."), location=Location(str(path), 1))
        entries = [(loader.construct_document(node), node.start_mark.line) for node in tree.value]
    except yaml.YAMLError as error:
        raise InputError(_("{path} is not YAML: {why}", path=path, why=error)) from None
    return [_slide(entry, chapter.code, Location(str(path), line + 1)) for entry, line in entries]
