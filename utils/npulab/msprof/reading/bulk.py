"""Many frozen dataclasses at once, for tables with a row for each launch of a training run."""

import collections
import contextlib
import dataclasses
import gc
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")
_BATCH = 256


def build(kind: type[T], count: int, /, **columns: Iterable[Any]) -> list[T]:
    """Equals `[kind(**row) for row in rows]`, for a class with slots and no `__post_init__`.

    A frozen class sets each field from Python. Filling the slots by column is several times faster.
    """
    setters = [
        (getattr(kind, field.name).__set__, _values(field, columns))
        for field in dataclasses.fields(kind)  # type: ignore[arg-type]
    ]
    built: list[T] = []
    for done in range(0, count, _BATCH):
        batch = list(map(object.__new__, itertools.repeat(kind, min(_BATCH, count - done))))
        for set_slot, values in setters:
            collections.deque(map(set_slot, batch, values), maxlen=0)
        built += batch
    return built


def _values(field: dataclasses.Field[Any], columns: dict[str, Iterable[Any]]) -> Iterable[Any]:
    if field.name in columns:
        return iter(columns[field.name])
    if field.default_factory is not dataclasses.MISSING:
        return iter(field.default_factory, None)
    return itertools.repeat(field.default)


@contextlib.contextmanager
def without_garbage_collection() -> Iterator[list[object]]:
    """Millions of objects and no cycles: the collector would double the time. What is put in the
    list is never freed, since it goes quicker with the process."""
    spared, was_enabled = list[object](), gc.isenabled()
    gc.disable()
    try:
        yield spared
    finally:
        if spared:
            spared.append(spared)
            gc.freeze()
        if was_enabled:
            gc.enable()
