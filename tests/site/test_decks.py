"""Reading a deck, and cutting a chapter's cells down to its slides."""

import pytest
from bs4 import BeautifulSoup

from npulab import views
from npulab.course import notebooks
from npulab.course.site import pages
from npulab.course.site.slides import decks, exhibits, writing
from npulab.course.site.slides.decks import Exhibit
from npulab.errors import InputError

WORDS = '  en: "# A\\nNotes: a"\n  zh: "# 甲\\nNotes: 乙"\n'


def read(course, text):
    (course / "chapters/slides/01_sample.yml").write_text(text, encoding="utf-8")
    return decks.read(pages.edition("en", solutions=True)[1])


def shown(outputs, **choice):
    return BeautifulSoup(exhibits.output(Exhibit(**choice), outputs), "html.parser")


def drawn(view):
    return {"data": {"text/html": view.html}}


def test_every_chapter_has_a_deck_that_fits_its_cells():
    for path in notebooks.chapters():
        page = pages.Page(f"chapters/{path.stem}", "en", path, notebooks.cells(path))
        deck = decks.read(page)
        assert len(deck) >= 5, path.stem
        for lang in ("en", "zh"):
            words = [slide.words[lang] for slide in deck]
            assert len({each.heading for each in words}) == len(deck), path.stem
            assert all(each.notes for each in words), path.stem
        for slide in deck:
            assert bool(slide.words["en"].answer) == bool(slide.words["zh"].answer), slide.where


@pytest.mark.parametrize(
    ("entry", "complaint"),
    [
        ("show: [{output: nowhere}]", "0 cells of the chapter hold `nowhere`"),
        ("show: [{code: NAME}]", "2 cells of the chapter hold `NAME`"),
        ("show: [{code: import os, lines: [NAME, import]}]", "no lines from `NAME` to `import`"),
        ("show: [{code: import os, output: HTML}]", "either `code` or `output`"),
        ("show: [{output: HTML, without: [badge]}]", "show.0.without.0"),
        ("shows: []", "shows: Extra inputs"),
    ],
)
def test_a_slide_that_does_not_fit_its_chapter_is_named_by_its_line(course, entry, complaint):
    with pytest.raises(InputError, match=complaint) as refusal:
        read(course, f"- show: []\n{WORDS}- {entry}\n{WORDS}")
    assert "01_sample.yml:4" in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "a list of slides"),
        ("- [", "is not YAML"),
        ('- en: "# A\\nNotes: a"', "zh: Field required"),
        ('- {en: "No heading", zh: "没有标题"}', "starts with `# `"),
    ],
)
def test_a_damaged_deck_is_refused(course, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(course, text)


def test_code_is_cut_by_its_english_lines_and_shown_in_the_editions_words():
    english = 'if x:\n    a = "before"\n    b = 2\nc = 3'
    lines = Exhibit(lines=("before", "b ="))
    cut = exhibits.code(lines, english, english.replace("before", "之前"), "zh")
    rows = BeautifulSoup(cut, "html.parser").select(".n-text")
    assert [row.get_text() for row in rows] == ['a = "之前"', "b = 2"]
    assert rows[0]["style"] == "--indent:0ch"


def test_a_cut_table_keeps_its_provenance():
    table = views.table([{"tile": name, "µs": 1.5} for name in ("S", "M", "L")], "published")
    soup = shown([{"text": "noise\n"}, {"text": "more\n"}, drawn(table)], item=2, lines=("M", "L"))
    assert [row.td.get_text() for row in soup.select("tbody tr")] == ["M", "L"]
    assert soup.select_one(".n-badge").get_text() == "published"
    assert "noise" not in soup.get_text()


def test_printed_text_stays_text():
    assert shown([{"text": "<b>x</b>"}]).get_text() == "<b>x</b>"


def test_an_output_that_lacks_the_piece_is_shown_whole_with_a_warning(course, tmp_path, capsys):
    deck = read(course, f"- show: [{{output: HTML, part: 2}}]\n{WORDS}")
    page = pages.edition("en", solutions=True)[1]
    outputs = {(page.name, "en"): [[], [drawn(views.table([{"whole": 1}]))], []]}
    writing.write(tmp_path, [page], {page.name: deck}, outputs, has_twin=False)
    assert "01_sample.yml:1: the output of `HTML` lacks" in capsys.readouterr().err
    soup = BeautifulSoup((tmp_path / "01_sample.html").read_text(), "html.parser")
    assert soup.select_one("figure.uncut th").get_text() == "whole"
