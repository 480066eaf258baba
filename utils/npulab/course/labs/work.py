"""The one definition of a learner's answer to an exercise.

1. A notebook or a Python file answers the exercises whose names it defines, and that it is meant
   for: by its metadata, a call such as `npulab.check("NAME")`, or its file's name. One that is
   meant for none answers those whose launcher it defines. So does any other, if it has a kernel
   of that exercise's starter too.
2. Its answer is the last definition of each name, with what that needs (`statements.py`) and the
   modules that it imports (`helpers.py`). Where cells below the Check cell change the answer, what
   stands above is an answer too.
3. Of several answers, each is checked, and the best counts.

Only paths and contents decide, so a workspace and any archive of it give the same result.
"""

import collections
import dataclasses
import functools
import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

from npulab.course import content
from npulab.course.labs import answers, catalogue, helpers, stamps, statements
from npulab.course.labs.answers import Answer
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.folders import LARGEST_FILE_BYTES, Folder
from npulab.course.labs.verdicts import PASSING
from npulab.figures import wording
from npulab.language import _

# Each costs a check.
MOST_ATTEMPTS = 8
_MENTION = re.compile(r"""\b(?:check|hint|example|mystery)\(\s*["'](\w+)["']""")
_CHECK_CALL = re.compile(r"""^[^#\n]*\bnpulab\.check\(\s*["'](\w+)["']""", re.MULTILINE)
_LANGUAGE = re.compile(r"""npulab\.setup\(.*\blang=["'](en|zh)["']""")
_PROJECT_SIGNS = ("pyproject.toml", "setup.py")

T = TypeVar("T")


@dataclass(frozen=True)
class Attempt:
    path: str
    answer: Answer
    digest: str
    is_starter: bool = False
    # Only the cells above the notebook's Check cell.
    above_check: bool = False
    # The check's revision when the notebook was written. None for a file that `init` did not write.
    revision: int | None = None

    def __str__(self) -> str:
        return _("{path} down to its Check cell", path=self.path) if self.above_check else self.path

    @property
    def files(self) -> set[str]:
        folder = posixpath.dirname(self.path)
        data = (posixpath.join(folder, name) for name in self.answer.data)
        return {self.path, *data, *(m.path for m in self.answer.modules.values() if m.path)}


@dataclass(frozen=True)
class Unreadable:
    path: str
    too_large: bool = False

    def __str__(self) -> str:
        if self.too_large:
            limit = answers.LARGEST_FILE_MIB
            return _("{path} holds more than {limit} MiB.", path=self.path, limit=limit)
        return _("{path} is not a readable notebook.", path=self.path)

    @property
    def fix(self) -> str:
        if self.too_large:
            return _("Clear its outputs and save it.")
        return _(
            "Save it again from Jupyter; or move it away, and `npulab init` writes a fresh one."
        )


