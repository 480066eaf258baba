import subprocess
import sys

import nbformat
import pytest

from npulab.course import content, myst, notebooks, plain
from npulab.errors import InputError


def test_cells_keep_their_tags_and_lines(chapter):
    lines = chapter.read_text().splitlines()
    code = notebooks.code_cells(chapter)
    assert [cell.tags for cell in code] == [("definition",), (), ("raises-exception",)]
    for cell in notebooks.cells(chapter):
        assert lines[cell.line - 1] == cell.source.splitlines()[0]


def test_front_matter_and_quoted_cells_are_not_code():
    text = "---\nkernelspec: {name: python3}\n---\n````md\n```{code-cell}\nx\n```\n````\n"
    assert [(cell.kind, cell.line) for cell in myst.parse(text)] == [("markdown", 4)]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("# T\n```{code-cell}\nx\n", "never closed"),
        ("# T\n```{code-cell}\n:tags: definition\nx\n```", "as a list"),
        ("# T\n```{code-cell}\n:tags: [definition\nx\n```", "YAML"),
        ("# T\n:::{dropdown}\n```{code-cell}\nx\n```\n:::", "would not run"),
    ],
)
def test_a_slip_is_named_with_its_line(text, complaint):
    with pytest.raises(InputError, match=complaint) as caught:
        myst.parse(text, "page.md")
    assert caught.value.location.line == 2


def test_definitions_run_alone_and_need_no_jupyter(chapter):
    chapter.write_text(
        chapter.read_text() + "```{code-cell}\n:tags: [definition]\ndef f():\n    return NAME\n```"
    )
    line = chapter.read_text().splitlines().index("def f():") + 1
    script = f"""
import inspect, sys
sys.modules.update(dict.fromkeys(["IPython", "nbformat", "nbclient", "markdown_it", "sphinx"]))
from npulab.course.notebooks import definitions
f = definitions(sys.argv[1])["f"]
assert f() == "before"
assert inspect.getsourcelines(f) == (["def f():\\n", "    return NAME\\n"], {line})
"""
    subprocess.run([sys.executable, "-c", script, chapter], check=True)


def test_a_notebook_reads_well_without_myst(chapter):
    notebook = notebooks.to_ipynb(chapter)
    nbformat.validate(notebook)
    prose = "\n".join(c["source"] for c in notebook["cells"] if c["cell_type"] == "markdown")
    assert "[the welcome](00_welcome.ipynb#cell-id=welcome)" in prose
    assert "> **Predict**" in prose
    assert "<summary>The <code>answer</code></summary>" in prose
    assert [sign for sign in (":::", "{.slide}", ")=", ":class:") if sign in prose] == []


def test_a_chinese_notebook_sets_its_language_first(chapter):
    first = next(c for c in notebooks.to_ipynb(chapter, "zh")["cells"] if c["cell_type"] == "code")
    assert '["NPULAB_LANG"] = "zh"' in first["source"]


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("[a](#welcome)", "[a](00_welcome.ipynb#cell-id=welcome)"),
        ("[a](#sample)", "[a](#sample)"),
        ("{ref}`a <welcome>`", "[a](00_welcome.ipynb#cell-id=welcome)"),
        ("{doc}`00_welcome`", "[Welcome](00_welcome.ipynb)"),
        ("`kernel[grid](#x)`", "`kernel[grid](#x)`"),
        ("[a](https://example.org/b.md)", "[a](https://example.org/b.md)"),
    ],
)
def test_links_lead_to_notebooks(chapter, written, shown):
    assert notebooks.to_ipynb(chapter, page=myst.parse(written))["cells"][0]["source"] == shown


def test_listings_are_left_as_written():
    listing = "```mlir\n%0 = arith.addi\n(a)=\n[a](b.md)\n```"
    assert plain.to_markdown(listing, lambda *_: "changed") == listing


def test_an_unknown_page_lists_the_known_ones(course):
    with pytest.raises(InputError, match="00_welcome, 01_sample"):
        content.find_page("01_smaple")


def test_every_chapter_is_in_the_table_of_contents():
    assert set(notebooks.chapters()) <= set(content.written_pages())


@pytest.mark.parametrize("formula", ["$$\na =\nb\n$$", "```{math}\na =\nb\n```"])
def test_a_formula_in_a_box_is_quoted_on_one_line(formula):
    text = plain.to_markdown(f":::{{note}}\n{formula}\n:::", lambda to, words: words)
    assert "> $$ a = b $$" in text.splitlines()
