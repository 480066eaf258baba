import ast

import pytest

from npulab.course import comments, notebooks
from npulab.views.code import code_row


def test_only_the_comment_changes():
    source = 'x = "# no rows"  # no rows\n# (BLOCK_M, 1)\ny = 1  # the learner wrote this'
    assert comments.translated(source, "zh") == source.replace("  # no rows", "  # 没有行")
    assert comments.translated(source, "en") == source
    assert comments.worded(source) == ["no rows", "the learner wrote this"]


def test_a_listing_that_a_cell_drew_gets_the_same_comment():
    drawn = [str(code_row("", 1, f"x = 1  # {words}")) for words in ("no rows", "没有行", "<mine>")]
    assert comments.translated_listings(drawn[0] + drawn[2], "zh") == drawn[1] + drawn[2]


@pytest.mark.parametrize("chapter", notebooks.chapters(), ids=lambda path: path.stem)
def test_a_chinese_chapter_has_no_english_comment_or_docstring(chapter):
    for cell in notebooks.code_cells(chapter):
        assert [text for text in comments.worded(cell.source) if text not in comments.table()] == []
        if not cell.source.startswith(("%", "!")):
            functions = [
                n for n in ast.walk(ast.parse(cell.source)) if hasattr(n, "decorator_list")
            ]
            assert [node.name for node in functions if ast.get_docstring(node)] == []
