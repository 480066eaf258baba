"""Folders and archives as one kind of tree, within stated limits.

What an archive holds is written to the scratch folder under a number. Its names never reach the
disk, so none can lead anywhere.
"""

import functools
import itertools
import os
import re
import shutil
import stat
import tarfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from npulab.course.labs import answers, folders, helpers
from npulab.course.labs.folders import DEEPEST_FOLDER, LARGEST_FILE_BYTES
from npulab.errors import InputError, ran_out
from npulab.language import _
from npulab.system.text import decode

MANIFEST = "submission.json"
WORKSPACE_RECORD = ".npulab/workspace.json"
DEEPEST_ARCHIVE = 4


@dataclass(frozen=True)
class Allowance:
    mib: int
    entries: int


# For one thing in the class's folder, which may be the whole class; and for an archive inside it.
OUTER, INNER = Allowance(4096, 200_000), Allowance(512, 100_000)
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.(gz|bz2|xz)|rar|7z)$", re.IGNORECASE)
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
_ZIP_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


@dataclass(frozen=True)
class Refused:
    reason: str


@dataclass(frozen=True)
class Unused:
    """A file that no answer can need, such as a picture."""


@dataclass
class Tree:
    children: dict[str, "Tree | Path | Refused | Unused"] = field(default_factory=dict)

    def add(self, parts: list[str], node: "Node") -> None:
        """Two things of one name both stay."""
        first, *rest = parts
        stem, dot, ending = first.partition(".")
        for number in itertools.count(1):
            name = first if number == 1 else f"{stem} ({number}){dot}{ending}"
            if name not in self.children:
                self.children[name] = Tree() if rest else node
                if not rest:
                    return
            if rest and isinstance(inner := self.children[name], Tree):
                inner.add(rest, node)
                return

    def leaves(self) -> Iterator[tuple[str, "Node"]]:
        for name, node in self.children.items():
            if isinstance(node, Tree):
                yield from ((f"{name}/{path}", leaf) for path, leaf in node.leaves())
            else:
                yield name, node


Node = Tree | Path | Refused | Unused


class Files(Mapping[str, bytes]):
    """A tree's files, as `work.survey` takes them."""

    def __init__(self, tree: Tree) -> None:
        self.places = {path: leaf for path, leaf in tree.leaves() if isinstance(leaf, Path)}

    def __contains__(self, path: object) -> bool:
        return path in self.places

    def __getitem__(self, path: str) -> bytes:
        return folders.read(self.places[path])

    def __iter__(self) -> Iterator[str]:
        return iter(self.places)

    def __len__(self) -> int:
        return len(self.places)


def is_archive(name: str) -> bool:
    return bool(_ARCHIVE.search(name))


def stem_of(name: str) -> str:
    return answers.stem_of(_ARCHIVE.sub("", name))


def parts_of(name: str) -> list[str]:
    """With Windows' separators and drives, and without `..`."""
    parts = re.split(r"[\\/]", re.sub(r"^[A-Za-z]:[\\/]", "", folders.readable(name)))
    return [part for part in parts if part not in ("", ".", "..")]


def _is_wanted(name: str) -> bool:
    return answers.is_code(name) or is_archive(name) or name.endswith(helpers.DATA_SUFFIXES)


@dataclass(frozen=True)
class _Member:
    name: str
    size: int
    # None: a link, or the like.
    open: Callable[[], IO[bytes] | None] | None


