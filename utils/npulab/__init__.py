"""npulab: write, run, profile, diagnose and fix Triton kernels for Ascend NPUs.

The names in `__all__` are the public API; the modules behind them may change. They load on first
use, so that commands which need no torch start quickly.
"""

from __future__ import annotations

import importlib
import sys
from typing import Any

from npulab.autostart import StartOnTorchNpu

__version__ = "0.1.0"

_HOMES = {
    "api.profiling": ("setup", "chip", "profile", "trace", "compile", "accesses"),
    "api.sweeping": ("sweep", "explore"),
    "api.display": ("compare",),
    "api.loading": ("load", "published"),
    "storage": ("save",),
    "course.labs": ("check", "hint"),
    "results": ("Profile", "Trace", "Finding"),
    "chips": ("Chip",),
    "launch": ("Launch",),
    "sweeps": ("Sweep",),
    "errors": ("NpulabError", "KernelError", "CompileError", "MemoryOverflow"),
}
__all__ = ["views", *(name for names in _HOMES.values() for name in names)]

sys.meta_path.append(StartOnTorchNpu())


def __getattr__(name: str) -> Any:
    if name == "views":
        return importlib.import_module("npulab.views")
    for home, names in _HOMES.items():
        if name in names:
            module = importlib.import_module(f"npulab.{home}")
            return getattr(module, "check_here" if name == "check" else name)
    raise AttributeError(f"module 'npulab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
