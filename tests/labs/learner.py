"""What a learner does to a notebook."""

import json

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
