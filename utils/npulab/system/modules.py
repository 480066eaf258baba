"""Modules that exist only in memory, made when they are first imported."""

import importlib.abc
import importlib.machinery
import sys
import types
from collections.abc import Callable
from typing import Any

Filler = Callable[[Any], None]


class _Supplier(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, filler_of: Callable[[str], Filler | None]) -> None:
        self._filler_of = filler_of

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if self._filler_of(name) is None:
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)

    def exec_module(self, module: types.ModuleType) -> None:
        if fill := self._filler_of(module.__name__):
            fill(module)


def supply(filler_of: Callable[[str], Filler | None], *, first: bool = False) -> None:
    """For each name that has a filler. An installed module wins, unless `first`."""
    sys.meta_path.insert(0 if first else len(sys.meta_path), _Supplier(filler_of))


def is_supplied(module: object) -> bool:
    return isinstance(getattr(module, "__loader__", None), _Supplier)


def empty(module: types.ModuleType) -> None:
    """The filler of a package that only holds others."""
