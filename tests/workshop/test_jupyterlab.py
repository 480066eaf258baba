"""A Chinese workspace in JupyterLab, started as `./course lab > log &` does, in a real browser."""

import csv
import json
import os
import re
import secrets
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from playwright.sync_api import expect

from npulab import cli
from npulab.bootstrap import jupyter
from npulab.course import notebooks
from npulab.course.labs import catalogue
from npulab.course.myst import Cell
from workshop.servers import free_addresses, in_a_terminal, new_page, running

KERNEL = """\
import torch, triton, triton.language as tl, npulab
DEVICE = npulab.setup("cpu")
x = torch.ones(4096, device=DEVICE)

@triton.jit
def double_kernel(x, out, turns, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    for _ in range(turns):
        tl.store(out + at, tl.load(x + at) * 2)

def double(x, turns=1, BLOCK=512):
    double_kernel[(4096 // BLOCK,)](x, torch.empty_like(x), turns, BLOCK)
"""


class Lab:
    def __init__(self, page, url, token, folder):
        self.page, self._url, self._token, self.folder = page, url, token, folder

    def open(self, name=""):
        self.page.goto(f"{self._url}/lab{name and f'/tree/{name}'}?reset&token={self._token}")
        if name:
            self.wait_until_idle()

    def wait_until_idle(self):
        self.page.get_by_text("| 空闲").wait_for()

    def do(self, command, **arguments):
        script = "([name, arguments]) => { jupyterapp.commands.execute(name, arguments) }"
        self.page.evaluate(script, [command, arguments])

    def save(self):
        self.page.evaluate("jupyterapp.shell.currentWidget.context.save()")

    def cell(self, index):
        return self.page.locator(".jp-NotebookPanel:visible .jp-CodeCell").nth(index)

    def run(self, cell, source=None):
        cell.locator(".cm-content").click()
        if source:
            self.page.keyboard.press("Control+a")
            self.page.keyboard.insert_text(source)
        self.page.keyboard.press("Control+Enter")

    def show(self, text):
        """Scrolls to the code cell that holds the text. JupyterLab draws only those in view."""
        script = """async (text) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            notebook.activeCellIndex = notebook.widgets.findIndex(
                ({model}) => model.type == "code" && model.sharedModel.getSource().includes(text));
            await notebook.scrollToItem(notebook.activeCellIndex, "center");
        }"""
        self.page.evaluate(script, text)
        return self.page.locator(".jp-NotebookPanel:visible .jp-CodeCell.jp-mod-active")

    def write(self, old, source):
        self.show(old).locator(".cm-content").click()
        self.page.keyboard.press("Control+a")
        self.page.keyboard.insert_text(source)

    def finish(self, cell):
        cell.locator(".jp-InputPrompt", has_text=re.compile(r"\d")).wait_for()


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    home, (url,), token = tmp_path_factory.mktemp("home"), free_addresses(1), secrets.token_hex(16)
    folder, programs = home / "workspace", Path(sys.executable).parent
    subprocess.run([programs / "npulab", "init", folder, "--lang", "zh"], check=True)
    command = [
        *(sys.executable, "-m", "jupyterlab", "--allow-root", "--no-browser", "--ip=127.0.0.1"),
        *(f"--port={url.rpartition(':')[2]}", f"--IdentityProvider.token={token}"),
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--LabApp.expose_app_in_browser=True",
        *jupyter.options("zh", "bash"),
    ]
    variables = {
        **os.environ,
        **{f"JUPYTER_{name}_DIR": str(home / name) for name in ("CONFIG", "DATA")},
        "NPULAB_LANG": "zh",
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
    }
    with running(command, f"{url}/api", home / "log", env=variables, cwd=folder):
        yield Lab(new_page(browser, url), url, token, folder)


@pytest.fixture(scope="module")
def scratch(lab):
    sources = [KERNEL, "npulab.explore(double, x, BLOCK=[512, 1024, 2048])", "double(x, 300_000)"]
    document = notebooks.as_notebook([Cell("code", source) for source in sources])
    (lab.folder / "scratch.ipynb").write_text(json.dumps(document))
    lab.open("scratch.ipynb")
    lab.run(lab.cell(0))
    lab.finish(lab.cell(0))
    return lab


def test_stop_gives_the_learners_line(scratch):
    cell = scratch.cell(2)
    source = "double(x); print('started'); double(x, 300_000)"
    scratch.run(cell, source)
    cell.locator(".jp-OutputArea", has_text="started").wait_for()
    scratch.page.wait_for_timeout(3000)
    scratch.do("notebook:interrupt-kernel")
    said = cell.locator("[data-mime-type='application/vnd.jupyter.stderr']").inner_text()
    first, line = said.strip().splitlines()
    assert "已中断" in first and line.strip() in KERNEL + source