class Reader:
    """For one thing in the class's folder, with all that is inside it."""

    def __init__(self, scratch: Path, skip: Path | None = None) -> None:
        self.scratch, self.skip, self.size, self.entries = scratch, skip, 0, 0
        self.numbers = itertools.count()

    def on_disk(self, path: Path) -> Node:
        if not path.is_dir():
            if not path.is_file():
                return _not_a_file()
            return path if _is_wanted(path.name) else Unused()
        try:
            return self._folder(path, 0)
        except InputError as error:
            return Refused(error.message)

    def _folder(self, path: Path, depth: int) -> Node:
        try:
            names = os.listdir(path)
        except PermissionError:
            return Refused(_("This account may not read it."))
        self._spend(0, len(names))
        tree = Tree()
        for name in folders.worth_a_look(names):
            inner, parts = path / name, parts_of(name) or ["_"]
            if inner.is_symlink() and not inner.resolve().is_relative_to(path.resolve()):
                tree.add(parts, _not_a_file())
            elif not inner.is_dir():
                tree.add(parts, self.on_disk(inner))
            elif depth >= DEEPEST_FOLDER:
                tree.add(parts, _too_deep())
            elif inner.resolve() not in (self.skip, path.resolve()):
                tree.add(parts, self._folder(inner, depth + 1))
        if os.path.isfile(record := path / WORKSPACE_RECORD):
            tree.add([WORKSPACE_RECORD], record)
        return tree

    def archive(self, path: Path, nesting: int) -> Node:
        """`nesting` counts the archives around it."""
        if nesting >= DEEPEST_ARCHIVE:
            return Refused(_("Archives are opened {limit} deep at most.", limit=DEEPEST_ARCHIVE))
        allowance = INNER if nesting else OUTER
        try:
            with path.open("rb") as file:
                start = file.read(6)
            if start.startswith((b"Rar!", b"7z\xbc\xaf")):
                return Refused(_("RAR and 7z archives are not read. Unpack it, or ask for a zip."))
            if start.startswith(b"PK"):
                with zipfile.ZipFile(path) as zipped:
                    return self._unpacked(_in_zip(zipped), allowance)
            if not tarfile.is_tarfile(path):
                return Refused(_("It is empty or damaged, or is no zip or tar archive."))
            with tarfile.open(path) as tarred:
                return self._unpacked(_in_tar(tarred), allowance)
        except InputError as error:
            return Refused(error.message)
        except Exception as error:  # Each kind of damage has an exception of its own.
            if ran_out(error):
                raise
            return Refused(_("It cannot be unpacked: {error}", error=error))

    def _spend(self, size: int, entries: int) -> None:
        self.size, self.entries = self.size + size, self.entries + entries
        _refuse_past(OUTER, self.size, self.entries)

    def _unpacked(self, listing: Iterator[_Member], allowance: Allowance) -> Tree:
        members, size, names = [], 0, Tree()
        for member in listing:
            members.append((parts_of(member.name), member))
            size += member.size
            _refuse_past(allowance, size, len(members))
        self._spend(size, len(members))
        members = [(parts, one) for parts, one in members if parts and not one.name.endswith("/")]
        for path in {tuple(parts[: DEEPEST_FOLDER + 2]) for parts, _member in members}:
            names.add(list(path), Unused())
        tree, looked_at = Tree(), set(_worth_a_look(names))
        for parts, member in members:
            if "/".join(parts[-2:]) == WORKSPACE_RECORD and len(parts) <= DEEPEST_FOLDER:
                tree.add([*parts[:-2], WORKSPACE_RECORD], self._stored(member, parts[-1]))
            elif "/".join(parts[: DEEPEST_FOLDER + 2]) not in looked_at:
                continue
            elif len(parts) > DEEPEST_FOLDER + 1:
                tree.add(parts[: DEEPEST_FOLDER + 1], _too_deep())
            else:
                tree.add(parts, self._stored(member, parts[-1]))
        return tree

    def _stored(self, member: _Member, name: str) -> Node:
        if not member.open:
            return _not_a_file()
        if not _is_wanted(name):
            return Unused()
        place = self.scratch / str(next(self.numbers))
        self.scratch.mkdir(exist_ok=True)
        with place.open("wb") as file:
            if member.size > LARGEST_FILE_BYTES and not is_archive(name):
                file.truncate(LARGEST_FILE_BYTES + 1)  # Only its size matters, and takes no room.
                return place
            try:
                source = member.open()
                assert source
                shutil.copyfileobj(source, file)
            except Exception as error:  # One damaged file costs no other.
                if ran_out(error):
                    raise
                file.truncate(0)
        return place


def _worth_a_look(tree: Tree) -> Iterator[str]:
    for name in folders.worth_a_look(tree.children):
        inner = tree.children[name]
        if isinstance(inner, Tree):
            yield from (f"{name}/{path}" for path in _worth_a_look(inner))
        else:
            yield name


def _in_zip(archive: zipfile.ZipFile) -> Iterator[_Member]:
    infos = archive.infolist()
    if any(info.flag_bits & _ENCRYPTED for info in infos):
        raise InputError(_("It is locked with a password."))
    if any(info.compress_type not in _ZIP_METHODS for info in infos):
        raise InputError(_("It is compressed in an unusual way. Ask for an ordinary zip."))
    # Windows writes names in its own code page, and a Mac in UTF-8, and neither says so. All of
    # them together tell it better than each.
    unmarked = {i.orig_filename for i in infos if not i.flag_bits & _UTF8_NAME}
    listed = sorted(name for name in unmarked if not name.isascii() and "\n" not in name)
    decoded = decode("\n".join(listed).encode("cp437")).split("\n") if listed else []
    meant = dict(zip(listed, decoded, strict=False))
    for info in infos:
        name = meant.get(info.orig_filename, info.filename).replace("\\", "/")
        is_link = stat.S_ISLNK(info.external_attr >> 16)
        yield _Member(
            name, info.file_size, None if is_link else functools.partial(archive.open, info)
        )


def _in_tar(archive: tarfile.TarFile) -> Iterator[_Member]:
    for info in archive:
        opens = functools.partial(archive.extractfile, info) if info.isfile() else None
        yield _Member(info.name + "/" * info.isdir(), info.size, opens)


def _refuse_past(allowance: Allowance, size: int, entries: int) -> None:
    if size > allowance.mib << 20 or entries > allowance.entries:
        raise InputError(
            _(
                "It holds more than {size} MiB, or more than {entries:,} files.",
                size=allowance.mib,
                entries=allowance.entries,
            )
        )


def _not_a_file() -> Refused:
    return Refused(_("It is a link or a device, and is not followed."))


def _too_deep() -> Refused:
    return Refused(_("Folders are opened {limit} deep at most.", limit=DEEPEST_FOLDER))
