"""On the double, a chapter's msprof cell runs the command that the page shows."""

import runpy
from pathlib import Path

import pytest
import torch

import npulab
from npulab.course import content, notebooks


@pytest.mark.parametrize(
    ("chapter", "script", "launchers"),
    [("05_layer_norm", "bench_layer_norm.py", 2), ("06_softmax", "bench_softmax.py", 3)],
)
def test_the_cell_runs_its_command(machine, tmp_path, monkeypatch, chapter, script, launchers):
    monkeypatch.chdir(tmp_path)
    npulab.setup("npu")
    cells = notebooks.code_cells(content.find_page(chapter))
    (cell,) = (each.source for each in cells if "by_msprof" in each.source)
    small = cell.replace("400, 16_384", "2, 64")
    Path("cell.py").write_text(small.replace("npulab.by_msprof", "view = npulab.by_msprof"))
    tensors = {"x": torch.zeros(2, 64), "w": torch.zeros(64), "b": torch.zeros(64), "DEVICE": "npu"}
    view = runpy.run_path("cell.py", notebooks.definitions(chapter) | tensors)["view"]
    assert machine.calls == [["--output=prof", "python3", script]]
    assert "ran on this board" in view.alt and "estimated" not in repr(view)
    assert all(float(row.split(" | ")[-1]) > 0 for row in view.details[-launchers:])
