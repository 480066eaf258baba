"""The small JSON files of a workspace or a submission. Each carries a format version."""

import json
from pathlib import Path
from typing import Any

from npulab.errors import InputError
from npulab.language import _
from npulab.system.files import refuse_newer, write_atomically

FORMAT = 1


class Damaged(InputError):
    """Unlike a file of a newer format, it holds nothing that any release could use."""


def dumps(record: dict[str, Any]) -> str:
    return json.dumps({"format": FORMAT, **record}, ensure_ascii=False, indent=1) + "\n"


def write(path: Path, record: dict[str, Any]) -> None:
    write_atomically(path, dumps(record).encode(errors="replace"))


def read(path: Path, **fields: type) -> dict[str, Any]:
    """`fields` are the keys that must be there, with their types."""
    return parse(path.read_bytes(), path, **fields)


def parse(data: bytes, path: object, /, **fields: type) -> dict[str, Any]:
    try:
        record = json.loads(data)
    except (ValueError, RecursionError):
        record = None
    version = record.get("format") if isinstance(record, dict) else None
    if isinstance(version, int):
        refuse_newer(path, version, FORMAT)
    if not isinstance(version, int) or not all(
        isinstance(record.get(key), kind) for key, kind in fields.items()
    ):
        raise Damaged(
            _("{path} is damaged.", path=path), _("Delete it. Your notebooks are not affected.")
        )
    return dict(record)
