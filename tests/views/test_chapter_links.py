import pytest

from npulab.course.labs.progress import FOLDER
from npulab.views.chapter_links import chapter_link


@pytest.mark.parametrize(
    ("notebook", "attribute"),
    [
        ("mine/chapters/00_welcome.ipynb", 'href="04_sigmoid.ipynb"'),
        ("mine/labs/04_sigmoid/gelu.ipynb", 'href="../../chapters/04_sigmoid.ipynb"'),
        ("mine/Untitled.ipynb", 'href="chapters/04_sigmoid.ipynb"'),
        ("thesis/Untitled.ipynb", 'data-chapter="4"'),
    ],
)
def test_a_chapter_is_linked_only_inside_a_workspace(tmp_path, monkeypatch, notebook, attribute):
    for folder in ("mine", "thesis"):
        (tmp_path / folder / "chapters").mkdir(parents=True)
        for name in ("04_sigmoid-Copy1.ipynb", "04_sigmoid.ipynb"):
            (tmp_path / folder / "chapters" / name).touch()
    (tmp_path / "mine" / FOLDER).mkdir()
    monkeypatch.setenv("JPY_SESSION_NAME", str(tmp_path / notebook))
    assert chapter_link(4) == f'<a {attribute} class="n-chapter">chapter 4</a>'
