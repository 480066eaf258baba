"""Files as release 0.1.0 wrote them. Never edit a sample: later releases must still open it."""

import json
import zipfile

import pytest

from npulab.api import published_figures
from npulab.bootstrap import Refusal
from npulab.bootstrap.environment import Environment
from npulab.course import records, workspace
from npulab.course.grading import arrivals, submissions
from npulab.course.grading.marks import Mark
from npulab.course.labs import progress
from npulab.course.site import publishing
from npulab.errors import InputError

WORKSPACE = '{"format": 1, "npulab": "0.1.0", "lang": "zh", "files": {"README.md": "9f2c"}}'
PROGRESS = '{"format": 1, "exercises": {"scale": {"hints": 2, "grade": "good", "digest": null}}}'
SUBMISSION = '{"format": 1, "npulab": "0.1.0", "learner": "学员甲", "lang": "zh"}'
MARK = """{"format": 1, "mark": {"status": "fail", "feedback": "Too slow.",
  "obstacle": "speed: slow", "result": {"exercise": "gelu", "passed": false}}}"""
SITE = '{"format": 1, "fingerprint": "77ab", "files": ["index.html"]}'
INSTALL = '{"format": 1, "inputs": "5d1e", "extras": ["book"], "kind": "cpu", "vendor": null}'
GPU = """{"format": 1, "card": "A card", "tools": {"torch": "2.11.0"}, "date": "2026-12-25",
  "command": "python benchmarks/gpu.py", "results": {"gpu/sample": {"kernel": "sample_kernel",
  "block_dim": 4, "duration_us": 1.5, "settings": {}, "shape": [8], "dtype": "float32"}}}"""


def language_of(path):
    return workspace.manifest(path.parents[1])["lang"]


def hints_seen(path):
    return progress.read(path.parents[1])["scale"]["hints"]


def learner_of(path):
    with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
        archive.write(path, path.name)
        archive.writestr("labs/02_first_kernels/scale.ipynb", json.dumps({"cells": []}))
    (hand_in,), _skipped = arrivals.sort(path.with_suffix(".zip"), path.parent, path.parent)
    submission = submissions.inventory(hand_in).submission
    if submission.problem:
        raise InputError(submission.problem)
    return submission.learner


def obstacle_of(path):
    return Mark(**records.read(path, mark=dict)["mark"]).obstacle


def files_of(path):
    return publishing.manifest(path.parent)["files"]


def extras_of(path):
    return Environment(path.parent)._record()["extras"]


def gpu_time(path):
    return published_figures.lookup("gpu/sample").duration_us


@pytest.mark.parametrize(
    ("name", "sample", "read", "expected"),
    [
        (".npulab/workspace.json", WORKSPACE, language_of, "zh"),
        (".npulab/progress.json", PROGRESS, hints_seen, 2),
        ("submission.json", SUBMISSION, learner_of, "学员甲"),
        ("mark.json", MARK, obstacle_of, "speed: slow"),
        (".npulab-site.json", SITE, files_of, ["index.html"]),
        ("npulab-install.json", INSTALL, extras_of, ["book"]),
        ("gpu.json", GPU, gpu_time, 1.5),
    ],
    ids=["workspace", "progress", "submission", "mark", "site", "install", "gpu"],
)
def test_format_1_opens_and_a_newer_one_is_refused(
    tmp_path, monkeypatch, name, sample, read, expected
):
    monkeypatch.setattr(published_figures, "DATA", tmp_path)
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text(sample, encoding="utf-8")
    assert read(path) == expected
    path.write_text(sample.replace('"format": 1', '"format": 99'), encoding="utf-8")
    with pytest.raises((InputError, Refusal), match="newer npulab"):
        read(path)
