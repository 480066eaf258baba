"""The files under a path, be it a folder, a zip or one file. A zip is read where it lies."""

import contextlib
import functools
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO

from npulab.errors import InputError
from npulab.language import _
from npulab.system.text import decode

MIB = 1 << 20
MAX_FILE_BYTES = 512 * MIB
MAX_FILES = 200_000
MAX_ZIP_BYTES = 2048 * MIB
MAX_ZIP_RATIO = 500
SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".db")
_SQLITE = b"SQLite format 3\0"
_HEAD_BYTES = 32 * 1024
_TEXT_PROBED, _STRAY_ZEROS = 1024, 3
_ZIP_HAS_UTF8_NAME = 0x800
_ZIP_IS_ENCRYPTED = 0x1


@dataclass(frozen=True)
class Source:
    """One file. `path` is relative to what the user named, and is what findings cite."""

    path: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]
    # None inside a zip.
    file: Path | None = None

    def __str__(self) -> str:
        return str(self.path)

    @functools.cached_property
    def head(self) -> str:
        """Enough of the start to recognise the file by."""
        data = self._read(_HEAD_BYTES)
        # Such a byte, at an even place, is in no encoding the middle of a character.
        places = range(_HEAD_BYTES - 2, 0, -2) if len(data) == _HEAD_BYTES else ()
        return decode(data[: next((at for at in places if data[at] < ord("0")), None)])

    @functools.cached_property
    def is_database(self) -> bool:
        return self._read(len(_SQLITE)) == _SQLITE

    @property
    def is_binary(self) -> bool:
        """A container may hold tables as they are. Zeros at its end are only a crash's padding."""
        return self.head[:_TEXT_PROBED].rstrip("\0").count("\0") > _STRAY_ZEROS

    @contextlib.contextmanager
    def on_disk(self) -> Iterator[Path]:
        """For a reader that takes nothing but a file's name."""
        if self.file:
            yield self.file
            return
        with tempfile.TemporaryDirectory(prefix="npulab-") as folder:
            copy = Path(folder, "member")
            copy.write_bytes(self.content())
            yield copy

    def content(self) -> bytes:
        if self.size > MAX_FILE_BYTES:
            raise InputError(
                _(
                    "{file} holds {size} MiB; the limit is {limit} MiB a file.",
                    file=self,
                    size=-(-self.size // MIB),
                    limit=MAX_FILE_BYTES // MIB,
                ),
                _("Profile fewer steps, or name a smaller file of the same run."),
            )
        return self._read(self.size + 1)

    def _read(self, count: int) -> bytes:
        try:
            with self.open() as stream:
                return stream.read(count)
        except (OSError, EOFError, zipfile.BadZipFile, zlib.error) as error:
            raise _unreadable(self, error) from None


@contextlib.contextmanager
def sources_at(path: Path) -> Iterator[list[Source]]:
    """Every file under `path`, with launch 2 before launch 10."""
    if path.is_dir():
        yield _in_order(_folder(path))
    elif not path.is_file():
        raise InputError(
            _("There is no file or folder at {path}.", path=path),
            _("Name the profiler's output folder, one of its files, or a zip of it."),
        )
    elif _is_zip(path):
        try:
            archive = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError):
            raise truncated(path.name) from None
        with archive:
            yield _in_order(_members(archive, path))
    else:
        yield [file_source(path, path.name)]


def file_source(path: Path, name: str) -> Source:
    return Source(PurePosixPath(name), path.stat().st_size, lambda: path.open("rb"), path)


def truncated(file: object) -> InputError:
    return InputError(
        _("{file} is truncated: it stops before its end.", file=file),
        _("Copy it again, or check that the profiler finished and the disk was not full."),
    )


def _unreadable(file: object, error: Exception) -> InputError:
    return InputError(
        _("{file} cannot be read: {why}.", file=file, why=getattr(error, "strerror", 0) or error),
        _("Check its permissions, or copy it again."),
    )


def _is_zip(path: Path) -> bool:
    try:
        with path.open("rb") as stream:
            return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")
    except OSError as error:
        raise _unreadable(path, error) from None


def _is_clutter(name: str) -> bool:
    """Hidden files, and what macOS and Excel leave beside a file."""
    return name.startswith((".", "~$", "__MACOSX")) and name not in (".", "..")


def _in_order(sources: Iterator[Source]) -> list[Source]:
    def padded(source: Source) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), str(source))

    return sorted(sources, key=padded)


def _too_many_files(path: Path) -> InputError:
    return InputError(
        _("{path} holds more than {limit:,} files.", path=path, limit=MAX_FILES),
        _("Name the folder of one run."),
    )


def _folder(root: Path) -> Iterator[Source]:
    def refuse(error: OSError) -> None:
        raise _unreadable(error.filename, error)

    seen = 0
    for parent, folders, files in os.walk(root, onerror=refuse):
        folders[:] = [name for name in folders if not _is_clutter(name)]
        seen += len(files) + len(folders)
        if seen > MAX_FILES:
            raise _too_many_files(root)
        for path in (Path(parent, name) for name in files if not _is_clutter(name)):
            if path.is_file():
                name = os.fsencode(path.relative_to(root).as_posix())
                yield file_source(path, decode(name))


def _members(archive: zipfile.ZipFile, path: Path) -> Iterator[Source]:
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    if len(members) > MAX_FILES:
        raise _too_many_files(path)
    _check_zip([m for m in members if m.filename.lower().endswith(SUFFIXES)], path)
    for member in members:
        name = member.filename
        if not member.flag_bits & _ZIP_HAS_UTF8_NAME:
            name = decode(name.encode("cp437", errors="replace"))
        inside = PurePosixPath(name.replace("\\", "/"))
        if not any(map(_is_clutter, inside.parts)):
            yield Source(inside, member.file_size, functools.partial(archive.open, member))


def _check_zip(members: list[zipfile.ZipInfo], path: Path) -> None:
    """Declared sizes can be trusted: no member is read past its own."""
    unpacked = sum(member.file_size for member in members)
    if unpacked > min(MAX_ZIP_BYTES, MIB + MAX_ZIP_RATIO * path.stat().st_size):
        raise InputError(
            _(
                "{file} would expand to {size} MiB. The limit is {limit} MiB, "
                "and {ratio} times the zip's own size.",
                file=path.name,
                size=unpacked // MIB,
                limit=MAX_ZIP_BYTES // MIB,
                ratio=MAX_ZIP_RATIO,
            ),
            _("If you trust it, unpack it and name the folder."),
        )
    bounded = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if any(m.flag_bits & _ZIP_IS_ENCRYPTED or m.compress_type not in bounded for m in members):
        raise InputError(
            _("{file} has a password or an unusual compression method.", file=path.name),
            _("If you trust it, unpack it and name the folder."),
        )
