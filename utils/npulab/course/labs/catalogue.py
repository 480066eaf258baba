"""The labs and exercises on disk, and their prose."""

import ast
import contextlib
import difflib
import functools
import re
import runpy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from npulab import language
from npulab.course import content
from npulab.course.labs import starters
from npulab.course.labs.questions import Questions
from npulab.course.labs.spec import Spec
from npulab.errors import InputError
from npulab.language import _


def _in_current_language(path: Path) -> str:
    english, _marker, chinese = path.read_text("utf-8").partition("\n<!-- zh -->\n")
    return (chinese if language.current() == "zh" else english).strip()


@dataclass(frozen=True)
class Prose:
    title: str
    task: str
    hints: tuple[str, ...]


@dataclass(frozen=True)
class Exercise:
    root: Path
    lab: str
    name: str

    def _file(self, folder: str, ending: str) -> Path:
        return self.root / folder / self.lab / f"{self.name}{ending}"

    @property
    def solution_file(self) -> Path:
        return self._file("solutions", ".py")

    @property
    def starter_file(self) -> Path:
        return self._file("labs", ".py")

    @property
    def spec_file(self) -> Path:
        return self._file("labs", "_spec.py")

    @property
    def prose_file(self) -> Path:
        return self._file("labs", ".md")

    @property
    def notebook(self) -> str:
        """Its place in a workspace or a submission."""
        return f"labs/{self.lab}/{self.name}.ipynb"

    @functools.cached_property
    def declared(self) -> Spec | Questions:
        """A kernel's imports torch."""
        declared: Spec | Questions = runpy.run_path(str(self.spec_file))["SPEC"]
        return declared

    @functools.cached_property
    def _outline(self) -> Spec | Questions:
        """Its names and revision, read where they can be without the import of torch."""
        for node in ast.walk(ast.parse(self.spec_file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "Spec":
                wanted = ("function", "questions", "report", "revision")
                given = {k.arg: k.value for k in node.keywords if k.arg and k.arg in wanted}
                unset: dict[str, Any] = dict.fromkeys(
                    ("kind", "reference", "inputs", "cases", "timed", "starter_fails")
                )
                with contextlib.suppress(ValueError):
                    return Spec(**unset, **{k: ast.literal_eval(v) for k, v in given.items()})
        return self.declared

    @property
    def names(self) -> tuple[str, ...]:
        """All that a check takes from the learner's notebook."""
        return self._outline.names

    @property
    def own_names(self) -> tuple[str, ...]:
        """Those by which an answer to it is known: the launcher, or the questions."""
        outline = self._outline
        return tuple(outline.asked) if isinstance(outline, Questions) else (outline.function,)

    @property
    def revision(self) -> int:
        return self._outline.revision

    @property
    def questions(self) -> Questions | None:
        """Of an exercise that has no kernel."""
        return self.declared if isinstance(self.declared, Questions) else None

    @property
    def spec(self) -> Spec:
        """Of an exercise that has a kernel."""
        if isinstance(self.declared, Questions):
            raise InputError(
                _("{name} has questions to answer, and no kernel.", name=self.name),
                _("Its notebook's first cells give the profile to read."),
            )
        return self.declared

    @property
    def marked(self) -> str:
        return self.solution_file.read_text("utf-8")

    @property
    def starter(self) -> str:
        return starters.starter_of(self.marked)

    @property
    def solution(self) -> str:
        return starters.solution_of(self.marked)

    @property
    def prose(self) -> Prose:
        heading, _newline, body = _in_current_language(self.prose_file).partition("\n")
        task, *hints = re.split(r"^## (?:Hint|提示).*$", body, flags=re.MULTILINE)
        return Prose(heading.removeprefix("# "), task.strip(), tuple(h.strip() for h in hints))

    @property
    def explanation(self) -> str:
        return _in_current_language(self._file("solutions", ".md"))


@dataclass(frozen=True)
class Lab:
    name: str
    exercises: tuple[Exercise, ...]
    titles: dict[str, str]
    introductions: dict[str, str]

    @property
    def title(self) -> str:
        return self.titles[language.current()]

    @property
    def introduction(self) -> str:
        return self.introductions[language.current()].strip()


@functools.cache
def _read_labs(root: Path) -> tuple[Lab, ...]:
    found = []
    for path in sorted(root.glob("labs/*/lab.yml")):
        row, name = yaml.safe_load(path.read_text("utf-8")), path.parent.name
        listed = tuple(Exercise(root, name, exercise) for exercise in row["exercises"])
        found.append(Lab(name, listed, row["title"], row["introduction"]))
    return tuple(found)


def labs() -> tuple[Lab, ...]:
    return _read_labs(content.root())


def exercises() -> list[Exercise]:
    return [exercise for lab in labs() for exercise in lab.exercises]


def select(wanted: str) -> list[Exercise]:
    """By an exercise's name, or by a lab's name or number; a path counts by its last part."""
    name = Path(wanted).name.removesuffix(".ipynb").removesuffix(".py")
    for lab in labs():
        if name == lab.name or name.zfill(2) == lab.name[:2]:
            return list(lab.exercises)
    named = [exercise for exercise in exercises() if exercise.name == name]
    unnumbered = [exercise for exercise in exercises() if exercise.lab[3:] == name]
    if named or unnumbered:
        return named or unnumbered
    lab_names = [lab.name for lab in labs()]
    close = difflib.get_close_matches(name, [*lab_names, *(e.name for e in exercises())])
    raise InputError(
        _("No lab or exercise is called {name!r}.", name=wanted),
        _("Try one of: {names}.", names=", ".join(close or lab_names)),
    )


def find(name: str) -> Exercise:
    selected = select(name)
    if len(selected) > 1:
        raise InputError(
            _("{name} is a lab of several exercises.", name=name),
            _("Try one of: {names}.", names=", ".join(e.name for e in selected)),
        )
    return selected[0]
