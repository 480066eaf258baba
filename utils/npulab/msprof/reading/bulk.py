"""Many frozen dataclasses at once, for tables with a row for each launch of a training run."""

import contextlib
import dataclasses
import functools
import gc
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

T = TypeVar("T")


def build(kind: type[T], count: int, /, **columns: Iterable[Any]) -> list[T]:
    """Equals `[kind(**row) for row in rows]`, for a class with slots and no `__post_init__`.

    A frozen class sets each field by a call. Its unfrozen twin is several times faster, and has
    the same layout, so each object can change its class afterwards.
    """
    twin = _twin(kind, tuple(columns))  # type: ignore[arg-type]
    built = list(itertools.islice(map(twin, *columns.values()), count))
    for each in built:
        each.__class__ = kind
    return built


@functools.cache
def _twin(kind: Any, given: tuple[str, ...]) -> Any:
    """Takes the given fields by position."""
    rest = [
        (f.name, Any, dataclasses.field(default=f.default, default_factory=f.default_factory))
        for f in dataclasses.fields(kind)
        if f.name not in given
    ]
    return dataclasses.make_dataclass(kind.__name__, [*given, *rest], slots=True)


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
