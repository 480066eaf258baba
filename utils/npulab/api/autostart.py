"""After `import npulab`, a learner's `import torch_npu` works where there is no such package."""

from __future__ import annotations

import importlib
import importlib.machinery
import sys
from types import FrameType, ModuleType


class StartOnTorchNpu:
    """The last finder to be asked, so a real torch_npu always wins."""

    def find_spec(self, name: str, *_rest: object) -> importlib.machinery.ModuleSpec | None:
        if name != "torch_npu":
            return None
        frame: FrameType | None = sys._getframe(1)
        while frame and frame.f_code.co_filename.startswith("<frozen importlib._bootstrap"):
            frame = frame.f_back
        # A library that only probes for torch_npu must be told the truth.
        learner = importlib.import_module("npulab.launching.learner")
        if frame is None or not learner.is_learners(frame.f_code.co_filename):
            return None
        return importlib.machinery.ModuleSpec(name, self)  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, placeholder: ModuleType) -> None:
        # A target that emulates puts the stand-in in the placeholder's place.
        del sys.modules[placeholder.__name__]
        if not importlib.import_module("npulab.session").active():
            importlib.import_module("npulab.api.profiling").setup()
        if placeholder.__name__ not in sys.modules:
            raise ModuleNotFoundError("No module named 'torch_npu'", name="torch_npu")
