"""What a call of one of torch's functions does to its tensors, as far as its name tells."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from npulab.launching.tensors import is_tensor

_IN_PLACE = re.compile(r"\w*[^_]_|__(set|setitem|i(?!n[dtv]|ter)[a-z]+)__")


def name_of(function: Any) -> str:
    return getattr(function, "__name__", "")


def tensors_in(values: Iterable[Any]) -> Iterator[Any]:
    """Those that lie in plain memory, also inside lists."""
    for value in values:
        if isinstance(value, tuple | list):
            yield from tensors_in(value)
        elif is_tensor(value) and "strided" in str(getattr(value, "layout", "")):
            yield value


def is_in_place(function: Any, kwargs: dict[str, Any]) -> bool:
    name = name_of(function)
    return bool(kwargs.get("inplace") or _IN_PLACE.fullmatch(name)) and name != "requires_grad_"


def written_by(function: Any, args: tuple, kwargs: dict[str, Any]) -> list[Any]:
    """All that it may write to."""
    if (getattr(function, "__module__", None) or "").startswith(("torch._ops", "torch.distrib")):
        return list(tensors_in([*args, *kwargs.values()]))
    if kwargs.get("out") is not None:
        return list(tensors_in([kwargs["out"]]))
    return list(tensors_in(args[:1] or kwargs.values())) if is_in_place(function, kwargs) else []
