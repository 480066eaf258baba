"""Every quiz is well formed, and the view keeps its answers until one is chosen."""

import re
import shutil

import pytest
import yaml
from markupsafe import escape
from playwright.sync_api import expect, sync_playwright

from npulab import language, quizzes, views
from npulab.course import content
from npulab.course.site import fingerprints
from npulab.errors import InputError


@pytest.mark.parametrize("name", quizzes.names())
def test_a_quiz_is_well_formed_in_both_languages(name):
    entries = yaml.safe_load((quizzes.FOLDER / f"{name}.yml").read_text("utf-8"))
    assert len(entries) >= 3
    for entry in entries:
        choices = entry["choices"]
        assert set(entry) == {"ask", "choices"} and len(choices) >= 3
        assert all(set(choice) - {"right"} == {"say", "why"} for choice in choices)
        assert [choice["right"] for choice in choices if "right" in choice] == [True]
        explained = [entry["ask"], *(choice["why"] for choice in choices)]
        for text in [*explained, *(choice["say"] for choice in choices)]:
            assert set(text) == set(language.LANGUAGES), text
            assert all(each.strip() and each.count("`") % 2 == 0 for each in text.values()), text
        assert all(re.search("[一-鿿]", text["zh"]) for text in explained)
    places = {[c.right for c in each.choices].index(True) for each in quizzes.questions(name)}
    assert len(places) > 1


@pytest.mark.parametrize("lang", language.LANGUAGES)
def test_the_plain_form_asks_and_does_not_answer(lang):
    with language.speaking(lang):
        lines = repr(views.quiz("02_first_kernels")).split("\n")[1:]
        asked = quizzes.questions("02_first_kernels")
    wanted = [text for each in asked for text in (each.ask, *(c.say for c in each.choices))]
    assert [line.split(". ", 1)[1] for line in lines] == wanted


def test_a_quiz_marks_the_chosen_answer_with_no_script():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if not program:
        pytest.skip("needs chromium on the PATH")
    choices = quizzes.questions("02_first_kernels")[0].choices
    right = next(i for i, choice in enumerate(choices) if choice.right)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page(
            java_script_enabled=False
        )
        page.set_content(views.quiz("02_first_kernels").html * 2)
        first, second = page.locator(".n-quiz").all()
        shown = first.locator(".n-why:visible")
        expect(shown).to_have_count(0)
        first.locator("label").nth(right - 1).click()
        expect(shown).to_have_text(f"Not right. {choices[right - 1].why}".replace("`", ""))
        second.locator("label").nth(right).click()
        expect(second.locator(".n-why:visible")).to_contain_text("Right.")
        expect(shown).to_contain_text("Not right.")
        first.locator("input:checked").press("ArrowDown")
        expect(shown).to_have_text(f"Right. {choices[right].why}".replace("`", ""))


def test_a_quizs_text_stays_text(tmp_path, monkeypatch):
    text = dict.fromkeys(language.LANGUAGES, "<img> & `a <b>`")
    entry = {"ask": text, "choices": [{"say": text, "why": text, "right": True}]}
    (tmp_path / "odd.yml").write_text(yaml.safe_dump([entry]))
    monkeypatch.setattr(quizzes, "FOLDER", tmp_path)
    html = views.quiz("odd").html
    assert html.count(escape("<img> & ")) == html.count(escape("a <b>")) == 3


def test_an_unknown_name_gets_the_list():
    with pytest.raises(InputError, match="02_first_kernels"):
        views.quiz("../chips")


def test_a_changed_quiz_runs_its_page_again(tmp_path, monkeypatch):
    quiz = tmp_path / quizzes.FOLDER.relative_to(content.PACKAGE) / "sample.yml"
    quiz.parent.mkdir(parents=True)
    monkeypatch.setattr(content, "PACKAGE", tmp_path)
    quiz.write_text("one")
    before = fingerprints.toolkit()
    quiz.write_text("two")
    assert fingerprints.toolkit() != before
