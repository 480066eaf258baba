"""npulab: write, run, profile, diagnose and fix Triton kernels for Ascend NPUs.

The names in `__all__` are the public API; the modules behind them may change. They load on first
use, so that commands which need no torch start quickly.
"""

from __future__ import annotations

import importlib
import sys
from typing import TYPE_CHECKING

from npulab.api.autostart import StartOnTorchNpu

__version__ = "0.1.0"

_HOMES = {
    "api.profiling": ("setup", "chip", "profile", "trace", "compile", "accesses"),
    "api.sweeping": ("sweep", "explore"),
    "api.display": ("compare",),
    "api.loading": ("load", "published"),
    "storage": ("save",),
    "course.labs.live": ("check", "hint"),
    "results": ("Profile", "Trace", "Finding"),
    "chips": ("Chip",),
    "launching.launch": ("Launch",),
    "sweeps": ("Sweep",),
    "errors": ("NpulabError", "KernelError", "CompileError", "MemoryOverflow"),
}

sys.meta_path.append(StartOnTorchNpu())

if TYPE_CHECKING:
    from npulab import views as views
    from npulab.api.display import compare as compare
    from npulab.api.loading import load as load
    from npulab.api.loading import published as published
    from npulab.api.profiling import accesses as accesses
    from npulab.api.profiling import chip as chip
    from npulab.api.profiling import compile as compile
    from npulab.api.profiling import profile as profile
    from npulab.api.profiling import setup as setup
    from npulab.api.profiling import trace as trace
    from npulab.api.sweeping import explore as explore
    from npulab.api.sweeping import sweep as sweep
    from npulab.chips import Chip as Chip
    from npulab.course.labs.live import check as check
    from npulab.course.labs.live import hint as hint
    from npulab.errors import CompileError as CompileError
    from npulab.errors import KernelError as KernelError
    from npulab.errors import MemoryOverflow as MemoryOverflow
    from npulab.errors import NpulabError as NpulabError
    from npulab.launching.launch import Launch as Launch
    from npulab.results import Finding as Finding
    from npulab.results import Profile as Profile
    from npulab.results import Trace as Trace
    from npulab.storage import save as save
    from npulab.sweeps import Sweep as Sweep
else:
    __all__ = ["views", *(name for names in _HOMES.values() for name in names)]

    def __getattr__(name: str) -> object:
        if name == "views":
            return importlib.import_module("npulab.views")
        for home, names in _HOMES.items():
            if name in names:
                return getattr(importlib.import_module(f"npulab.{home}"), name)
        raise AttributeError(f"module 'npulab' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
