import functools

import pytest

from npulab import cli, language
from npulab.course import workspace as workspaces
from npulab.launching import later_releases
from npulab.targets.support import resolver

_files = workspaces._files


@functools.cache
def _files_in(lang):
    with language.speaking(lang):
        return _files()


@pytest.fixture(autouse=True)
def cpu_target(monkeypatch):
    monkeypatch.setenv("NPULAB_TARGET", "cpu")
    resolver.start("cpu")
    with later_releases.for_one_script():
        yield


@pytest.fixture
def course_files(monkeypatch):
    """What `init` writes is made once for each language."""
    monkeypatch.setattr(workspaces, "_files", lambda: _files_in(language.current()))
    return _files_in


@pytest.fixture
def workspace(tmp_path, monkeypatch, capsys, course_files):
    """A fresh workspace, which is also the working folder."""
    folder = tmp_path / "我的 labs"
    assert cli.main(["init", str(folder)]) == 0
    monkeypatch.chdir(folder)
    capsys.readouterr()
    return folder
