"""A cell's code or output, cut down to what one slide shows."""

from typing import Any

from bs4 import BeautifulSoup, Tag
from markupsafe import Markup

from npulab import views
from npulab.course import comments
from npulab.course.site.execution import COLOUR_CODE
from npulab.course.site.slides import prose
from npulab.course.site.slides.decks import Exhibit, span
from npulab.views.code import code_row, dedented
from npulab.views.markup import join, tag

Output = dict[str, Any]


class Absent(Exception):
    """The output lacks the piece. On a board or under another compiler, that is nobody's fault."""


def _framed(*body: Markup) -> Markup:
    return Markup('<div class="npulab">{}</div>').format(join(*body))


def code(exhibit: Exhibit, english: str, source: str, lang: str) -> Markup:
    """Lines are found in the English source, which has the same rows as a translation's."""
    rows = comments.translated(source, lang).splitlines()
    if exhibit.lines:
        rows = rows[span(english.splitlines(), exhibit.lines) or slice(0)]
    return _framed(tag("div.code.plain", (code_row("", None, row) for row in dedented(rows))))


def _drawn(output: Output) -> Markup:
    data = output.get("data", {})
    if "text/html" in data:
        return Markup(data["text/html"])
    if "text/markdown" in data:
        return _framed(tag("div.scroll", prose.block(data["text/markdown"])))
    if "image/png" in data:
        source = f"data:image/png;base64,{data['image/png']}"
        return Markup('<img src="{}" alt="{}">').format(source, data.get("text/plain", ""))
    text = output.get("text") or data.get("text/plain") or "\n".join(output.get("traceback", []))
    rows = COLOUR_CODE.sub("", text).strip("\n").splitlines()
    # An error is sentences, which may wrap. What a cell prints is often laid out in columns.
    kind = "printed.flowing" if "traceback" in output else "printed"
    return _framed(tag(f"div.code.{kind}", (tag("div", row) for row in rows)))


def _merged(outputs: list[Output]) -> list[Output]:
    """What one `print` after another wrote is one item, however the kernel sent it."""
    items: list[Output] = []
    for output in outputs:
        if items and "text" in output and "text" in items[-1]:
            items[-1] = {"text": items[-1]["text"] + output["text"]}
        else:
            items.append(output)
    return items


def _keep(elements: list[Tag], wanted: slice | None) -> None:
    kept = {id(element) for element in elements[wanted]} if wanted else set()
    if not kept:
        raise Absent
    for element in elements:
        if id(element) not in kept:
            # An operator's name and its bar are two cells of one grid.
            if element.css.match(".n-pair") and (track := element.find_next_sibling()):
                track.decompose()
            element.decompose()


def _nth(number: int) -> slice:
    return slice(number - 1, number)


def _parsed(markup: Markup) -> BeautifulSoup:
    soup = BeautifulSoup(markup, "html.parser")
    # The deck has the views' style sheets once, and no use for a figure's drawing for phones.
    for unused in soup.select("style, svg.n-narrow"):
        unused.decompose()
    return soup


def output(exhibit: Exhibit, outputs: list[Output]) -> Markup:
    items = _merged(outputs)
    if not (items := items[_nth(exhibit.item)] if exhibit.item else items):
        raise Absent
    soup = _parsed(join(map(_drawn, items)))
    if exhibit.part:
        parts = soup.select(".npulab > .n-part") or soup.select(".npulab > .n-finding")
        _keep(list(parts), _nth(exhibit.part))
    if exhibit.lines:
        rows = list(soup.select(".n-code > div, tbody > tr, .n-map > .n-pair"))
        _keep(rows, span([row.get_text() for row in rows], exhibit.lines))
    return Markup(str(soup))


def questions(name: str) -> list[Markup]:
    """The chapter's quiz, a question at a time."""
    fields = _parsed(views.quiz(name).body).select("fieldset")
    return [_framed(tag("form.quiz", Markup(str(field)), autocomplete="off")) for field in fields]
