"""Imports other projects' kernels from clones of their repositories, at the timed commit."""

from __future__ import annotations

import contextlib
import importlib
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from types import ModuleType
from typing import Any
from unittest import mock


class NoCheckout(Exception):
    pass


def find(folder: Path | None, repository: str) -> Path:
    """`git clone` calls the folder by the repository's name; mirrors often add its owner."""
    owner, name = repository.split("/")
    for place in (name, f"{owner}/{name}", f"{owner}+{name}/repo") if folder else ():
        if (folder / place).is_dir():
            return folder / place
    raise NoCheckout(f"needs a clone of github.com/{repository}")


def read(clone: Path, commit: str, path: str) -> str:
    shown = subprocess.run(["git", "-C", clone, "show", f"{commit}:{path}"], capture_output=True)
    if shown.returncode:
        raise NoCheckout(f"{clone} does not have {path} at {commit}")
    return shown.stdout.decode("utf-8-sig")


@contextlib.contextmanager
def imported(
    folder: Path | None,
    kernel: dict[str, str],
    root: str,
    helpers: list[str],
    fakes: dict[str, Any],
) -> Iterator[ModuleType]:
    """The kernel's module, with only `helpers` beside it, so that no package's start-up code runs.

    Paths count from `root`. `fakes` gives the members of framework modules that it imports.
    """
    clone, own = find(folder, kernel["repo"]), PurePosixPath(kernel["path"]).relative_to(root)
    before = set(sys.modules)
    with tempfile.TemporaryDirectory() as top, mock.patch("sys.path", [top, *sys.path]):
        for path in (own, *helpers):
            text = read(clone, kernel["commit"], str(PurePosixPath(root, path)))
            # triton-ascend 3.2.0 has Ascend's extensions in `triton.language` itself.
            text = re.sub(r"(language|tl)\.extra\.cann\.extension(?= as|\.)", r"\1", text)
            Path(top, path).parent.mkdir(parents=True, exist_ok=True)
            Path(top, path).write_text(text, "utf-8")
        for name, members in fakes.items():
            sys.modules[name] = fake = ModuleType(name)
            vars(fake).update(members, __path__=[str(Path(top, *name.split(".")))])
        ours = {
            PurePosixPath(path).parts[0].removesuffix(".py") for path in (own, *helpers, *fakes)
        }
        try:
            yield importlib.import_module(".".join(own.with_suffix("").parts))
        finally:
            for name in set(sys.modules) - before:
                if name in fakes or name.partition(".")[0] in ours:
                    del sys.modules[name]
