"""A learner's files, by their paths from the top folder: the same on disk as in an archive."""

import functools
import os
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from npulab.course.labs.answers import LARGEST_FILE_MIB
from npulab.system.text import decode

DEEPEST_FOLDER = 16
LARGEST_FILE_BYTES = LARGEST_FILE_MIB << 20
_CLUTTER = {"__MACOSX", "__pycache__", "site-packages", "node_modules", "Thumbs.db", "desktop.ini"}
_ENVIRONMENT_SIGNS = ("pyvenv.cfg", "conda-meta")
_OF_THE_COURSE = {"chapters", "labs", "solutions", "utils", "tests", "benchmarks", "workshop"}


def is_clutter(name: str) -> bool:
    """Jupyter's checkpoints are among these: they hold what the learner has since replaced."""
    return name.startswith((".", "~$")) or name in _CLUTTER


def worth_a_look(names: Collection[str]) -> list[str]:
    """Of a folder's entries. A copy of the course has our solutions, which are nobody's work."""
    if any(sign in names for sign in _ENVIRONMENT_SIGNS):
        return []
    ours = {*_OF_THE_COURSE, "_build", "docs"} if "_toc.yml" in names else ()
    return sorted(name for name in names if not is_clutter(name) and name not in ours)


def readable(name: str) -> str:
    """A name in GBK comes from a disk or a tar with its bytes escaped, and a Mac's in pieces."""
    if re.search("[\udc80-\udcff]", name):
        name = decode(os.fsencode(name))
    return unicodedata.normalize("NFC", name)


def read(path: Path) -> bytes:
    """A file that cannot be read is empty, and a huge one is cut."""
    try:
        with open(path, "rb") as file:
            return file.read(min(os.fstat(file.fileno()).st_size, LARGEST_FILE_BYTES + 1))
    except (PermissionError, FileNotFoundError):
        return b""


class Folder(Mapping[str, bytes]):
    """Read as it is asked for."""

    def __init__(self, root: Path) -> None:
        self.root = root

    def __contains__(self, path: object) -> bool:
        hidden = any(map(is_clutter, str(path).split("/")))
        return not hidden and os.path.isfile(self.root / str(path))

    def __getitem__(self, path: str) -> bytes:
        return read(self.root / path)

    @functools.cached_property
    def _paths(self) -> list[str]:
        found, root = [], self.root.resolve()
        for folder, inner, files in os.walk(root, followlinks=True):
            here, kept = Path(folder), worth_a_look([*inner, *files])
            found += [(here / name).relative_to(root).as_posix() for name in kept if name in files]
            deep = len(here.parts) - len(root.parts) >= DEEPEST_FOLDER
            inner[:] = [n for n in kept if n in inner and not deep and not _leads_back(here / n)]
        return [path for path in found if path in self]

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)


def _leads_back(folder: Path) -> bool:
    """Whether it is a link to a folder above it."""
    return folder.is_symlink() and folder.parent.resolve().is_relative_to(folder.resolve())
