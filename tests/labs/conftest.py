import pytest

from npulab import cli
from npulab.targets.support import resolver


@pytest.fixture(autouse=True)
def cpu_target(monkeypatch):
    monkeypatch.setenv("NPULAB_TARGET", "cpu")
    resolver.start("cpu")


@pytest.fixture
def workspace(tmp_path, monkeypatch, capsys):
    """A fresh workspace, which is also the working folder."""
    folder = tmp_path / "我的 labs"
    assert cli.main(["init", str(folder)]) == 0
    monkeypatch.chdir(folder)
    capsys.readouterr()
    return folder
