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
from npulab.course.labs import catalogue, stamps, work

LAB, LEARNERS, STEPS = "12_msprof_by_hand", 10, 12
NAMES = ("read_matmul", "read_attention")
FOLDERS = ("", f"labs/{LAB}", f"labs/{LAB}", "labs/02_first_kernels", "我的 作业", "old/older")
STEMS = ("{}_final", "{}-Copy1", "Untitled", "作业 (2)", *NAMES)
ACTS = (*["answer"] * 3, "scratch", "copy", "rename", "delete", "check", "upgrade", "take_upgrade")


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
            if path not in self.holds:
                self.holds[path] = (stamps.of(self.read(path))["exercise"], None)

    def read(self, path):
        return json.loads(path.read_text())

    def answer(self, path, name):
        grade = self.chance.choice(["pass", "fail"])
        source = catalogue.find(name).solution + '\nFIX = "blocks"' * (grade == "fail")
        if self.chance.random() < 0.4:
            self.modules += 1
            (self.folder / f"labs/{LAB}/mine{self.modules}.py").write_text(source)
            self.holds[self.folder / f"labs/{LAB}/mine{self.modules}.py"] = (name, grade)
            source = f"from mine{self.modules} import *"
        edit(path, source)
        self.holds[path] = (name, grade)
        if self.chance.random() < 0.5:
            self.check(path, name)

    def scratch(self, path, name):
        cell = self.chance.choice(["1 / 0", "for FIX in 'ab': print(FIX)", "def f("])
        edit(path, None, cell)
        # It spoils no answer above the Check cell, but in a starter it is the only one.
        if "FIX" in cell and not self.holds[path][1]:
            self.holds[path] = (name, "fail")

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

    def upgrade(self, path, name, *flags):
        Course.edition += 1
        run(self.capsys, "init", self.folder, *flags)
        self.notice_new_files()

    def take_upgrade(self, path, name):
        self.upgrade(path, name, "--take-updates")

    def live(self):
        for _ in range(STEPS):
            notebooks = sorted(path for path in self.holds if path.suffix == ".ipynb")
            act = self.chance.choice(ACTS) if notebooks else "upgrade"
            begun = [path for path in notebooks if self.holds[path][1]]
            path = self.chance.choice(notebooks + begun * 3 or [None])
            self.history.append((act, path))
            getattr(self, act)(path, path and self.holds[path][0])
            self.is_seen_rightly()

    def files_with_work(self):
        paths = (path for path, (_name, grade) in self.holds.items() if grade)
        return {path.relative_to(self.folder).as_posix() for path in paths}

    def is_seen_rightly(self):
        attempts = (one for found in work.in_folder(self.folder) for one in found.everything)
        files = {path for one in attempts if not one.is_starter for path in one.files}
        assert files == self.files_with_work(), self.history
        shown = statuses(self.capsys)
        assert all(shown[n] != "pass" or self.deserves(n) == "pass" for n in NAMES), self.history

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
    expected, rescued = {}, 0
    for seed in range(LEARNERS):
        learner = Learner(tmp_path / f"learner{seed}", seed, capsys)
        monkeypatch.chdir(learner.folder)
        learner.live()
        deserved = expected[learner.folder.name] = {name: learner.deserves(name) for name in NAMES}
        homes = (learner.holds.get(learner.folder / catalogue.find(n).notebook) for n in NAMES)
        rescued += sum(deserved[held[0]] == "pass" for held in homes if held and held[1] == "fail")
        run(capsys, "pack", "-o", tmp_path / "packed.zip")
        assert learner.files_with_work() <= set(zipfile.ZipFile(tmp_path / "packed.zip").namelist())
        checked = {r["exercise"]: r for r in run(capsys, "check", LAB, "--json")[1]["exercises"]}
        shown = statuses(capsys)
        for name in NAMES:
            passes = deserved[name] == "pass"
            assert checked[name]["passed"] == (shown[name] == "pass") == passes, learner.history
        learner.hand_in(tray, seed % 5)
    rows = run(capsys, "grade", tray, "--lab", LAB, "--json")[1]["learners"]
    assert {r["learner"]: {n: r["exercises"][n] for n in NAMES} for r in rows} == expected
    assert rescued, "no history has a failing notebook beside a passing copy"
    assert {grade for one in expected.values() for grade in one.values()} == {
        *("pass", "fail", "not-started")
    }
