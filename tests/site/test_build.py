"""The build, on a course of two small chapters."""

import json
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup

from npulab import cli
from npulab.course.site import builder, execution, fingerprints, pages, publishing
from npulab.errors import InputError, KernelError, SetupError
from npulab.system import cache


def text_of(path):
    return BeautifulSoup(path.read_text(), "html.parser").body.get_text()


def sample():
    return pages.edition("en", solutions=True)[1]


def test_both_editions_are_built(course, tmp_path, capsys):
    site = tmp_path / "a site"
    assert cli.main(["build", "-o", str(site)]) == 0
    assert "[2/2] chapters/01_sample (zh)" in capsys.readouterr().err
    english = text_of(site / "chapters/01_sample.html")
    assert "before before en 1 .\n" in english
    assert "ValueError: “溢出”" in english
    chinese = text_of(site / "zh/chapters/01_sample.html")
    assert "之前 before zh 1" in chinese
    assert "双缓冲让搬运与计算重叠" in chinese
    slides = (site / "slides/01_sample.html").read_text()
    assert [w for w in ("One point", "<math", "Say this", "<circle") if w not in slides] == []
    assert "之前 before zh 1" in text_of(site / "zh/slides/01_sample.html")


def test_plain_jupyter_book_builds_both_editions(course):
    (course / "chapters/01_sample.md").write_text("# A\n```{code-cell}\nprint(6 * 7)\n```\n")
    (course / "chapters/zh/01_sample.md").write_text("# 甲\n<!-- cell -->\n")
    (course / "chapters/slides/01_sample.yml").unlink()
    script = """
import pathlib
from npulab.course import content
from npulab.course.site import pages
from jupyter_book.cli.main import main
content.root, pages._labs = pathlib.Path.cwd, lambda lang, solutions: []
main(["build", "-qW", "."])
"""
    subprocess.run([sys.executable, "-c", script], cwd=course, check=True)
    site = course / "_build/html"
    assert "甲" in text_of(site / "zh/slides/01_sample.html")
    for page in ("chapters/01_sample.html", "zh/chapters/01_sample.html"):
        assert "42" in text_of(site / page)
        assert page in publishing.manifest(site)["files"]


def test_a_sphinx_warning_fails_the_build_and_names_the_source(chapter, tmp_path, capsys):
    chapter.write_text("# A\n\nText.\n\n:::{nonsense}\n:::\n\n$\\nonsense$\n")
    (chapter.parent / "zh/01_sample.md").unlink()
    (chapter.parent / "slides/01_sample.yml").unlink()
    assert cli.main(["build", "--only", "01_sample", "-o", str(tmp_path / "site")]) == 1
    message = capsys.readouterr().err
    assert f"{chapter}:5" in message
    assert "Cannot typeset \\nonsense" in message
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize(
    ("cell", "complaint"),
    [
        ("int('x')", "invalid literal"),
        (":tags: [raises-exception]\npass", "ran well"),
        ("import os; os._exit(1)", "Python died"),
    ],
)
def test_a_failing_cell_is_named(chapter, cell, complaint):
    chapter.write_text(f"# A\n```{{code-cell}}\n{cell}\n```\n")
    with pytest.raises(KernelError, match=rf"(?s)01_sample.md:\d.*{complaint}"):
        execution.outputs_of([sample()])


def test_outputs_are_kept_until_the_code_or_the_toolkit_changes(chapter, monkeypatch):
    runs = []

    async def run(page, nursery, is_repeat):
        runs.append(page)
        return [[], [], []]

    def count_after(old="", new="", toolkit="a"):
        monkeypatch.setattr(fingerprints, "toolkit", lambda: toolkit)
        chapter.write_text(chapter.read_text().replace(old, new))
        execution.outputs_of([sample()])
        return len(runs)

    monkeypatch.setattr(execution, "run", run)
    assert count_after() == 1
    assert count_after("Unmarked", "Edited") == 1
    assert count_after("1 / 0", "2 / 0") == 2
    assert count_after(toolkit="b") == 3


def test_an_unwritten_chapter_is_tolerated_only_in_a_preview(course, tmp_path, capsys):
    (course / "chapters/00_welcome.md").unlink()
    with pytest.raises(InputError, match="00_welcome"):
        builder.build(tmp_path / "site")
    assert [page.placeholder for page in pages.preview("01_sample", "en", True)] == [True, False]
    assert "not written: chapters/00_welcome" in capsys.readouterr().err


def test_one_page_of_the_real_course_can_be_previewed(tmp_path):
    first = builder.build(tmp_path / "site", only="checklist")
    assert first == tmp_path / "site/chapters/reference/checklist.html"
    assert "msprof" in first.read_text("utf-8")


def test_without_solutions_no_page_holds_or_names_one():
    labs = pages._labs("en", solutions=False)
    assert {page.name.partition("/")[0] for page in labs} == {"labs"}
    assert not any("solutions/" in cell.source for page in labs for cell in page.cells)
    assert "Solutions" not in str(pages.contents(labs))
    assert "Solutions" in str(pages.contents(pages._labs("en", solutions=True)))


@pytest.mark.parametrize("manifest", [None, "{", "[]", '{"format": 2}'])
def test_somebody_elses_folder_is_left_alone(course, tmp_path, manifest):
    (tmp_path / "thesis").mkdir()
    (tmp_path / "thesis/index.html").write_text("mine")
    if manifest:
        (tmp_path / "thesis" / publishing.MANIFEST).write_text(manifest)
    assert cli.main(["build", "-o", str(tmp_path / "thesis")]) == 2
    assert (tmp_path / "thesis/index.html").read_text() == "mine"


def test_a_new_build_removes_only_the_last_builds_files(tmp_path):
    for name in ("first/solutions/a.html", "second/b.html", "outside/c.html"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    site = tmp_path / "site"
    publishing.publish(tmp_path / "first", site, "1")
    (site / "CNAME").touch()
    saved = json.loads((site / publishing.MANIFEST).read_text())
    publishing.record(site, {*saved["files"], "../outside/c.html"})
    publishing.publish(tmp_path / "second", site, "2")
    assert {path.name for path in site.iterdir()} == {publishing.MANIFEST, "CNAME", "b.html"}
    assert (tmp_path / "outside/c.html").exists()


def test_a_page_built_without_a_compiler_that_it_names_runs_again_with_it(
    chapter, monkeypatch, capsys
):
    chapter.write_text('# A\n```{code-cell}\ndict(cann="8.5")\n```\n')
    asked, ran = [], []

    def find(series):
        asked.append(series)
        if len(asked) < 3:
            raise SetupError("No network.")

    async def run_all(todo, files):
        ran.append(len(todo))
        for file in files:
            cache.remember(file, [[]])
        return [[[]] for _page in todo]

    monkeypatch.setattr(execution.choice, "find", find)
    monkeypatch.setattr(execution, "_run_all", run_all)
    for _build in range(4):
        execution.outputs_of([sample()])
    assert (asked, ran) == (["8.5"] * 4, [1, 1])
    assert capsys.readouterr().err.count("without the compiler of CANN 8.5") == 2
