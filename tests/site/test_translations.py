import pytest

from npulab.course import content, myst, notebooks, translations
from npulab.errors import InputError


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.parametrize("name", content.listed_pages())
def test_the_translation_is_current(name):
    page = content.find_page(name)
    translations.check(page)
    english, chinese = (path.read_text() for path in (page, translations.twin(page)))
    assert myst.LABEL.findall(chinese) == myst.LABEL.findall(english)


def test_labels_are_translated_but_definitions_are_not(chapter):
    definition, plot, _ = (c for c in notebooks.cells(chapter, "zh") if c.kind == "code")
    assert '"before"' in definition.source
    assert 'print("之前", NAME' in plot.source


def test_only_a_change_of_prose_makes_it_stale(chapter):
    assert translations.main(["stamp", "01_sample"]) == 0
    edit(chapter, "1 / 0", "2 / 0")
    edit(chapter, "Unmarked prose", "Unmarked\nprose")
    assert translations.main(["check", "01_sample"]) == 0
    edit(chapter, "Unmarked", "Other")
    with pytest.raises(InputError, match=r"(?s)older than.*stamp 01_sample"):
        translations.check(chapter)
    translations.stamp(chapter)
    assert '"before": "之前"' in translations.twin(chapter).read_text()


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("<!-- cell: any words -->", "", "2 cell markers for 3"),
        ("<!-- cell: any words -->", "```{code-cell}\nx\n```", "holds no code"),
        ('"before"', '"earlier"', "no cell has the label"),
        ('"之前"', "[1]", "must map text"),
    ],
)
def test_a_translation_that_does_not_fit_is_refused(chapter, old, new, complaint):
    edit(translations.twin(chapter), old, new)
    with pytest.raises(InputError, match=complaint):
        translations.stamp(chapter)


def test_a_draft_fits_and_never_replaces_a_translation(chapter):
    with pytest.raises(InputError, match="exists already"):
        translations.draft(chapter)
    translations.twin(chapter).unlink()
    with pytest.raises(InputError, match="is missing"):
        translations.check(chapter)
    translations.draft(chapter)
    drafted, english = (notebooks.cells(chapter, lang) for lang in ("zh", "en"))
    assert [cell.source for cell in drafted] == [cell.source for cell in english]
    with pytest.raises(InputError, match="older than"):
        translations.check(chapter)
