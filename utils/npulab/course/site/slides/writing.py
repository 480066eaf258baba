"""Writes an edition's decks as HTML, and the page that lists them."""

from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from markupsafe import Markup

from npulab import language, quizzes
from npulab.course import myst, notebooks
from npulab.course.site import navigation, progress, templates
from npulab.course.site.execution import Outputs
from npulab.course.site.pages import Page
from npulab.course.site.slides import exhibits, prose
from npulab.course.site.slides.decks import Exhibit, Slide
from npulab.errors import InputError
from npulab.language import _
from npulab.views.markup import asset


@dataclass(frozen=True)
class Figure:
    body: Markup
    label: str = ""
    classes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sheet:
    """A slide in one language, as HTML."""

    heading: str
    text: str = ""
    answer: str = ""
    notes: str = ""
    figures: list[Figure] = field(default_factory=list)


def _figure(exhibit: Exhibit, index: int, slide: Slide, page: Page, outputs: Outputs) -> Figure:
    label = prose.inline(exhibit.en if page.lang == "en" else exhibit.zh)
    if exhibit.code:
        english = notebooks.code_cells(page.english_source)[index].source
        return Figure(exhibits.code(exhibit, english, page.code[index].source, page.lang), label)
    try:
        body = exhibits.output(exhibit, outputs[index])
    except exhibits.Absent:
        message = _(
            "{place}: the output of `{text}` lacks the piece asked for, so all of it is shown.",
            place=f"{slide.where.file}:{slide.where.line}",
            text=exhibit.output,
        )
        progress.warn(message)
        whole = exhibits.output(Exhibit(), outputs[index]) if outputs[index] else Markup()
        return Figure(whole, label, ("uncut",))
    return Figure(body, label, tuple(f"without-{piece}" for piece in exhibit.without))


def _sheet(slide: Slide, page: Page, outputs: Outputs) -> Sheet:
    words = slide.words[page.lang]
    figures = [_figure(exhibit, index, slide, page, outputs) for exhibit, index in slide.exhibits]
    try:
        text, answer, notes = map(prose.block, (words.text, words.answer, words.notes))
        return Sheet(prose.inline(words.heading), text, answer, notes, figures)
    except InputError as error:
        raise InputError(error.message, location=slide.where) from None


def _summary(page: Page) -> list[Sheet]:
    lines = "\n".join(cell.source for cell in page.cells if cell.kind == "markdown").splitlines()
    boxes = [box for box in myst.blocks(lines) if box.lines[1:2] == [":class: takeaway"]]
    notes = prose.block(_("Ask the class which slide showed each of these."))
    return [
        Sheet(prose.inline(box.argument), prose.block("\n".join(box.lines[2:-1])), notes=notes)
        for box in boxes[-1:]
    ]


def _questions(name: str) -> list[Sheet]:
    if name not in quizzes.names():
        return []
    notes = _(
        "Take a vote. Click a wrong answer to see why it is wrong; going on shows the right one."
    )
    drawn = exhibits.questions(name)
    return [
        Sheet(
            _("Question {number} of {count}", number=number, count=len(drawn)),
            notes=prose.block(notes),
            figures=[Figure(question)],
        )
        for number, question in enumerate(drawn, 1)
    ]


def _write(path: Path, template: str, has_twin: bool, **values: object) -> None:
    lang = language.current()
    other = ("zh", "中文", "../zh/slides/") if lang == "en" else ("en", "English", "../../slides/")
    twin = {"lang": other[0], "text": other[1], "href": other[2] + path.name} if has_twin else None
    words = {
        "answer": _("Answer"),
        "book": _("Back to the book"),
        "index": _("All slides"),
        "next": _("Next slide"),
        "notes": _("Notes"),
        "overview": _("Overview"),
        "previous": _("Previous slide"),
        "print": _("Print or save as PDF"),
        "screen": _("Full screen"),
        "speaker": _("Speaker's window"),
    }
    text = templates.render(template, lang=lang, twin=twin, words=words, **values)
    path.write_text(text, encoding="utf-8")


def write(
    folder: Path,
    edition: list[Page],
    decks: dict[str, list[Slide]],
    outputs: dict[tuple[str, str], Outputs],
    has_twin: bool,
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    listed = []
    with language.speaking(edition[0].lang):
        for page in (page for page in edition if page.is_chapter):
            name = PurePosixPath(page.name).name
            title = prose.inline(myst.title(page.cells))
            number = navigation.CHAPTER.match(page.name)
            chapter = _("Chapter {number}", number=int(number[1])) if number else ""
            ran = outputs.get((page.name, page.lang), [])
            sheets = [_sheet(slide, page, ran) for slide in decks[page.name]] or [Sheet("")]
            sheets += [*_summary(page), *_questions(name)]
            deck = {"file": f"{name}.html", "chapter": chapter, "title": title, "sheets": sheets}
            style = asset("style.css") + asset("questions.css")
            _write(folder / f"{name}.html", "slides.html", has_twin, style=style, **deck)
            listed.append(deck)
        keys = _(
            "→, ↓, Space and Page Down go on, and first open an answer; ←, ↑ and Page Up go back. "
            "Hold Shift to give an arrow to a slider. O is the overview, N the notes, "
            "S a speaker's window, F full screen and B a black screen."
        )
        _write(
            folder / "index.html",
            "decks.html",
            has_twin,
            title=_("Slides"),
            decks=listed,
            keys=keys,
        )
