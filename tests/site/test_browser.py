"""The built site in Chromium, with every other host blocked."""

import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.timeout(1800)

PHONE = {"width": 390, "height": 700}
SMALLEST_TEXT_PX = 10
EDITIONS = ["", "zh/"]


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
def test_all_can_be_read_on_a_phone_in_the_dark(page, served, book_pages, edition):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    faults = []
    for name in [*book_pages, "search.html?q=tile"]:
        page.goto(f"{served}{edition}{name}")
        assert page.evaluate("document.documentElement.dataset.theme") == "dark"
        faults += [f"{name}: {fault}" for fault in phone_faults(page)]
    assert faults == []


def phone_faults(page):
    script = (Path(__file__).parent / "scripts/phone_faults.js").read_text()
    return page.evaluate(script, SMALLEST_TEXT_PX)


@pytest.mark.parametrize(
    ("style", "fault"),
    [
        (".formula > span { flex-wrap: nowrap !important }", "cut off"),
        (".n-figure svg { display: block !important }", "px"),
    ],
)
def test_the_phones_check_sees_a_cut_formula_and_a_shrunken_figure(page, served, style, fault):
    page.set_viewport_size(PHONE)
    page.goto(f"{served}chapters/{'02_first_kernels' if 'formula' in style else '00_welcome'}.html")
    page.add_style_tag(content=style)
    assert any(fault in found.partition(",")[0] for found in phone_faults(page))


@pytest.mark.parametrize("edition", EDITIONS)
def test_the_first_screen_has_the_aims_the_way_in_and_a_slider(page, site, edition):
    page.set_viewport_size({"width": 1280, "height": 720})
    page.goto((site / edition / "chapters/00_welcome.html").as_uri())
    time = page.locator(".n-position .n-big")
    for part in ("article ul", ".start a", ".n-slider", ".n-strip", ".n-position .n-head"):
        expect(page.locator(part).first).to_be_in_viewport(ratio=1)
    before = time.inner_text()
    page.get_by_role("slider").press("ArrowRight")
    assert time.inner_text() != before
    page.locator(".n-position a.n-chapter").click()
    expect(page).to_have_url((site / edition / "chapters/04_sigmoid.html").as_uri())


def test_labs_and_solutions_are_folded_away_unless_one_is_being_read(page, served):
    page.goto(f"{served}chapters/04_sigmoid.html")
    lab, solution = (
        page.locator(f".bd-links a[href*='{kind}/05']") for kind in ("labs", "solutions")
    )
    expect(lab).to_be_hidden()
    page.locator(".bd-links summary", has_text="Labs").click()
    lab.click()
    expect(page.locator(".bd-links a.current")).to_be_visible()
    expect(solution).to_be_hidden()


def test_the_language_switch_keeps_the_section_and_the_search(page, base):
    page.goto(f"{base}chapters/04_sigmoid.html")
    heading = "section:has(> #section-5) > :is(h2, h3)"
    page.locator(heading).evaluate("e => e.scrollIntoView({behavior: 'instant'})")
    for edition in ("zh/", ""):
        # A locator's click would scroll the page first.
        switch = page.locator("[hreflang]").bounding_box()
        page.mouse.click(switch["x"] + 9, switch["y"] + 9)
        expect(page).to_have_url(f"{base}{edition}chapters/04_sigmoid.html#section-5")
        page.wait_for_load_state()
        expect(page.locator(heading)).to_be_in_viewport()
    page.goto(f"{base}search.html?q=wave")
    page.locator("[hreflang]").click()
    expect(page.locator("ul.search a").first).to_have_text("轮 · wave")


def test_a_notebook_is_saved(page, base, site):
    page.goto(f"{base}zh/chapters/02_first_kernels.html")
    with page.expect_download() as saving:
        page.locator(".page-links [download]").click()
    assert saving.value.suggested_filename == "02_first_kernels.ipynb"
    published = (site / "zh/chapters/02_first_kernels.ipynb").read_bytes()
    assert json.loads(saving.value.path().read_bytes()) == json.loads(published)


def test_a_phone_can_open_the_contents_and_change_language(page, base):
    page.set_viewport_size(PHONE)
    page.goto(f"{base}index.html")
    page.wait_for_url("**/00_welcome.html")
    page.locator(".primary-toggle").click()
    page.locator("dialog[open] a[href='04_sigmoid.html']").click()
    page.wait_for_url("**/04_sigmoid.html")
    page.locator(".header-links").get_by_text("中文").click()
    expect(page).to_have_url(f"{base}zh/chapters/04_sigmoid.html")


def test_formulas_are_set_in_the_sites_own_font(page, base, site, book_pages):
    name = next(name for name in book_pages if "<math" in (site / name).read_text())
    page.goto(base + name)
    fonts = page.evaluate("""document.fonts.load('1em "STIX Two Math"').then(f => f.length)""")
    assert fonts == 1
    assert "STIX" in page.locator("math").first.evaluate("m => getComputedStyle(m).fontFamily")


@pytest.mark.parametrize("edition", EDITIONS)
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_checklist_prints_on_one_sheet(page, served, edition, paper):
    page.goto(f"{served}{edition}chapters/reference/checklist.html")
    margin = dict.fromkeys(["top", "bottom", "left", "right"], "1cm")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper, margin=margin))) == 1
