"""Counts an answer's autotune configs before it runs, since trying a long list takes minutes."""

import types
from collections.abc import Iterator
from typing import Any

from triton.runtime import Autotuner, Heuristics

from npulab.course.labs.verdicts import Verdict, failure
from npulab.language import _


def objection(launcher: Any, limit: int | None) -> Verdict | None:
    if limit is None:
        return None
    count = max((len(tuner.configs) for tuner in _tuners(launcher, set())), default=0)
    if count <= limit:
        return None
    message = _(
        "The autotuner has {count} configs to compile and time at each new key. "
        "This task allows {limit}.",
        count=count,
        limit=limit,
    )
    return failure(message, "too-many-configs")


def _tuners(value: Any, seen: set[int]) -> Iterator[Any]:
    """Those that a function names or has as a default, itself or through its helpers."""
    if id(value) in seen:
        return
    seen.add(id(value))
    if isinstance(value, Autotuner):
        yield value
    elif isinstance(value, Heuristics):
        yield from _tuners(value.fn, seen)
    elif isinstance(value, types.FunctionType):
        named = (value.__globals__.get(name) for name in _names(value.__code__))
        defaults = (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
        for inner in (*named, *defaults):
            yield from _tuners(inner, seen)


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, types.CodeType):
            yield from _names(inner)
