"""A workspace's file beside the course's newer version: offering that, and taking it."""

import contextlib
import copy
import functools
import itertools
import json
import os
from collections import ChainMap
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from npulab.course.labs import answers, catalogue, progress, stamps, work
from npulab.course.labs.answers import Notebook
from npulab.course.labs.catalogue import Exercise
from npulab.course.labs.folders import Folder
from npulab.system.files import write_atomically

# Where the course's newer version of a file goes when the learner has changed their own.
OFFERED = "updates"
# Where a notebook goes before it is replaced, with its outputs.
REPLACED = f"{progress.FOLDER}/replaced"


def as_text(document: Notebook) -> str:
    return json.dumps(document, ensure_ascii=False, indent=1) + "\n"


class File:
    def __init__(self, workspace: Path, name: str, text: str) -> None:
        self.workspace, self.name, self.new = workspace, name, text.encode()
        self.path, self.offered = workspace / name, workspace / OFFERED / name
        self.present = self.path.read_bytes() if self.path.exists() else None

    @functools.cached_property
    def theirs(self) -> Notebook | None:
        return answers.notebook_of(self.present or b"")

    @functools.cached_property
    def ours(self) -> Notebook | None:
        return answers.notebook_of(self.new)

    @property
    def is_current(self) -> bool:
        """Opening and running a notebook are no edits."""
        if self.present == self.new or not (self.theirs and self.ours):
            return self.present == self.new
        cells = [stamps.of_cells(one["cells"]) for one in (self.theirs, self.ours)]
        return cells[0] == cells[1] and (self.is_of_this_version or self.was_run)

    @property
    def is_unedited(self) -> bool:
        return bool(self.theirs and stamps.is_as_written(self.theirs))

    @property
    def was_run(self) -> bool:
        return bool(self.theirs and any(cell.get("outputs") for cell in self.theirs["cells"]))

    @property
    def is_of_this_version(self) -> bool:
        written = [stamps.of(one or {}).get("written") for one in (self.theirs, self.ours)]
        return written[0] is not None and written[0] == written[1]

    @property
    def is_offered(self) -> bool:
        return self.offered.exists() and not self.is_of_this_version

    @property
    def is_outdated(self) -> bool:
        return not self.is_of_this_version if self.theirs else self.is_offered

    def offer(self) -> None:
        """The learner may have worked in an earlier update, too."""
        places = _names_for(self.offered, "newer")
        write_atomically(next(p for p in places if not p.exists() or self._is_ours(p)), self.new)

    def replace(self) -> None:
        if self.was_run:
            self._set_aside(self.workspace / REPLACED / self.name, "again")
        write_atomically(self.path, self.new)
        self._withdraw_offers()

    def take(self) -> str:
        """Gives the file that now holds the learner's edits."""
        exercise = next((e for e in catalogue.exercises() if e.notebook == self.name), None)
        merged = self._merged(exercise) if exercise else None
        if merged:
            self._set_aside(self.workspace / REPLACED / self.name, "again")
        holder = self.path if merged else self._set_aside(self.path, "mine")
        write_atomically(self.path, merged or self.new)
        self._withdraw_offers()
        return holder.relative_to(self.workspace).as_posix()

    def _is_ours(self, path: Path) -> bool:
        other = File(self.workspace, str(path.relative_to(self.workspace)), self.new.decode())
        return other.present == self.new or (other.is_unedited and not other.was_run)

    def _set_aside(self, path: Path, word: str) -> Path:
        free = next(one for one in _names_for(path, word) if not one.exists())
        write_atomically(free, self.present or b"")
        return free

    def _withdraw_offers(self) -> None:
        """One that the learner has worked in stays, and still counts."""
        for path in itertools.takewhile(Path.exists, _names_for(self.offered, "newer")):
            if self._is_ours(path):
                path.unlink()
                with contextlib.suppress(OSError):
                    os.removedirs(path.parent)

    def _merged(self, exercise: Exercise) -> bytes | None:
        """The new notebook with the learner's cells, if it holds the very same answers."""
        if not (self.theirs and self.ours):
            return None
        folder = Folder(self.workspace)

        def found_in(data: bytes) -> work.Found:
            files = ChainMap({self.name: data}, folder)  # type: ignore[arg-type]
            return work.survey(files, only=[self.name])[exercise]

        before = found_in(self.present or b"")
        progress.pin(self.workspace, before)
        for with_needed in (False, True):
            document = _with_their_cells(self.ours, self.theirs, before, with_needed)
            data = as_text(document).encode(errors="replace")
            digests = [{one.digest for one in f.attempts} for f in (before, found_in(data))]
            if digests[0] == digests[1]:
                return data
        return None


def _names_for(path: Path, word: str) -> Iterator[Path]:
    yield path
    yield path.with_stem(f"{path.stem}-{word}")
    yield from (path.with_stem(f"{path.stem}-{word}{number}") for number in itertools.count(2))


def _with_their_cells(
    ours: Notebook, theirs: Notebook, found: work.Found, with_needed: bool
) -> Notebook:
    """`with_needed` also keeps those of our old cells that the answer draws on."""
    exercise, merged = found.exercise, copy.deepcopy(ours)
    then, now = stamps.of(theirs) or stamps.as_released(exercise), stamps.of(merged)
    frame, starter = ({*_listed(then.get(k)), *now[k]} for k in ("frame", "answer"))
    needed = {
        attempt.answer.cells[label]
        for attempt in found.attempts * with_needed
        for label, _statement in attempt.answer.selection(exercise.names).needed
    }
    cells = [cell for cell in theirs["cells"] if cell["source"].strip()]
    checks = [n for n, cell in enumerate(cells) if work.calls_check(cell["source"], exercise)]
    # An answer keeps all of its cells: one half may not fit the new starter's other half.
    begun = bool(found.attempts)
    above: list[dict[str, Any]] = []
    below: list[dict[str, Any]] = []
    for number, cell in enumerate(cells):
        own = stamps.of_cell(cell) not in (frame if begun else frame | starter)
        if own or cell["source"] in needed:
            side = below if checks and number > checks[-1] else above
            side.append({"metadata": {}} | cell | {"id": f"kept-{number}"})
    places = [n for n, cell in enumerate(merged["cells"]) if stamps.of_cell(cell) in now["answer"]]
    head, tail = merged["cells"][: places[-1] + 1], merged["cells"][places[-1] + 1 :]
    if begun:
        head = [cell for number, cell in enumerate(head) if number not in places]
        now["revision"] = then.get("revision", 1)
    now["starter"] = then.get("starter")
    merged["cells"] = [*head, *above, *tail, *below]
    return merged


def _listed(value: object) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else []
