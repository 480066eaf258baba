"""Saved profiles: versioned JSON. `--json` prints the same document."""

import dataclasses
import functools
import json
import math
import os
from pathlib import Path
from typing import Any

from npulab.errors import InputError
from npulab.language import _
from npulab.results import Finding, Profile, Trace, as_trace, transfer_floor_of
from npulab.system.files import refuse_newer, write_atomically

FORMAT = 1
_DETAIL = ("timeline", "cores", "lines", "buffers", "transfers", "scalar_loops")


@functools.cache
def _saved_fields(kind: type) -> tuple[str, ...]:
    return tuple(f.name for f in dataclasses.fields(kind) if f.compare)


def plain(value: Any) -> Any:
    """Dataclasses as JSON values, with absent fields left out."""
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, str | int) or value is None:
        return value
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    items = ((name, getattr(value, name)) for name in _saved_fields(type(value)))  # type: ignore[arg-type]
    document = {name: plain(item) for name, item in items if _is_present(value, name, item)}
    if isinstance(value, Finding):
        document.setdefault("line", None)
    elif isinstance(value, Profile) and (floor_us := transfer_floor_of(value)):
        document["transfer_floor_us"] = floor_us
    return document


def _is_present(owner: object, name: str, item: object) -> bool:
    if isinstance(item, tuple | dict) and not item:
        always = ("pipes", "findings") if isinstance(owner, Profile) else ("profiles", "shape")
        return name in always or name == "offsets"
    return item is not None


def to_document(result: Profile | Trace) -> dict[str, Any]:
    return {"format": FORMAT, **plain(as_trace(result))}


def to_short_document(result: Profile | Trace) -> dict[str, Any]:
    """The figures and the findings. With the detail goes the means to find those again, so
    `abridged` tells a reader to keep them."""
    trace = as_trace(result)
    profiles = tuple(map(_abridged, trace.profiles))
    return to_document(dataclasses.replace(trace, profiles=profiles))


def _abridged(profile: Profile) -> Profile:
    # The `def`, and what it takes to show a finding's line and to accept it there.
    wanted = {(f.file, f.line - up) for f in profile.findings if f.line for up in (0, 1)}
    source = [at for n, at in enumerate(profile.source) if not n or (at.file, at.line) in wanted]
    dropped: dict[str, Any] = dict.fromkeys(_DETAIL, ())
    return dataclasses.replace(profile, **dropped, origins={}, source=tuple(source), abridged=True)


@functools.cache
def _validator() -> Any:
    import pydantic

    return pydantic.TypeAdapter(Trace)


def from_document(document: Any, name: str = "the profile") -> Trace:
    import pydantic

    version = document.get("format") if isinstance(document, dict) else None
    if not isinstance(version, int) or "profiles" not in document:
        raise InputError(
            _("{name} is not a saved npulab profile.", name=name),
            _("Save one with `npulab profile SCRIPT --json`."),
        )
    refuse_newer(name, version, FORMAT)
    try:
        trace: Trace = _validator().validate_python(document)
    except pydantic.ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise InputError(
            _("{name} is damaged at {where}: {why}.", name=name, where=where, why=first["msg"]),
            _("Restore the file, or profile again."),
        ) from None
    return trace


def save(result: Profile | Trace, path: str | os.PathLike[str]) -> None:
    """Write a result as JSON that `npulab.load` and `npulab report` read."""
    write_atomically(Path(path), json.dumps(to_document(result), ensure_ascii=False) + "\n")