@dataclass
class Found:
    """All that a learner has for one exercise."""

    exercise: Exercise
    everything: list[Attempt] = field(default_factory=list)
    unreadable: list[Unreadable] = field(default_factory=list)

    def _distinct(self) -> list[Attempt]:
        first: dict[str, Attempt] = {}
        for attempt in sorted(self.everything, key=self._order):
            first.setdefault(attempt.digest, attempt)
        return list(first.values())

    def _order(self, attempt: Attempt) -> tuple[bool, bool, int, str]:
        elsewhere = not f"/{attempt.path}".endswith(f"/{self.exercise.notebook}")
        return attempt.above_check, elsewhere, attempt.path.count("/"), attempt.path

    @property
    def attempts(self) -> list[Attempt]:
        """The different answers that are not the starter. A tie goes to the earlier one."""
        return [attempt for attempt in self._distinct() if not attempt.is_starter][:MOST_ATTEMPTS]

    @property
    def to_check(self) -> list[Attempt]:
        """A learner may check the starter, to see how it fails."""
        return self.attempts or ([] if self.unreadable else self._distinct()[:1])

    def notes(self, taken: Attempt, passed: bool) -> list[str]:
        """What a learner must know of how `taken` was chosen and read."""
        changed = [attempt for attempt in self._distinct() if not attempt.is_starter]
        others = [str(attempt) for attempt in self.attempts if attempt.digest != taken.digest]
        notes = []
        if others:
            notes.append(
                _(
                    "Took {taken}, the best of {count} answers. Also checked: {others}.",
                    taken=taken,
                    count=len(others) + 1,
                    others=wording.enumerated(others),
                )
            )
        elif taken.above_check or taken.path != self.exercise.notebook:
            notes.append(_("Took {taken}.", taken=taken))
        if changed[MOST_ATTEMPTS:]:
            notes.append(
                _(
                    "At most {limit} answers are checked. Left out: {others}.",
                    limit=MOST_ATTEMPTS,
                    others=wording.enumerated(map(str, changed[MOST_ATTEMPTS:])),
                )
            )
        notes += [*map(str, self.unreadable), *experiment_notes(self.exercise, taken.answer)]
        if not passed and not taken.is_starter:
            notes += stricter_note(self.exercise, taken.revision)
        return notes


def best(checked: Sequence[T], outcome: Callable[[T], tuple[str, float | None]]) -> T:
    """By grade, then by speed, then the first. `outcome` gives the grade and the speed's ratio."""

    def merit(one: T) -> tuple[int, float]:
        grade, ratio = outcome(one)
        return (2 + PASSING.index(grade), ratio or 0) if grade in PASSING else (grade == "fail", 0)

    return max(checked, key=merit)


def experiment_notes(exercise: Exercise, answer: Answer) -> list[str]:
    notes = {
        name: _(
            "{place}: this loop is an experiment, so the value that it leaves in {name} does not "
            "count. To keep a value, assign it outside the loop.",
            place=f"{_('cell') if cell.startswith('<') else posixpath.basename(cell)}:{line}",
            name=name,
        )
        for cell, line, name in answer.selection(exercise.names).experiments
    }
    return list(notes.values())


def stricter_note(exercise: Exercise, revision: int | None) -> list[str]:
    note = _(
        "This check has become stricter since your notebook was written, so an answer that passed "
        "then may fail now."
    )
    return [note] if revision and revision < exercise.revision else []


@dataclass
class Work:
    found: dict[str, Found]
    # Those of `init`'s chapters, under whatever name.
    pages: set[str] = field(default_factory=set)
    # Also those that name no exercise.
    unreadable: list[Unreadable] = field(default_factory=list)
    # The language of most of the notebooks, if they say.
    lang: str | None = None

    def __getitem__(self, exercise: Exercise) -> Found:
        return self.found[exercise.name]

    def __iter__(self) -> Iterator[Found]:
        return iter(self.found.values())

    @property
    def files(self) -> set[str]:
        """Those that decide any mark."""
        attempts = (attempt for found in self for attempt in found.everything)
        return {path for attempt in attempts for path in attempt.files}


@dataclass(frozen=True)
class _Source:
    path: str
    label: str
    cells: dict[str, str]
    stamp: dict[str, Any]
    title: str = ""


def in_folder(folder: Path, only: Sequence[str] | None = None) -> Work:
    return survey(Folder(folder), str(folder), only)


