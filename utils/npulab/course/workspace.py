"""A learner's folder of notebooks: the chapters and the labs, without solutions."""

import hashlib
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from npulab import __version__, language
from npulab.course import content, notebooks, records
from npulab.course.labs import catalogue, notebook
from npulab.course.labs.catalogue import Lab
from npulab.course.labs.progress import FOLDER, find_workspace
from npulab.errors import InputError
from npulab.language import _
from npulab.system.files import write_atomically

# Where the course's newer version of a file goes when the learner has changed their own.
UPDATES = "updates"


@dataclass
class Changes:
    added: list[str] = field(default_factory=list)
    updated: list[str] = field(default_factory=list)
    # Changed by the learner, and left alone. `superseded` are those with a version in UPDATES.
    kept: list[str] = field(default_factory=list)
    superseded: list[str] = field(default_factory=list)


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
    path = workspace / FOLDER / "workspace.json"
    return records.read(path, lang=str, files=dict) if path.exists() else {"files": {}}


def speak_its_language(workspace: Path, chosen: str | None) -> None:
    """Unless the command line chose another."""
    lang = chosen or manifest(workspace).get("lang")
    if lang in language.LANGUAGES:
        language.use(lang)


def write(workspace: Path) -> Changes:
    """Brings a workspace up to date, in the current language. No edit is ever overwritten."""
    if workspace.exists() and not workspace.is_dir():
        raise InputError(_("{path} is a file.", path=workspace), _("Name a folder."))
    if workspace.resolve() == content.root():
        raise InputError(
            _("{path} holds the course's own sources.", path=workspace), _("Name a new folder.")
        )
    written, changes = manifest(workspace)["files"], Changes()
    for name, text in _files().items():
        path, new = workspace / name, _hash(text.encode())
        present = _hash(path.read_bytes()) if path.exists() else None
        if present in (None, written.get(name)) and present != new:
            write_atomically(path, text)
            (changes.updated if present else changes.added).append(name)
        elif present != new:
            changes.kept.append(name)
            if written.get(name) != new:
                write_atomically(workspace / UPDATES / _unused(workspace, name, new), text)
                changes.superseded.append(name)
        written[name] = new
    record = {"npulab": __version__, "lang": language.current(), "files": written}
    records.write(workspace / FOLDER / "workspace.json", record)
    return changes


def _unused(workspace: Path, name: str, digest: str) -> Path:
    """The learner may have worked in an earlier update, too."""
    plain = Path(name)
    taken = workspace / UPDATES / plain
    if not taken.exists() or _hash(taken.read_bytes()) == digest:
        return plain
    return _unused(workspace, str(plain.with_stem(f"{plain.stem}-newer")), digest)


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

    def as_notebook(source: Path, place: str, **more: Any) -> str:
        def locate(target: str) -> str | None:
            return os.path.relpath(places[target], Path(place).parent) if target in places else None

        document = notebooks.to_ipynb(source, lang, locate=locate, **more)
        if "page" in more:
            # An exercise's own first cell chooses the language, so it needs no cell for that.
            cells = document["cells"]
            document["cells"] = [cell for cell in cells if language.VARIABLE not in cell["source"]]
        return json.dumps(document, ensure_ascii=False, indent=1) + "\n"

    files = {"README.md": _readme()}
    for page in pages:
        place = places[page.relative_to(root).as_posix()]
        files[place] = as_notebook(page, place)
    for lab in catalogue.labs():
        files[f"labs/{lab.name}/README.md"] = _lab_readme(lab)
        for exercise in lab.exercises:
            # Its prose is written for the lab's page on the site, and links from there.
            source, cells = root / "labs" / f"{lab.name}.md", notebook.cells(exercise)
            files[exercise.notebook] = as_notebook(source, exercise.notebook, page=cells)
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
