"""The built decks in Chromium, opened from disk on a screen of 1280 × 720."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from npulab.course import notebooks

pytestmark = pytest.mark.timeout(1800)

FAULTS = (Path(__file__).parent / "scripts/slide_faults.js").read_text()
CLICKER = {
    "PageDown": 1,
    "ArrowRight": 1,
    "ArrowDown": 1,
    "Space": 1,
    "PageUp": -1,
    "ArrowLeft": -1,
}


@pytest.fixture(scope="module")
def screen(browser):
    context = browser.new_context(viewport={"width": 1280, "height": 720}, offline=True)
    yield context
    context.close()


@pytest.fixture
def page(screen):
    faults = []
    page = screen.new_page()
    page.on("pageerror", lambda error: faults.append(f"{page.url}: {error}"))
    # Leaving a deck may abort the request for its icon.
    page.on("requestfailed", lambda r: "ERR_ABORTED" in r.failure or faults.append(r.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def deck(page, site):
    page.goto((site / "slides/04_sigmoid.html").as_uri())
    page.evaluate("fitted")
    return page


def number(page):
    return int(page.evaluate("location.hash")[1:])


def go_to(page, selector):
    find = "s => show(slides.indexOf(document.querySelector(s).closest('.slide')) + 1)"
    page.evaluate(find, selector)
    return number(page)


@pytest.mark.parametrize("edition", ["", "zh"])
def test_every_slide_fits_and_can_be_read_in_every_state(page, site, edition):
    page.goto((site / edition / "slides/index.html").as_uri())
    listed = page.locator("li a").evaluate_all("links => links.map(link => link.href)")
    assert [Path(address).stem for address in listed] == [p.stem for p in notebooks.chapters()]
    faults = []
    for address in listed:
        page.goto(address)
        faults += [f"{Path(address).stem} {fault}" for fault in page.evaluate(FAULTS)]
    assert faults == []


def test_that_check_sees_a_tall_slide_and_small_text_in_a_picture(deck):
    deck.add_style_tag(content=".n-why { height: 700px } .n-figure svg { width: 300px }")
    faults = "\n".join(deck.evaluate(FAULTS))
    assert "choice 1 too tall" in faults
    assert "small text" in faults


@pytest.mark.parametrize(
    "control", ["[type=range]", ".n-choice:has(.n-good) input", ".answer button"]
)
def test_a_clicker_works_after_a_control_was_touched(deck, control):
    for key, step in CLICKER.items():
        start = go_to(deck, control)
        touched = deck.locator(".current").locator(control).first
        touched.click()
        if touched.get_attribute("aria-expanded") == "false":
            touched.click()
        state = "e => [e.value, e.checked, e.ariaExpanded]"
        handle, before = touched.element_handle(), touched.evaluate(state)
        deck.keyboard.press(key)
        assert number(deck) == start + step, key
        assert handle.evaluate(state) == before, key


@pytest.mark.parametrize("hidden", [".answer > div", ".n-why:has(.n-good)"])
def test_going_on_first_shows_the_answer(deck, hidden):
    start = go_to(deck, hidden)
    answer = deck.locator(".current").locator(hidden)
    expect(answer).to_be_hidden()
    deck.keyboard.press("PageDown")
    expect(answer).to_be_visible()
    deck.keyboard.press("PageDown")
    assert number(deck) == start + 1


def test_shift_gives_an_arrow_to_the_slider(deck):
    start = go_to(deck, "[type=range]")
    before = deck.inner_text(".current .n-position")
    deck.locator(".current [type=range]").first.press("Shift+ArrowRight")
    assert deck.inner_text(".current .n-position") != before
    assert number(deck) == start


def test_the_address_and_the_other_language_keep_the_slide(page, site):
    page.goto((site / "slides/04_sigmoid.html").as_uri() + "#7")
    expect(page.locator(".folio:visible")).to_have_text(re.compile("^7 /"))
    page.keyboard.press("PageUp")
    for name, edition in [("中文", "zh"), ("English", "")]:
        page.get_by_role("link", name=name).click()
        expect(page).to_have_url((site / edition / "slides/04_sigmoid.html").as_uri() + "#6")
        expect(page.locator(".folio:visible")).to_have_text(re.compile("^6 /"))


def test_the_overview_opens_the_slide_that_is_clicked(deck):
    deck.keyboard.press("o")
    expect(deck.locator(".sheet:visible")).to_have_count(deck.locator(".sheet").count())
    deck.locator(".slide").nth(4).click()
    expect(deck.locator(".folio:visible")).to_have_text(re.compile("^5 /"))


def test_the_speakers_window_has_the_notes_and_leads_the_audiences(deck):
    start = go_to(deck, "[type=range]")
    with deck.expect_popup() as opened:
        deck.keyboard.press("s")
    speaker = opened.value
    speaker.wait_for_load_state()
    speaker.evaluate("fitted")
    expect(speaker.locator(".notes:visible")).to_have_count(1)
    expect(deck.locator(".notes:visible")).to_have_count(0)
    speaker.locator(".current [type=range]").first.fill("0")
    drawn = speaker.text_content(".current .n-position")
    expect(deck.locator(".current .n-position")).to_have_text(drawn)
    speaker.keyboard.press("PageDown")
    expect(deck).to_have_url(re.compile(f"#{start + 1}$"))
    deck.keyboard.press("PageUp")
    expect(speaker).to_have_url(re.compile(f"#{start}$"))
    speaker.close()


def test_a_deck_prints_one_page_a_slide_with_its_answers(deck):
    pdf = deck.pdf(prefer_css_page_size=True)
    assert len(re.findall(rb"/Type /Page\b", pdf)) == deck.locator(".sheet").count()
    assert set(re.findall(rb"/MediaBox \[([^]]*)\]", pdf)) == {b"0 0 960 540"}
    deck.emulate_media(media="print")
    expect(deck.locator(".answer > div").first).to_be_visible()
