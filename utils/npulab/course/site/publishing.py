"""Puts a finished site in its folder. Only files that an earlier build wrote are ever removed."""

import json
import shutil
from pathlib import Path
from typing import Any

from npulab.errors import InputError
from npulab.language import _
from npulab.system.files import refuse_newer, write_atomically

MANIFEST = ".npulab-site.json"
FORMAT = 1


def manifest(folder: Path) -> dict[str, Any]:
    """What the last build left in `folder`. Refuses a folder that is somebody else's."""
    elsewhere = _("Name a new or empty folder with -o.")
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return {"files": [], "fingerprint": None}
    try:
        saved = json.loads((folder / MANIFEST).read_bytes())
        refuse_newer(folder / MANIFEST, saved["format"], FORMAT)
        return {"files": [str(f) for f in saved["files"]], "fingerprint": saved["fingerprint"]}
    except (OSError, ValueError, KeyError, TypeError):
        message = _(
            "{folder} is not a site that npulab built, so it stays as it is.", folder=folder
        )
        raise InputError(message, elsewhere) from None


def files_in(folder: Path) -> set[str]:
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix() for path in paths}


def record(folder: Path, files: set[str], fingerprint: str | None = None) -> None:
    saved = {"format": FORMAT, "fingerprint": fingerprint, "files": sorted(files)}
    write_atomically(folder / MANIFEST, json.dumps(saved, indent=0))


def publish(site: Path, folder: Path, fingerprint: str) -> None:
    folder = folder.resolve()
    old, new = set(manifest(folder)["files"]), files_in(site)
    # Recorded first, so that the next build can clean up after one that is killed here.
    record(folder, old | new)
    for name in old - new:
        path = folder / name
        if path.parent.resolve().is_relative_to(folder) and path.is_file():
            path.unlink()
            while path.parent != folder and not any(path.parent.iterdir()):
                path = path.parent
                path.rmdir()
    shutil.copytree(site, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    record(folder, new, fingerprint)
