"""Estimates on disk, under all that they depend on."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from npulab import results
from npulab.chips import Chip
from npulab.model.tensors import Tensors, memory_of
from npulab.results import Profile
from npulab.storage import cache_folder, write_atomically

_ROWS = {
    "cores": results.Core,
    "timeline": results.Event,
    "lines": results.LineCost,
    "transfers": results.Transfer,
    "scalar_loops": results.ScalarLoop,
    "overruns": results.Overrun,
    "unknown_trip_counts": results.Location,
}


@functools.cache
def _model_digest() -> str:
    folder = Path(__file__).parent
    files = [*sorted(folder.rglob("*.py")), *folder.glob("*.json"), Path(results.__file__)]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def entry_for(program: str, arguments: Sequence[Any], chip: Chip, *rest: Any) -> Path:
    """Tensors count here by their layout. Which of their values matter is only known afterwards."""
    memories = list(map(Tensors(arguments).identity, range(len(arguments))))
    layouts = [
        (a.numel(), a.element_size(), a.storage_offset(), a.untyped_storage().nbytes(), a.is_meta)
        if hasattr(a, "untyped_storage")
        else a
        for a in arguments
    ]
    sharing = [memories.index(memory) for memory in memories]
    key = repr((_model_digest(), program, layouts, sharing, chip, rest))
    return cache_folder("estimates") / f"{hashlib.sha256(key.encode()).hexdigest()}.json"


def _values_digest(arguments: Sequence[Any], consulted: list[list[int]]) -> str:
    digest = hashlib.sha256()
    for position, low, high in consulted:
        memory, pointer = memory_of(arguments[position])
        digest.update(memory[pointer + low : pointer + high].data)
    return digest.hexdigest()


def _fields(row: Any) -> dict[str, Any]:
    return {name: getattr(row, name) for name in row.__slots__}


def _restored(kind: type, fields: dict[str, Any]) -> Any:
    """storage.from_document would do, but importing its validator costs more than an estimate."""
    for name, value in fields.items():
        if name == "pipes" and kind is not results.LineCost:
            fields[name] = {pipe: results.Pipe(**figures) for pipe, figures in value.items()}
        elif isinstance(value, list):
            fields[name] = tuple(_restored(_ROWS[name], v) if name in _ROWS else v for v in value)
    return kind(**fields)


def read(entry: Path, arguments: Sequence[Any]) -> Profile | None:
    """None if there is no sound entry, or it was made from other values."""
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        saved = json.loads(entry.read_bytes())
        if saved["values"] == _values_digest(arguments, saved["consulted"]):
            profile: Profile = _restored(Profile, saved["profile"])
            return profile
    return None


def write(entry: Path, profile: Profile, tensors: Tensors) -> None:
    consulted = [[position, *reach] for position, reach in tensors.consulted.items()]
    values = _values_digest(tensors.arguments, consulted)
    saved = {"consulted": consulted, "values": values, "profile": profile}
    # A cache that cannot be written only costs time.
    with contextlib.suppress(OSError):
        write_atomically(entry, json.dumps(saved, default=_fields))