def survey(
    files: Mapping[str, bytes], shown_under: str = "", only: Sequence[str] | None = None
) -> Work:
    """Runs none of the learner's code. With `only`, the other files can be no more than helpers."""
    work = Work({exercise.name: Found(exercise) for exercise in catalogue.exercises()})
    languages: collections.Counter[str] = collections.Counter()
    unclaimed = []
    for path in sorted(filter(answers.is_code, files if only is None else only)):
        if only is None and _is_a_projects_module(path, files):
            continue
        source = _read(path, files[path], posixpath.join(shown_under, path))
        if isinstance(source, Unreadable):
            work.unreadable.append(source)
            for exercise in filter(None, [named_in(answers.stem_of(path))]):
                work[exercise].unreadable.append(source)
            continue
        claimed = _claimed(source)
        for exercise in claimed:
            work[exercise].everything += _attempts(exercise, source, files, shown_under)
        languages.update(_LANGUAGE.findall("\n".join(source.cells.values()))[:1])
        if _is_a_page(source):
            work.pages.add(path)
        elif not claimed:
            unclaimed.append(source)
    for source in unclaimed:
        for exercise in _recognised(source):
            work[exercise].everything += _attempts(exercise, source, files, shown_under)
    for found in work:
        # A module that an answer imports is a part of that answer, and not another.
        parts = {path for one in found.everything for path in one.files - {one.path}}
        found.everything = [one for one in found.everything if one.path not in parts]
    work.lang = next((lang for lang, _count in languages.most_common(1)), None)
    return work


def _read(path: str, data: bytes, label: str) -> _Source | Unreadable:
    if len(data) > LARGEST_FILE_BYTES:
        return Unreadable(path, too_large=True)
    if not answers.is_notebook(path):
        return _Source(path, label, {label: helpers.text_of(data)}, {})
    document = answers.notebook_of(data)
    if document is None:
        return Unreadable(path)
    texts = (cell["source"] for cell in document["cells"] if cell["cell_type"] == "markdown")
    title = re.search(r"^# (.*)", next(texts, ""), re.MULTILINE)
    cells = answers.code_cells(document, label)
    return _Source(path, label, cells, stamps.of(document), title[1] if title else "")


def named_in(stem: str) -> Exercise | None:
    """The exercise of `row_max`, `Row Max (1)` and `li_row_max-Copy1`."""
    words = f"_{re.sub(r'[^a-z]+', '_', stem.lower())}_"
    named = [e for e in catalogue.exercises() if f"_{re.sub('[^a-z]+', '_', e.name)}_" in words]
    return max(named, key=lambda exercise: len(exercise.name), default=None)


def _defined(source: _Source) -> set[str]:
    listed = [s for text in source.cells.values() for s in statements.of_cell(text)]
    return {name for s in listed for name in ({"*"} if s.imports_everything else s.binds)}


def _claimed(source: _Source) -> list[Exercise]:
    code = "\n".join(source.cells.values())
    page = _is_a_page(source)
    by_name = None if page else named_in(answers.stem_of(source.path))
    mentioned = _CHECK_CALL.findall(code) if page else _MENTION.findall(code)
    meant = [
        e for e in catalogue.exercises() if e.name in (source.stamp.get("exercise"), *mentioned)
    ]
    meant += [by_name] if by_name and by_name not in meant else []
    if not meant:
        return []
    defined = _defined(source)
    answered = [e for e in meant if not defined.isdisjoint({"*", *e.own_names})]
    if answered and not page:
        return answered + [e for e in _recognised(source) if _was_pasted(e, defined, answered)]
    if page or _recognised(source):
        return answered
    # Its launcher is gone, which the check will say.
    stem = answers.stem_of(source.path)
    own = (source.stamp.get("exercise"), stem, *_CHECK_CALL.findall(code)[:1] * bool(source.title))
    return [exercise for exercise in meant if exercise.name in own][:1]


def _was_pasted(exercise: Exercise, defined: set[str], answered: list[Exercise]) -> bool:
    """Into another exercise's notebook. A launcher's name alone may be that of a helper."""
    kernels = re.findall(r"(?m)^def (\w+_kernel)\(", exercise.marked)
    has_a_kernel = not kernels or not defined.isdisjoint(kernels)
    return exercise not in answered and has_a_kernel


