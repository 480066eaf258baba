"""npulab: write, run, profile, diagnose and fix Triton kernels for Ascend NPUs.

The names in `__all__` are the public API; the modules behind them may change. They load on first
use, so that commands which need no torch start quickly.
"""

from __future__ import annotations

import importlib
import sys
from typing import TYPE_CHECKING

from npulab.api.autostart import StartOnTorchNpu

__version__ = "0.2.0"

_HOMES = {
    "api.profiling": ("setup", "chip", "profile", "trace", "compile", "compilations", "accesses"),
    "api.baselines": ("baseline",),
    "api.by_msprof": ("by_msprof",),
    "api.sweeping": ("sweep", "explore"),
    "api.tuning": ("tune",),
    "api.display": ("compare",),
    "api.loading": ("load", "published", "published_folder"),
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
    from npulab.api.baselines import baseline as baseline
    from npulab.api.by_msprof import by_msprof as by_msprof
    from npulab.api.display import compare as compare
    from npulab.api.loading import (
        load as load,
        published as published,
        published_folder as published_folder,
    )
    from npulab.api.profiling import (
        accesses as accesses,
        chip as chip,
        compilations as compilations,
        compile as compile,
        profile as profile,
        setup as setup,
        trace as trace,
    )
    from npulab.api.sweeping import explore as explore, sweep as sweep
    from npulab.api.tuning import tune as tune
    from npulab.chips import Chip as Chip
    from npulab.course.labs.live import check as check, hint as hint
    from npulab.errors import (
        CompileError as CompileError,
        KernelError as KernelError,
        MemoryOverflow as MemoryOverflow,
        NpulabError as NpulabError,
    )
    from npulab.launching.launch import Launch as Launch
    from npulab.results import Finding as Finding, Profile as Profile, Trace as Trace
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
