"""The set-up chapter agrees with what the project installs."""

import re
import subprocess

import pytest
import torch

import npulab
from npulab.bootstrap import stacks
from npulab.course import content, notebooks

PAGE = content.find_page("01_environment")


@pytest.fixture(params=["en", "zh"])
def prose(request):
    return "\n".join(c.source for c in notebooks.cells(PAGE, request.param) if c.kind == "markdown")


def test_the_commands_by_hand_install_the_row_that_the_bootstrap_would(prose):
    stack = stacks.RECOMMENDED
    assert f"torch=={stacks.torch_of(stack.torch_npu[0])}+cpu " in prose
    assert f"torch_npu=={stack.torch_npu[0]} triton-ascend=={stack.triton_ascend[0]} " in prose
    assert f"CANN {stack.cann[0]}" in prose and " ".join(stack.index_options) in prose


def test_the_docker_commands_are_those_of_the_manual(prose, root):
    def commands(text):
        lines = re.findall(r"(?m)^docker .*", text.replace("\\\n", " "))
        return {" ".join(line.split()) for line in lines}

    assert len(commands(prose)) == 4
    assert commands(prose) == commands((root / "docs/installing.md").read_text())


def test_the_variables_are_ones_that_the_bootstrap_reads(prose, root):
    bootstrap = "".join(path.read_text() for path in (root / "utils/npulab/bootstrap").glob("*.py"))
    names = set(re.findall(r"NPULAB_[A-Z_]+", prose))
    assert names and all(f'"{name}"' in bootstrap for name in names)


def test_the_doctors_report_hides_this_machines_folders(monkeypatch, capsys):
    said = "✓ compiler  1.2.0 (/home/a learner/课程/.venv/bin/bishengir-compile)\n"
    done = subprocess.CompletedProcess([], 0, stdout=said)
    monkeypatch.setattr(subprocess, "run", lambda *args, **kwargs: done)
    exec(next(cell.source for cell in notebooks.code_cells(PAGE) if '"doctor"' in cell.source), {})
    assert capsys.readouterr().out.strip() == "✓ compiler  1.2.0 (…/bishengir-compile)"


def test_the_smoke_test_is_exact_and_raises_no_alarm():
    device = npulab.setup("cpu")
    x, y = torch.rand(2, 100_000, device=device)
    result = npulab.profile(notebooks.definitions(PAGE)["add"], x, y)
    assert torch.equal(result.output, x + y)
    assert all(finding.severity == "hint" for finding in result.findings)
