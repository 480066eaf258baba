"""The built site's files."""

import json
import re
import sys
import tempfile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
from bs4 import BeautifulSoup

from npulab.course.site import anchors

pytestmark = pytest.mark.timeout(1800)
HEADING = re.compile(r"^h\d$")


@pytest.fixture(scope="module")
def documents(site):
    paths = (path for path in site.rglob("*.html") if "_static" not in path.parts)
    return {path: BeautifulSoup(path.read_text(), "html.parser") for path in paths}


def test_no_link_is_broken_and_none_leaves_a_sub_path(site, documents):
    ids = {path: {tag["id"] for tag in soup(id=True)} for path, soup in documents.items()}
    broken = set()
    for path, soup in documents.items():
        for tag in soup(["a", "link", "script", "img", "iframe"]):
            address = urlsplit(tag.get("href") or tag.get("src") or "")
            if address.scheme == "data" or (address.scheme and tag.name == "a"):
                continue
            target = (path.parent / unquote(address.path)).resolve() if address.path else path
            is_there = not address.netloc and target.is_relative_to(site) and target.is_file()
            if not is_there or unquote(address.fragment) not in {"", *ids.get(target, ())}:
                broken.add((path.name, address.geturl()))
    assert broken == set()


def test_each_page_leads_to_the_error_index_and_to_a_twin_of_the_same_sections(
    site, documents, book_pages
):
    def places(page):
        marks = documents[page].select("article span[id^=section-], article tr[id]")
        return [
            (mark["id"], mark.name == "span" and mark.find_next(HEADING).name) for mark in marks
        ]

    for name in [*book_pages, "search.html"]:
        for edition, other in ((site, site / "zh"), (site / "zh", site)):
            page = edition / name
            links = (link["href"].strip("#") for link in documents[page].select(".header-links a"))
            targets = [(page.parent / link).resolve() if link else page for link in links]
            assert targets == [edition / "chapters/reference/errors.html", other / name]
        assert set(places(site / name)) == set(places(site / "zh" / name)), name


def test_a_chapter_has_its_number_in_its_title_and_in_the_sidebar(site, documents):
    for edition in (site, site / "zh"):
        sidebar = documents[edition / "search.html"].select_one(".bd-links")
        front = documents[edition / "chapters/00_welcome.html"].select_one("article")
        for page in sorted(edition.glob("chapters/[0-9]*.html"))[1:]:
            heading = documents[page].select_one("article h1")
            listed = sidebar.select_one(f"[href='chapters/{page.name}']")
            in_table = front.select_one(f"table [href='{page.name}']")
            for named in (documents[page].title, heading, listed, in_table):
                assert named.get_text().startswith(f"{int(page.name[:2])}. "), page


def test_every_findings_chapter_is_a_link(site, book_pages):
    text = "".join((site / name).read_text() for name in book_pages)
    assert "data-chapter" not in text
    assert re.search(r'<a href="\.\./chapters/04_sigmoid.html" class="n-chapter">chapter 4<', text)


def test_each_page_links_to_its_notebook(site, documents, book_pages):
    for name in book_pages:
        for page in (site / name, site / "zh" / name):
            links = documents[page].select_one(".page-links")
            notebook = page.parent / links.select_one("[download]")["href"]
            nbformat.validate(json.loads(notebook.read_text()))
            assert not re.search(r"(:::|```)\{", notebook.read_text()), notebook


def test_the_chinese_edition_is_in_chinese(site, documents, book_pages):
    for name in book_pages:
        article = documents[site / "zh" / name].select_one("article")
        prose = "".join(paragraph.get_text() for paragraph in article("p"))
        assert len(re.findall("[\u4e00-\u9fff]", prose)) > len(prose) / 10, name
        # Markdown leaves the stars in where bold ends in punctuation and a character follows.
        texts = (text for p in article("p") for text in p(string=True, recursive=False))
        assert [text for text in texts if "**" in text] == [], name


def test_pictures_have_alt_text(documents):
    for path, soup in documents.items():
        for picture in soup.select(".cell_output :is(img, svg, [role=img])"):
            holders = (picture, *picture.parents)
            assert any(tag.get("alt") or tag.get("aria-label") for tag in holders), path


def test_no_path_of_this_machine_is_published(site, root):
    private = (f"{root}/", f"{sys.prefix}/", f"{Path.home()}/.", f"{tempfile.gettempdir()}/npulab")
    for path in site.rglob("*"):
        if path.suffix in (".html", ".ipynb", ".js", ".json"):
            text = path.read_text()
            assert [place for place in private if place in text] == [], path


@pytest.mark.parametrize(("lang", "edition"), [("en", ""), ("zh", "zh")])
def test_an_anchor_of_the_first_release_leads_to_its_section(site, documents, lang, edition):
    for name, headings in anchors.former(lang).items():
        page = documents[site / edition / f"{name}.html"]
        for anchor, heading in headings.items():
            (mark,) = page(id=anchor)
            title = mark.find_next(HEADING)
            assert title.get_text().rstrip("#") == heading or (not heading and title.name == "h1")
