"""Triton source to HIVM, with Huawei's compiler and no board."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING

__all__ = ["Compiled", "compile_launch"]

if TYPE_CHECKING:
    from npulab.compiler.compiled import Compiled, compile_launch
else:
    # On first use: the engine imports `frontend`, and has none of what the rest needs.
    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.compiled"), name)
