"""Files that npulab writes for later use."""

import tempfile
from pathlib import Path

from npulab.errors import InputError
from npulab.language import _


def write_atomically(path: Path, content: str | bytes) -> None:
    """A reader sees the old file or the new one, even if this process is killed."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".writing-") as folder:
        draft = Path(folder) / "draft"
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)


def refuse_newer(name: object, version: int, known: int) -> None:
    if version > known:
        raise InputError(
            _("{name} has format {version}, from a newer npulab.", name=name, version=version),
            _("Upgrade npulab."),
        )
