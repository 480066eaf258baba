"""A learner's folder of notebooks: the chapters and the labs, without solutions."""

import hashlib
import os
import sys
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from npulab import __version__, language
from npulab.course import content, notebooks, records, updates
from npulab.course.labs import catalogue, notebook, stamps, work
from npulab.course.labs.catalogue import Exercise, Lab
from npulab.course.labs.progress import FOLDER, find_workspace
from npulab.errors import InputError
from npulab.language import _
from npulab.system.files import write_atomically

LONGEST_NICKNAME = 30


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    # Changed by the learner, and left alone. `superseded` are those with a newer version on offer.
    kept: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)
    # Each update that was taken, with the file that now holds the learner's edits.
    taken: dict[str, str] = field(default_factory=dict)


def require(start: Path) -> Path:
    """The workspace around `start`, or else the one that `./course lab` made in it."""
    workspace = find_workspace(start) or find_workspace(start / "workspace")
    if workspace is None:
        raise InputError(
            _("{path} is not inside a workspace.", path=start.resolve()),
            _("Change into the folder that `npulab init DIR` wrote, or run that first."),
        )
    return workspace


def manifest(workspace: Path) -> dict[str, Any]:
    """The workspace's language, and the hash of each file as we last wrote it."""
    try:
        return records.read(workspace / FOLDER / "workspace.json", lang=str, files=dict)
    except (FileNotFoundError, NotADirectoryError, records.Damaged) as error:
        damaged = isinstance(error, records.Damaged)
    # The notebooks' own stamps say the rest.
    lang = work.in_folder(workspace).lang if (workspace / "labs").is_dir() else None
    return {"lang": lang, "files": {}, "damaged": damaged}


def speak_its_language(workspace: Path, chosen: str | None) -> None:
    """Unless the command line chose another."""
    record = manifest(workspace)
    if (lang := chosen or record["lang"]) in language.LANGUAGES:
        language.use(lang)
    if record.get("damaged"):
        warning = _(
            "{path} is damaged. No work is lost, and `npulab init` on the workspace repairs it.",
            path=workspace / FOLDER / "workspace.json",
        )
        print(warning, file=sys.stderr)


def write(workspace: Path, take_updates: bool = False) -> Changes:
    """Brings a workspace up to date, in the current language. No edit is ever lost."""
    if workspace.exists() and not workspace.is_dir():
        raise InputError(_("{path} is a file.", path=workspace), _("Name a folder."))
    if workspace.resolve() == content.root():
        raise InputError(
            _("{path} holds the course's own sources.", path=workspace), _("Name a new folder.")
        )
    before, changes = manifest(workspace), Changes()
    written, switches = before["files"], before["lang"] not in (None, language.current())
    for name, text in _files().items():
        file, new = updates.File(workspace, name, text), _hash(text.encode())
        is_newer = written.get(name) != new and not file.is_of_this_version
        if file.present is None:
            write_atomically(file.path, text)
            changes.added.append(name)
        elif _hash(file.present) == written.get(name) != new:
            file.replace()
            changes.updated.append(name)
        elif file.is_current:
            pass
        elif file.is_unedited and (take_updates or switches or not file.was_run):
            file.replace()
            changes.updated.append(name)
        elif take_updates and (is_newer or file.is_outdated):
            changes.taken[name] = file.take()
        else:
            changes.kept.append(name)
            if is_newer:
                file.offer()
            if file.is_offered:
                changes.superseded.append(name)
        written[name] = new
    _save(workspace, before | {"npulab": __version__, "lang": language.current()})
    return changes


def _save(workspace: Path, record: dict[str, Any]) -> None:
    kept = {key: value for key, value in record.items() if key != "damaged"}
    records.write(workspace / FOLDER / "workspace.json", kept)


def is_nickname(text: str) -> bool:
    return text.isprintable() and len(text.strip()) <= LONGEST_NICKNAME


def nickname(workspace: Path) -> str:
    chosen = manifest(workspace).get("nickname")
    return chosen if isinstance(chosen, str) and is_nickname(chosen) else ""


def choose_nickname(workspace: Path, text: str) -> None:
    record = manifest(workspace)
    _save(workspace, record | {"lang": record["lang"] or language.current(), "nickname": text})


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _files() -> dict[str, str]:
    root, lang = content.root(), language.current()
    pages = [path for path in content.written_pages() if root / "chapters" in path.parents]
    places = {
        page.relative_to(root).as_posix(): page.relative_to(root).with_suffix(".ipynb").as_posix()
        for page in pages
    }
    places |= {f"labs/{lab.name}.md": f"labs/{lab.name}/README.md" for lab in catalogue.labs()}

    def as_notebook(source: Path, place: str, exercise: Exercise | None = None) -> str:
        def locate(target: str) -> str | None:
            return os.path.relpath(places[target], Path(place).parent) if target in places else None

        page = notebook.cells(exercise) if exercise else None
        document = notebooks.to_ipynb(source, lang, page=page, locate=locate)
        if exercise:
            # An exercise's own first cell chooses the language, so it needs no cell for that.
            cells = document["cells"]
            document["cells"] = [cell for cell in cells if language.VARIABLE not in cell["source"]]
        document["metadata"][stamps.KEY] = (
            stamps.for_exercise(document, exercise)
            if exercise
            else stamps.for_page(document, source.stem)
        )
        return updates.as_text(document)

    files = {"README.md": _readme()}
    for page in pages:
        place = places[page.relative_to(root).as_posix()]
        files[place] = as_notebook(page, place)
    for lab in catalogue.labs():
        files[f"labs/{lab.name}/README.md"] = _lab_readme(lab)
        for exercise in lab.exercises:
            # Its prose is written for the lab's page on the site, and links from there.
            source = root / "labs" / f"{lab.name}.md"
            files[exercise.notebook] = as_notebook(source, exercise.notebook, exercise)
    return files


def _readme() -> str:
    opening = _(
        "# Your npulab workspace\n\nRead `chapters/` in order, and after each chapter do its "
        "lab. In a terminal here, `npulab check` shows your progress, `npulab check LAB` checks "
        "the saved notebooks of a lab, and `npulab pack` makes the file to hand in. "
        "`npulab init .` restores any notebook that you delete, and never overwrites an edit."
    )
    labs = "".join(f"- [{lab.title}](labs/{lab.name}/README.md)\n" for lab in catalogue.labs())
    return f"{opening}\n\n{labs}"


def _lab_readme(lab: Lab) -> str:
    listed = "".join(f"1. [{e.prose.title}]({e.name}.ipynb)\n" for e in lab.exercises)
    return f"# {lab.title}\n\n{lab.introduction}\n\n{listed}"
