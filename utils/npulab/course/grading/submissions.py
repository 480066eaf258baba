"""A submission: a zip of a workspace's `labs/` without outputs, and `submission.json`."""

import hashlib
import io
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from npulab import __version__, language
from npulab.course import records
from npulab.course.labs import answers, catalogue
from npulab.errors import InputError
from npulab.language import _
from npulab.system.files import write_atomically

MANIFEST = "submission.json"
LARGEST_MIB = 64
MOST_ENTRIES = 10_000
# Nothing else is ever unpacked, so a name in a zip cannot lead outside the folder. The zip may be
# of the workspace's parent, as a file manager makes it.
_WORK = re.compile(r"(?:(?!__MACOSX)[^/]+/)?(labs/\w+/\w[\w-]*\.(?:ipynb|py)|submission\.json)")


@dataclass(frozen=True)
class Submission:
    path: Path
    learner: str
    # Where it was unpacked. It stays empty if there is a `problem`.
    folder: Path
    digests: dict[str, str] = field(default_factory=dict)
    lang: str | None = None
    problem: str = ""


def pack(workspace: Path, learner: str, destination: Path) -> list[str]:
    """Gives the exercises that it holds."""
    buffer, packed = io.BytesIO(), []
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        record = {"npulab": __version__, "learner": learner, "lang": language.current()}
        archive.writestr(MANIFEST, records.dumps(record))
        for exercise in catalogue.exercises():
            if (workspace / exercise.notebook).exists():
                archive.writestr(exercise.notebook, _without_outputs(workspace / exercise.notebook))
                packed.append(exercise.name)
        for module in sorted(workspace.glob("labs/*/*.py")):
            archive.writestr(module.relative_to(workspace).as_posix(), module.read_bytes())
    write_atomically(destination, buffer.getvalue())
    return packed


def _without_outputs(path: Path) -> str:
    notebook = answers.read_notebook(path)
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1)


def find(folder: Path) -> list[Path]:
    """Zips, and workspaces that were handed in as folders."""
    if not folder.is_dir():
        raise InputError(
            _("{path} is not a folder.", path=folder), _("Name the folder of submissions.")
        )
    entries = (path for path in sorted(folder.iterdir()) if not path.name.startswith("."))
    found = [path for path in entries if path.suffix.lower() == ".zip" or (path / "labs").is_dir()]
    if not found:
        raise InputError(
            _("{path} holds no submission.", path=folder),
            _("Put there the zip that each learner made with `npulab pack`."),
        )
    return found


def unpack(path: Path, folder: Path) -> Submission:
    """A file that cannot be read gives a Submission with a `problem`, never an error."""
    try:
        digests = {}
        for name, data in _entries(path):
            write_atomically(folder / name, data)
            digests[name] = hashlib.sha256(data).hexdigest()
        if not digests.keys() - {MANIFEST}:
            raise InputError(_("It holds no lab notebook."))
        record = records.read(folder / MANIFEST, learner=str) if MANIFEST in digests else {}
    except InputError as error:
        problem = error.message.replace(f"{folder}/", "")
    except Exception as error:  # zipfile has an exception of its own for each kind of damage.
        problem = _("It cannot be unpacked: {error}", error=error)
    else:
        lang = record.get("lang") if record.get("lang") in language.LANGUAGES else None
        return Submission(
            path, _printable(record.get("learner") or path.stem), folder, digests, lang
        )
    return Submission(path, _printable(path.stem), folder, problem=problem)


def _printable(name: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in name)[:100]


def _entries(path: Path) -> Iterator[tuple[str, bytes]]:
    if path.is_dir():
        inside = (f for f in path.glob("labs/*/*") if path.resolve() in f.resolve().parents)
        files = {f.relative_to(path).as_posix(): f for f in inside if f.is_file()}
        wanted = {name: file for name, file in files.items() if _WORK.fullmatch(name)}
        _refuse_if_large(len(files), sum(file.stat().st_size for file in wanted.values()))
        yield from ((name, file.read_bytes()) for name, file in wanted.items())
        return
    with zipfile.ZipFile(path) as archive:
        matches = ((_WORK.fullmatch(info.filename), info) for info in archive.infolist())
        members = {match[1]: info for match, info in matches if match}
        _refuse_if_large(len(archive.infolist()), sum(i.file_size for i in members.values()))
        for name, info in members.items():
            with archive.open(info) as member:
                yield name, member.read(info.file_size + 1)


def _refuse_if_large(entries: int, size: int) -> None:
    if entries > MOST_ENTRIES or size > LARGEST_MIB << 20:
        raise InputError(
            _(
                "It holds more than {size} MiB of lab work, or more than {entries} files.",
                size=LARGEST_MIB,
                entries=MOST_ENTRIES,
            )
        )
