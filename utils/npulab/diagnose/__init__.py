"""Rules over a Profile, and its verdict."""

import importlib

from npulab.diagnose.engine import diagnose

__all__ = ["diagnose", "report"]


def __getattr__(name: str) -> object:
    if name != "report":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return importlib.import_module(f"{__name__}.report")
