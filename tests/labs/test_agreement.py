"""After any history of a workspace, the gradebook agrees with the learner's own check.

Its exercises are questions, whose real check needs no compiler, so there can be many histories.
"""

import json
import random
import shutil
import zipfile
from pathlib import Path

from labs.learner import edit, run, statuses
from npulab import language
from npulab.course import workspace as workspaces
from npulab.course.labs import catalogue, stamps

LAB, LEARNERS, STEPS = "12_msprof_by_hand", 16, 9
NAMES = ("read_matmul", "read_attention")
FOLDERS = ("", f"labs/{LAB}", f"labs/{LAB}", "labs/02_first_kernels", "我的 作业", "old/older")
STEMS = ("{}_final", "{}-Copy1", "Untitled", "作业 (2)", *NAMES)


class Learner:
    """`holds` is the test's own account of each file: its exercise, and "pass" or "fail"."""

    def __init__(self, folder, seed, capsys):
        self.folder, self.chance, self.capsys = folder, random.Random(seed), capsys
        self.holds, self.history, self.modules = {}, [], 0
        run(capsys, "init", folder, "--lang", self.chance.choice(language.LANGUAGES))
        self.notice_new_files()

    def notice_new_files(self):
        self.holds = {path: held for path, held in self.holds.items() if path.exists()}
        for path in sorted(self.folder.glob("[!.]*/**/read_*.ipynb")):
            if path not in self.holds or stamps.is_as_written(self.read(path)):
                self.holds[path] = (stamps.of(self.read(path))["exercise"], None)

    def read(self, path):
        return json.loads(path.read_text())

    def answer(self, path, name):
        grade = self.chance.choice(["pass", "pass", "fail"])
        source = catalogue.find(name).solution + '\nFIX = "blocks"' * (grade == "fail")
        if self.chance.random() < 0.4:
            self.modules += 1
            (self.folder / f"labs/{LAB}/mine{self.modules}.py").write_text(source)
            self.holds[self.folder / f"labs/{LAB}/mine{self.modules}.py"] = (name, grade)
            source = f"from mine{self.modules} import *"
        edit(path, source)
        self.holds[path] = (name, grade)

    def scratch(self, path, name):
        edit(path, None, self.chance.choice(["1 / 0", "for FIX in 'ab': print(FIX)", "def f("]))

    def copy(self, path, name):
        folder = self.folder / self.chance.choice(FOLDERS)
        other = folder / f"{self.chance.choice(STEMS).format(name)}.ipynb"
        if other.exists() or other.name in (f"{one}.ipynb" for one in NAMES if one != name):
            return False
        folder.mkdir(parents=True, exist_ok=True)
        self.holds[shutil.copy(path, other)] = self.holds[path]
        return True

    def rename(self, path, name):
        if self.copy(path, name):
            self.delete(path, name)

    def delete(self, path, name):
        path.unlink()
        del self.holds[path]

    def check(self, path, name):
        run(self.capsys, "check", path)

    def upgrade(self, path, name):
        Course.edition += 1
        run(self.capsys, "init", self.folder, *self.chance.choice([[], ["--take-updates"]]))
        self.notice_new_files()

    def live(self):
        for _ in range(STEPS):
            notebooks = sorted(path for path in self.holds if path.suffix == ".ipynb")
            acts = ["answer"] * 3 + ["scratch", "copy", "rename", "delete", "check", "upgrade"]
            act = self.chance.choice(acts) if notebooks else "upgrade"
            path = self.chance.choice(notebooks or [None])
            self.history.append((act, path))
            getattr(self, act)(path, path and self.holds[path][0])

    def deserves(self, name):
        grades = {grade for held, grade in self.holds.values() if held == name}
        return next((grade for grade in ("pass", "fail") if grade in grades), "not-started")

    def hand_in(self, tray, way):
        name = self.folder.name
        if way == 0:
            run(self.capsys, "pack", "--name", name, "-o", tray / f"{name}.zip")
        elif way == 1:
            shutil.copytree(self.folder, tray / name / "workspace")
        elif way == 2:
            shutil.make_archive(tray / name, "gztar", self.folder)
        elif way == 3:
            run(
                self.capsys,
                "pack",
                "--name",
                name,
                "-o",
                tray / f"X_{name}_1_assignsubmission_file/a.zip",
            )
        else:
            with zipfile.ZipFile(tray / f"{name}.zip", "w") as archive:
                for path in filter(Path.is_file, self.folder.rglob("*")):
                    inside = path.relative_to(self.folder).parts
                    archive.writestr("\\".join(["npulab", "workspace", *inside]), path.read_bytes())


class Course:
    edition = 0


def test_the_gradebook_agrees_with_the_learners_own_check(
    tmp_path, capsys, monkeypatch, course_files
):
    def files():
        """Each edition has another task."""
        written = {}
        for exercise in map(catalogue.find, NAMES):
            document = json.loads(course_files(language.current())[exercise.notebook])
            document["cells"][0]["source"] += f"\n\nEdition {Course.edition}."
            document["metadata"][stamps.KEY] = stamps.for_exercise(document, exercise)
            written[exercise.notebook] = json.dumps(document)
        return written

    monkeypatch.setattr(workspaces, "_files", files)
    (tray := tmp_path / "class").mkdir()
    expected = {}
    for seed in range(LEARNERS):
        learner = Learner(tmp_path / f"learner{seed}", seed, capsys)
        monkeypatch.chdir(learner.folder)
        learner.live()
        deserved = expected[learner.folder.name] = {name: learner.deserves(name) for name in NAMES}
        shown = statuses(capsys)
        assert all(shown[n] != "pass" or deserved[n] == "pass" for n in NAMES), learner.history
        checked = {r["exercise"]: r for r in run(capsys, "check", LAB, "--json")[1]["exercises"]}
        shown = statuses(capsys)
        for name in NAMES:
            passes = deserved[name] == "pass"
            assert checked[name]["passed"] == (shown[name] == "pass") == passes, learner.history
        learner.hand_in(tray, seed % 5)
    rows = run(capsys, "grade", tray, "--lab", LAB, "--json")[1]["learners"]
    assert {r["learner"]: {n: r["exercises"][n] for n in NAMES} for r in rows} == expected
    assert {grade for one in expected.values() for grade in one.values()} == {
        *("pass", "fail", "not-started")
    }
