"""Slides, cut from each rendered chapter: its headings, its pictures and its marked prose."""

import html
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from urllib.parse import urljoin, urlsplit

from bs4 import BeautifulSoup, Tag

from npulab import language
from npulab.course.site import templates
from npulab.language import _
from npulab.system.text import width

MARKED = {"slide", "predict", "takeaway"}
PICTURE = "img, svg, canvas, table, .npulab"
# About what fits on a slide, in characters. A picture or a listing counts as most of that.
CAPACITY = 700
PICTURE_WEIGHT = 450


@dataclass
class Slide:
    heading: str
    parts: list[str] = field(default_factory=list)
    weight: int = 0


def _shown(parent: Tag) -> Iterator[tuple[Tag, int]]:
    """The headings and the parts that go on slides, in order, each with the room it takes."""
    for element in parent.find_all(recursive=False):
        classes = set(element.get_attribute_list("class"))
        if element.name in ("h1", "h2", "h3"):
            yield element, 0
        elif classes & MARKED:
            yield element, width(element.get_text())
        elif "cell" in classes and "tag_no-slide" not in classes:
            if "tag_slide" in classes:
                yield from ((code, PICTURE_WEIGHT) for code in element.select(".cell_input"))
            for output in element.select(".cell_output > *"):
                if "tag_slide" in classes or output.name == "img" or output.select_one(PICTURE):
                    yield output, PICTURE_WEIGHT
        elif element.name == "section" or "pst-scrollable-table-container" in classes:
            yield from _shown(element)


def cut(page: str, name: str) -> list[Slide]:
    article = BeautifulSoup(page, "html.parser").select_one("article.bd-article")
    assert article is not None
    for anchor in article.select("a.headerlink"):
        anchor.decompose()
    for link in article.select("a[href]"):
        if not urlsplit(str(link["href"])).scheme:
            link["href"] = ".." + urljoin(f"/{name}.html", str(link["href"]))
    slides: list[Slide] = []
    for element, weight in _shown(article):
        if element.name in ("h1", "h2", "h3"):
            slides.append(Slide(element.decode_contents()))
            continue
        classes, heading = element.get_attribute_list("class"), slides[-1].heading
        if "takeaway" in classes and (title := element.select_one(".admonition-title")):
            box = Slide(title.extract().decode_contents(), [str(element)])
            slides += [box, Slide(heading)]
            continue
        if slides[-1].parts and slides[-1].weight + weight > CAPACITY:
            slides.append(Slide(heading))
        slides[-1].parts.append(str(element))
        slides[-1].weight += weight
        if "predict" in classes:  # What follows a question gives its answer away.
            slides.append(Slide(heading))
    return [slides[0], *(slide for slide in slides[1:] if slide.parts)]


def _write(path: Path, slides: list[Slide], page: str) -> str:
    title = BeautifulSoup(f"<p>{slides[0].heading}</p>", "html.parser").get_text()
    words = {
        "page": _("Back to the book"),
        "index": _("All slides"),
        "previous": _("Previous slide"),
        "next": _("Next slide"),
    }
    values = {"slides": slides, "title": title, "page": page, "words": words}
    text = templates.render("slides.html", lang=language.current(), **values)
    path.write_text(text, encoding="utf-8")
    return title


def write_all(site: Path, chapters: list[str]) -> None:
    folder = site / "slides"
    folder.mkdir(exist_ok=True)
    items = ""
    for name in chapters:
        file = f"{PurePosixPath(name).name}.html"
        slides = cut((site / f"{name}.html").read_text(encoding="utf-8"), name)
        title = _write(folder / file, slides, f"../{name}.html")
        items += f'<li><a href="{file}">{html.escape(title)}</a></li>'
    _write(folder / "index.html", [Slide(_("Slides"), [f"<ul>{items}</ul>"])], "../index.html")
