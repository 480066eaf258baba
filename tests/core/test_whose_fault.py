"""A broken install, a full disk or a crash of ours is not the kernel's fault, and is not kept."""

import dataclasses
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from npulab import cli, model
from npulab.compiler import choice
from npulab.course.labs import catalogue
from npulab.emulator.builder import Builder
from npulab.engine import worker

SCRIPT = str(Path(__file__).parent / "cases" / "ub-retry.py")
# Stands for an install that only the compiler's worker, which has no torch, finds broken.
SITE = """
import sys
if "npulab.engine.serving" in " ".join(sys.orig_argv):
    {}
"""


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NPULAB_CACHE", str(tmp_path / "cache"))
    worker.stop_all()
    yield tmp_path / "cache"
    worker.stop_all()


def failure_of(capfd, *command):
    assert cli.main(list(command)) == 2
    said = capfd.readouterr().err
    assert "Simplify" not in said and "Traceback" not in said
    return said


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("sys.modules['triton'] = None", "No module named 'triton"),
        ("raise SystemExit('libtriton.so is cut short')", "libtriton.so is cut short"),
        ("import triton.compiler as c; c.ASTSource.make_ir = lambda: 0", "takes 0 positional"),
        ("import os; os.kill(os.getpid(), 9)", "Killed"),
    ],
)
def test_a_broken_front_end_is_named_and_its_repair_is_seen(
    tmp_path, monkeypatch, capfd, cache, damage, cause
):
    (tmp_path / "sitecustomize.py").write_text(SITE.format(damage))
    with monkeypatch.context() as broken:
        broken.setenv("PYTHONPATH", str(tmp_path))
        broken.setenv("PYTHONDONTWRITEBYTECODE", "1")
        assert cause in failure_of(capfd, "profile", SCRIPT)
    assert not cache.exists()
    assert cli.main(["profile", SCRIPT]) == 0


@pytest.mark.parametrize(
    "said",
    [
        "LLVM ERROR: IO failure on output stream: No space left on device",
        "error: cannot find meta_op.aiv.c220.bc",
    ],
)
def test_a_back_end_that_refuses_everything_is_not_believed(tmp_path, monkeypatch, capfd, said):
    program, real = tmp_path / "compiler", choice.find()
    program.write_text(f"#!/bin/sh\necho '{said}' >&2\nexit 1\n")
    program.chmod(0o755)
    with monkeypatch.context() as broken:
        broken.setattr(choice, "find", lambda *_: dataclasses.replace(real, compiler=program))
        assert said in failure_of(capfd, "run", SCRIPT)
    assert cli.main(["run", SCRIPT]) == 0


@pytest.mark.parametrize("free_kib", [4, 8, 12])
def test_a_full_temporary_folder(tmp_path, free_kib):
    """Each size stops another step. The folder is mounted for these two commands alone."""
    (tmp_path / "small").mkdir()
    mounted = ["unshare", "-rm", "sh", "-c"]
    mount = 'mount -t tmpfs -o size=4m tmpfs "$TMPDIR"'
    variables = {**os.environ, "TMPDIR": str(tmp_path / "small")}
    if subprocess.run([*mounted, mount], env=variables, capture_output=True).returncode:
        pytest.skip("needs to mount a small file system")
    profile = f'"{sys.executable}" -m npulab profile "{SCRIPT}" --no-values >/dev/null; echo $?'
    fill = f'head -c {4096 - free_kib}k /dev/zero > "$TMPDIR/fill"'
    steps = f'{mount}; {fill}; {profile}; rm "$TMPDIR/fill"; {profile}'
    done = subprocess.run([*mounted, steps], env=variables, capture_output=True, text=True)
    assert done.stdout.split() == ["2", "0"]
    assert "No space left on device" in done.stderr


def crash(*arguments, **keywords):
    raise IndexError("a slip of ours")


@pytest.mark.parametrize("place", [(model, "estimate"), (Builder, "start_program")])
def test_a_crash_of_ours_is_ours(monkeypatch, capfd, place):
    monkeypatch.setattr(*place, crash)
    said = failure_of(capfd, "profile", SCRIPT)
    assert "npulab itself failed, not your kernel: IndexError: a slip of ours" in said


def test_a_crash_of_ours_is_never_a_mark(tmp_path, monkeypatch, capfd):
    exercise, work = catalogue.find("scale"), tmp_path / "class" / "someone"
    (work / exercise.notebook).parent.mkdir(parents=True)
    cell = {"cell_type": "code", "source": exercise.marked}
    (work / exercise.notebook).write_text(json.dumps({"cells": [cell]}))
    grade = ["grade", str(work.parent), "--lab", "scale", "--json"]
    with monkeypatch.context() as broken:
        broken.setattr(model, "estimate", crash)
        assert "a slip of ours" in failure_of(capfd, *grade)
        assert "a slip of ours" in failure_of(capfd, "check", str(work / exercise.notebook))
    assert cli.main(grade) == 0
    assert json.loads(capfd.readouterr().out)["learners"][0]["passed"] == 1
