"""What a learner does to a notebook."""

import json
from pathlib import Path

import nbformat

from npulab import cli
from npulab.course import notebooks
from npulab.course.labs import catalogue, notebook
from npulab.course.myst import Cell


def answered(name, source=None, *more_cells):
    """The exercise's notebook with `source`, by default the solution, in place of the starter."""
    exercise = catalogue.find(name)
    starter = notebook.answer_cells(exercise)
    cells = notebook.cells(exercise)
    at = cells.index(starter[0])
    written = [Cell("code", text) for text in (source or exercise.solution, *more_cells)]
    return json.dumps(notebooks.as_notebook(cells[:at] + written + cells[at + len(starter) :]))


def save(workspace, name, *cells):
    path = workspace / catalogue.find(name).notebook
    path.write_text(answered(name, *cells))
    return path


def edit(path, answer=None, *below):
    """In a notebook as it stands: `answer` for the cells above the Check cell, and cells below."""
    path = Path(path)
    document = json.loads(path.read_bytes())
    cells = document["cells"]

    def code(source):
        return nbformat.v4.new_code_cell(source)

    if answer:
        sources = ["".join(cell["source"]) for cell in cells]
        first = next(n for n, text in enumerate(sources) if text.startswith(("## Y", "## 你")))
        last = next(n for n, text in enumerate(sources) if text.startswith(("## Check", "## 检查")))
        cells[first + 1 : last] = [code(answer)]
    cells += map(code, below)
    path.write_text(json.dumps(document))


def run(capsys, *arguments):
    status = cli.main(list(map(str, arguments)))
    printed = capsys.readouterr()
    return status, json.loads(printed.out) if "--json" in arguments else printed.out + printed.err


def statuses(capsys):
    document = run(capsys, "check", "--json")[1]
    return {row["exercise"]: row["status"] for row in document["exercises"]}
