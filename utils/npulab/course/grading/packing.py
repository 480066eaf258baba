"""A submission as `npulab pack` makes it: a zip of the work without outputs, and a manifest."""

import io
import time
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path

from npulab import __version__, language
from npulab.course import records, updates
from npulab.course.grading.trees import MANIFEST
from npulab.course.labs import answers, folders, helpers
from npulab.course.labs.work import Work
from npulab.system.files import write_atomically

_ZIP_YEARS = range(1980, 2108)


def contents(files: Mapping[str, bytes], saved: Work) -> set[str]:
    """A damaged notebook goes too: the gradebook then says so, and not "not started"."""
    damaged = {one.path for found in saved for one in found.unreadable if not one.too_large}
    modules = {path for path in files if path.startswith("labs/") and path.endswith(".py")}
    return saved.files | damaged | {path for path in modules if path.count("/") == 2}


def left_out(files: Mapping[str, bytes], saved: Work, written: Collection[str]) -> list[str]:
    """The learner's own files that stay behind. `written` are those of `init`."""
    known = {*contents(files, saved), *saved.pages, *written, "README.md"}
    known |= {f"labs/{found.exercise.lab}/README.md" for found in saved}
    return [
        path
        for path in sorted(files)
        if path.removeprefix(f"{updates.OFFERED}/") not in written
        and path not in known
        and helpers.PUBLISHED not in path.split("/")[:-1]
    ]


def pack(
    files: Mapping[str, bytes], saved: Work, learner: str, nickname: str, destination: Path
) -> None:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        record = {"npulab": __version__, "learner": learner, "lang": language.current()}
        archive.writestr(_entry(MANIFEST), records.dumps(record | {"nickname": nickname}))
        for path in sorted(contents(files, saved) - {MANIFEST}):
            data = (
                answers.without_outputs(files[path]) if answers.is_notebook(path) else files[path]
            )
            archive.writestr(_entry(folders.readable(path)), data)
    write_atomically(destination, buffer.getvalue())


def _entry(name: str) -> zipfile.ZipInfo:
    """A board with no battery starts in 1970, and a zip has no such date."""
    now = time.localtime(time.time())
    entry = zipfile.ZipInfo(name, now[:6]) if now.tm_year in _ZIP_YEARS else zipfile.ZipInfo(name)
    entry.compress_type = zipfile.ZIP_DEFLATED
    return entry
