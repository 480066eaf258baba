"""The built site in Chromium, with every other host blocked."""

import functools
import http.server
import re
import threading
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.timeout(1800)

PHONE = {"width": 375, "height": 700}
EDITIONS = ["", "zh/"]


class SilentHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def served(site):
    """The site's address, which is a sub-path of its server."""
    handler = functools.partial(SilentHandler, directory=site.parent)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/{site.name}/"
        server.shutdown()


@pytest.fixture(params=["served", "on disk"])
def base(request, site, served):
    return served if request.param == "served" else f"{site.as_uri()}/"


@pytest.fixture
def page(browser, served):
    """Fails its test after an outside request or an error in the console."""
    faults = []
    page = browser.new_page()

    def refuse(route):
        faults.append(f"outside request: {route.request.url}")
        route.abort()

    page.route(lambda url: not url.startswith((served, "file:")), refuse)
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    page.on("console", lambda m: m.type == "error" and faults.append(f"{page.url}: {m.text}"))
    yield page
    page.close()
    assert faults == []


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_block_size_slider_changes_the_plot(page, base, edition):
    address = f"{base}{edition}chapters/04_sigmoid.html"
    page.goto(address)
    named = page.get_by_role("slider", name="BLOCK_SIZE")
    slider = named.filter(visible=True).and_(page.locator(":not([aria-label^=SUB])")).first
    plot = slider.locator("xpath=ancestor::*[contains(@class, 'n-explorer')][1]")
    plot = plot.locator(".n-position")
    before = plot.inner_html()
    slider.press("ArrowRight" if slider.input_value() == "0" else "ArrowLeft")
    assert plot.inner_html() != before
    assert page.url == address


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_page_fits_a_phone_in_the_dark(page, served, book_pages, edition):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    too_wide = []
    for name in book_pages:
        page.goto(f"{served}{edition}{name}")
        assert page.locator("html").get_attribute("data-theme") == "dark"
        if page.evaluate("document.documentElement.scrollWidth") > PHONE["width"]:
            too_wide.append(name)
    assert too_wide == []


def test_a_phone_can_open_the_contents_and_change_language(page, base):
    page.set_viewport_size(PHONE)
    page.goto(f"{base}index.html")
    page.wait_for_url("**/00_welcome.html")
    page.locator(".primary-toggle").click()
    page.locator("dialog[open] a[href='04_sigmoid.html']").click()
    page.locator(".page-links").get_by_text("中文").click()
    expect(page).to_have_url(f"{base}zh/chapters/04_sigmoid.html")


def test_formulas_are_set_in_the_sites_own_font(page, base, site, book_pages):
    name = next(name for name in book_pages if "<math" in (site / name).read_text())
    page.goto(base + name)
    fonts = page.evaluate("""document.fonts.load('1em "STIX Two Math"').then(f => f.length)""")
    assert fonts == 1
    assert "STIX" in page.locator("math").first.evaluate("m => getComputedStyle(m).fontFamily")


@pytest.mark.parametrize(
    ("edition", "words"), [("", "double buffering"), ("zh/", "双缓冲"), ("zh/", "sigmoid的 分块")]
)
def test_search_finds_the_chapter(page, base, edition, words):
    page.goto(f"{base}{edition}search.html?q={quote(words)}")
    expect(page.locator("ul.search a[href^='chapters/04_sigmoid']").first).to_be_visible()


@pytest.mark.parametrize("edition", EDITIONS)
def test_slides_work_from_disk(page, site, edition):
    page.goto((site / edition / "slides/index.html").as_uri())
    page.locator("a[href='04_sigmoid.html']").click()
    page.wait_for_load_state()
    shown = page.locator(".sheet:visible")
    expect(shown.locator("h1")).to_be_visible()
    page.keyboard.press("ArrowRight")
    expect(shown.locator("h1")).to_have_count(0)
    expect(shown).to_have_count(1)
    assert page.locator(".sheet .npulab").count() > 0


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_checklist_prints_on_one_sheet(page, served, edition, paper):
    page.goto(f"{served}{edition}chapters/reference/checklist.html")
    margin = dict.fromkeys(["top", "bottom", "left", "right"], "1cm")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper, margin=margin))) == 1
