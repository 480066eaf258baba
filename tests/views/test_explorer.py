"""Both drivers of the explorer, and the pictures in a real browser."""

import pytest

from npulab import views
from npulab.errors import InputError, SetupError
from views import samples
from views.samples import AXES, COMPILER_MESSAGE


class Evaluator:
    def __init__(self):
        self.calls, self.failure = [], None

    def __call__(self, wanted):
        if self.failure:
            raise self.failure
        self.calls.append(len(wanted))
        return samples.evaluate(wanted)


@pytest.fixture
def evaluate(monkeypatch):
    monkeypatch.delenv("NPULAB_STATIC", raising=False)
    return Evaluator()


@pytest.fixture
def static(monkeypatch, evaluate):
    monkeypatch.setenv("NPULAB_STATIC", "1")


def opened(browser, *pictures, theme="light", **options):
    page = browser.new_page(**options)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.route("**/*", lambda route: (faults.append(route.request.url), route.abort()))
    page.set_content(
        f'<!doctype html><html data-theme="{theme}">{"".join(p.html for p in pictures)}'
    )
    return page, faults


def test_live_sliders_evaluate_each_setting_once(evaluate):
    explorer = views.explorer(AXES, evaluate, measured=False, start={"SUB": 1024})
    assert "BLOCK=1024, SUB=1024: double: 41.0 µs (estimated)" in repr(explorer)
    for index in (1, 0, 1):
        explorer.sliders["BLOCK"].index = index
    assert evaluate.calls == [1, 1]
    assert "11.0 µs" in explorer.picture.value and "fastest of the settings timed (2)" in repr(
        explorer
    )
    explorer.sliders["BLOCK"].index = 3
    assert COMPILER_MESSAGE in explorer.picture.value and "195.3 KiB" in explorer.picture.value


def test_a_board_measures_the_grid_once_and_the_rest_on_request(evaluate):
    explorer = views.explorer(AXES, lambda wanted: evaluate(wanted)[:3], measured=True)
    explorer.sliders["SUB"].index = 2
    explorer.sliders["BLOCK"].index = 1
    assert evaluate.calls == [12] and "Press Measure" in explorer.picture.value
    explorer.button.click()
    assert evaluate.calls == [12, 1] and "11.0 µs" in explorer.picture.value


@pytest.mark.parametrize(
    "failure", [SetupError("The board is gone."), KeyError("The board is gone.")]
)
def test_a_failure_shows_in_the_widget_and_is_tried_again(evaluate, failure):
    explorer = views.explorer(AXES, evaluate, measured=False)
    evaluate.failure = failure
    explorer.sliders["BLOCK"].index = 1
    assert "The board is gone." in explorer.picture.value
    evaluate.failure = None
    explorer.sliders["BLOCK"].index = 0
    explorer.sliders["BLOCK"].index = 1
    assert "14.0 µs" in explorer.picture.value


@pytest.mark.parametrize("start", [{"BLOCK": 7}, {"BLOK": 1024}])
def test_a_start_off_the_sliders_is_refused(evaluate, start):
    with pytest.raises(InputError, match="No slider has"):
        views.explorer(AXES, evaluate, measured=False, start=start)


def test_static_sliders_work_by_keyboard(browser, static, evaluate):
    awkward = views.explorer(
        AXES, lambda wanted: samples.evaluate(wanted, "</script><!--"), measured=False
    )
    page, faults = opened(browser, views.explorer(AXES, evaluate, measured=False), awkward)
    assert evaluate.calls == [12]
    first, second = page.locator(".n-position").all()
    slider = page.get_by_role("slider", name="BLOCK").first
    slider.press("ArrowRight")
    assert "14.0 µs" in first.inner_text() and "Rank 6 of 9" in first.inner_text()
    assert slider.get_attribute("aria-valuetext") == "4096"
    slider.press("End")
    assert COMPILER_MESSAGE in first.inner_text()
    page.get_by_role("slider", name="SUB").last.press("End")
    assert "41.0 µs" in second.inner_text() and "</script><!--" in second.inner_text()
    assert faults == []


def test_without_scripts_the_start_setting_shows(browser, static, evaluate):
    view = views.explorer(AXES, evaluate, measured=False, start={"BLOCK": 4096})
    page, _ = opened(browser, view, java_script_enabled=False)
    assert "14.0 µs" in page.locator(".n-position").inner_text()
    assert page.get_by_text("Scripts do not run here").is_visible()


def test_every_view_fits_a_phone_and_turns_dark(browser, static, evaluate):
    pictures = [
        *samples.gallery("a_kernel_with_a_really_quite_long_name_that_never_breaks").values()
    ]
    pictures.append(views.explorer(AXES, evaluate, measured=False))
    page, faults = opened(browser, *pictures, theme="dark", viewport={"width": 340, "height": 700})
    frames = page.locator(".npulab")
    spilling = "all => all.filter(f => f.scrollWidth > f.clientWidth).map(f => f.ariaLabel)"
    assert frames.evaluate_all(spilling) == []
    assert frames.first.evaluate("f => getComputedStyle(f).backgroundColor") == "rgb(25, 29, 36)"
    assert faults == []