def _recognised(source: _Source) -> list[Exercise]:
    """Those that a file answers without saying so."""
    code = "\n".join(source.cells.values())
    words = set(re.findall(r"\w+", code))
    likely = [
        exercise
        for exercise in catalogue.exercises()
        if words.issuperset(exercise.own_names)
        and ("import" in words or "folder" in exercise.names)
    ]
    defined = _defined(source) if likely else set()
    return [exercise for exercise in likely if defined.issuperset(exercise.own_names)]


def _is_a_page(source: _Source) -> bool:
    """A chapter defines kernels with our launchers' names, and they are not the learner's."""
    if "exercise" in source.stamp or not answers.is_notebook(source.path):
        return False
    stems, titles = _pages(content.root())
    by_name = answers.stem_of(source.path).startswith(stems) and bool(source.title)
    return "page" in source.stamp or source.title in titles or by_name


@functools.cache
def _pages(root: Path) -> tuple[tuple[str, ...], set[str]]:
    pages = list(root.glob("chapters/**/*.md"))
    titles = (re.search(r"^# (.*)", page.read_text("utf-8"), re.MULTILINE) for page in pages)
    known = {title[1] for title in titles if title} | set(stamps.released()["titles"])
    own = {
        title
        for exercise in catalogue.exercises()
        for title in re.findall(r"(?m)^# (.*)", exercise.prose_file.read_text("utf-8"))
    }
    return tuple(page.stem for page in pages if page.stem[0].isdigit()), known - own


def _is_a_projects_module(path: str, files: Mapping[str, bytes]) -> bool:
    """A clone of a library may have a `swiglu.py` too. It counts only where it is imported."""
    folders = [] if answers.is_notebook(path) else list(PurePosixPath(path).parents)[:-1]
    return any(f"{folder}/{sign}" in files for folder in folders for sign in _PROJECT_SIGNS)


def calls_check(code: str, exercise: Exercise) -> bool:
    return exercise.name in _CHECK_CALL.findall(code)


def _attempts(
    exercise: Exercise, source: _Source, files: Mapping[str, bytes], shown_under: str
) -> list[Attempt]:
    listed = list(source.cells.items())
    checks = [n for n, (_label, text) in enumerate(listed, 1) if calls_check(text, exercise)]
    stamped = source.stamp if source.stamp.get("exercise") == exercise.name else {}
    revision = stamped.get("revision") if stamped else 1 if checks and source.title else None
    released = stamps.as_released(exercise)
    starter = (stamps.starter_digest(exercise), stamped.get("starter"), released.get("starter"))
    found: list[Attempt] = []
    for end in dict.fromkeys([len(listed), *checks[-1:]]):
        answer = Answer(Path(source.label), dict(listed[:end]))
        answer = with_helpers(exercise, answer, source.path, files, shown_under)
        selection, digest = answer.selection(exercise.names), answer.digest(exercise.names)
        is_starter = not answer.modules and selection.digest(imports=False) in starter
        if not found or (selection.needed and digest != found[0].digest):
            number = revision if isinstance(revision, int) else None
            found.append(Attempt(source.path, answer, digest, is_starter, bool(found), number))
    return found


def with_helpers(
    exercise: Exercise, answer: Answer, path: str, files: Mapping[str, bytes], shown_under: str
) -> Answer:
    """Modules are beside the file, in its lab's folder, from where it may have moved, or above."""
    above = [str(folder) if folder.name else "" for folder in PurePosixPath(path).parents]
    own = [posixpath.join(folder, posixpath.dirname(exercise.notebook)) for folder in above]
    nodes = [s.node for _cell, s in answer.selection(exercise.names).needed if s.node]
    folders = [above[0], *own, *above[1:]]
    modules = helpers.modules_for(nodes, answer.cells, files, folders, shown_under)
    nodes += [s.node for m in modules.values() for s in statements.of_cell(m.text) if s.node]
    return dataclasses.replace(
        answer, modules=modules, data=helpers.data_for(nodes, files, above[0])
    )