def test_sliders_know_a_changed_kernel_and_keep_their_picture(scratch):
    page, cell = scratch.page, scratch.cell(1)
    handle, asleep = cell.locator(".noUi-handle"), cell.get_by_text("运行本单元格后")
    scratch.run(cell)
    handle.press("ArrowRight")
    cell.locator(".widget-vbox [aria-label*='BLOCK=1024']").first.wait_for()
    assert not asleep.is_visible()

    for source, key, shown in [
        (KERNEL, "ArrowRight", ".widget-vbox [aria-label^='BLOCK=2048']"),
        (KERNEL.replace("* 2", "* 3"), "ArrowLeft", ".widget-vbox :text('已经改动')"),
    ]:
        scratch.run(scratch.cell(0), source)
        handle.press(key)
        cell.locator(shown).wait_for()

    scratch.save()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    for _when in ("after the restart", "after a reload too"):
        asleep.wait_for()
        assert "µs" in cell.inner_text() and "model not found" not in cell.inner_text()
        assert not handle.is_visible()
        scratch.open("scratch.ipynb")


def links_to_sections(folder):
    for path in folder.rglob("*.ipynb"):
        for cell in json.loads(path.read_text())["cells"]:
            for file, fragment in re.findall(
                r"\]\(([\w./]+\.ipynb)#([^)]+)\)", "".join(cell["source"])
            ):
                yield path, (path.parent / file).resolve(), fragment


def test_every_link_to_a_section_names_a_cell(lab):
    links = list(links_to_sections(lab.folder))
    assert len(links) > 40
    for _path, target, fragment in links:
        cells = json.loads(target.read_text())["cells"]
        assert fragment in [f"cell-id={cell['id']}" for cell in cells]


def test_a_link_reaches_its_section(lab):
    text = "[budget](chapters/04_sigmoid.ipynb#cell-id=sigmoid-budget)"
    written = [path for path, _, fragment in links_to_sections(lab.folder) if fragment in text]
    assert written
    document = notebooks.as_notebook([Cell("markdown", text)])
    (lab.folder / "link.ipynb").write_text(json.dumps(document))
    lab.open("link.ipynb")
    lab.page.get_by_role("link", name="budget").click()
    expect(lab.page.locator("h2", has_text="UB 预算")).to_be_in_viewport(timeout=60_000)


def test_work_in_a_renamed_copy_gets_its_mark_however_it_is_handed_in(lab):
    page, exercise = lab.page, catalogue.find("row_max")
    lab.open(exercise.notebook)
    listed = page.locator(".jp-DirListing-itemText")
    listed.get_by_text("row_max.ipynb").click()
    lab.do("filebrowser:duplicate")
    copy = listed.get_by_text(re.compile(r"row_max-.+1.ipynb"))
    copy.click()
    page.keyboard.press("F2")
    page.locator(".jp-DirListing-editor").fill("最终版 2.ipynb")
    page.keyboard.press("Enter")
    listed.get_by_text("最终版 2.ipynb").wait_for()
    mine = Path(exercise.notebook).with_name("最终版 2.ipynb")
    lab.open(mine)

    lab.write("@triton.jit", exercise.solution)
    lab.do("notebook:run-all-cells")
    lab.show("npulab.check(")
    verdicts = page.locator(".jp-OutputArea-output:has(th)", has_text="row_max").first
    assert "未通过" not in verdicts.inner_text()
    lab.save()

    lab.open()
    command = "command -v npulab; npulab check --json > ../own.json; npulab pack --name 学员甲"
    said = in_a_terminal(page, command, lab.folder.parent / "said.txt")
    assert str(Path(sys.executable).parent / "npulab") in said and mine.name in said
    own = json.loads((lab.folder.parent / "own.json").read_text())["exercises"]
    assert {row["exercise"] for row in own if row["status"] != "not-started"} == {"row_max"}
    (grade,) = (row["status"] for row in own if row["exercise"] == "row_max")

    download = lab.folder.parent / "class" / "download.zip"
    download.parent.mkdir()
    with zipfile.ZipFile(download, "w") as archive:
        archive.write(lab.folder / "学员甲.zip", "A_101_assignsubmission_file/学员甲.zip")
        archive.write(lab.folder / mine, f"学员乙_102_assignsubmission_file/{mine.name}")
    assert cli.main(["grade", str(download.parent), "--target", "cpu"]) == 0
    with (download.parent / "grades/gradebook.csv").open(encoding="utf-8-sig") as file:
        marks = {row["learner"]: (row["passed"], row["row_max"]) for row in csv.DictReader(file)}
    assert marks == {"学员甲": ("1", grade), "学员乙": ("1", grade)}


def test_a_findings_chapter_opens_from_an_exercises_folder(lab):
    source = (
        "from npulab import Finding\nfrom npulab.views import markup, parts\n"
        "found = Finding(rule='r', severity='hint', message='m', fix='f', chapter=4)\n"
        "markup.View(parts.finding_card(found, None), 'a finding')"
    )
    document = notebooks.as_notebook([Cell("code", source)])
    (lab.folder / "labs/02_first_kernels/mine.ipynb").write_text(json.dumps(document))
    lab.open("labs/02_first_kernels/mine.ipynb")
    lab.run(lab.cell(0))
    lab.cell(0).get_by_role("link", name="第 4 章").click()
    expect(lab.page.locator(".lm-TabBar-tab.jp-mod-current")).to_have_text("04_sigmoid.ipynb")
