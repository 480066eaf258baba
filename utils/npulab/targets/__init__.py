"""Launch in, Profile out. Each target is a module with `profile(launches, settings)`."""

import importlib
from types import ModuleType

TARGETS = ("npu", "npu-sim", "cpu", "cuda")


def load(target: str) -> ModuleType:
    return importlib.import_module(f"npulab.targets.{target.replace('-', '_')}")
