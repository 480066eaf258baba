"""`torch_npu.profiler`. The profiled code runs; no file is written, as none would be measured."""

import contextlib
import enum
from typing import Any

import torch

from npulab.emulator.standin.notes import note
from npulab.language import _


def _nothing(*args: Any, **kwargs: Any) -> None:
    return None


ProfilerActivity = enum.Enum("ProfilerActivity", "CPU NPU")


class Profile(contextlib.AbstractContextManager):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.step_num = 0

    def __exit__(self, *raised: object) -> None:
        self.stop()

    def step(self) -> None:
        self.step_num += 1

    def stop(self) -> None:
        note(
            _(
                "There is no NPU, so torch_npu.profiler recorded nothing and wrote no files. "
                "`npulab profile` gives estimates for the Triton kernels."
            )
        )

    start = add_metadata = add_metadata_json = _nothing
    export_chrome_trace = export_stacks = export_memory_timeline = _nothing


class Marks:
    """`torch_npu.npu.mstx`, which only labels a profiler's timeline."""

    mark = range_end = staticmethod(_nothing)

    @staticmethod
    def range_start(*args: Any, **kwargs: Any) -> int:
        return 0

    @staticmethod
    def mstx_range(*args: Any, **kwargs: Any) -> Any:
        return lambda function: function


def fill(module: Any) -> None:
    """The enumerations of its settings are left to the module, which gives any name."""
    module.profile = module._KinetoProfile = Profile
    module._ExperimentalConfig = module.schedule = _nothing
    module.tensorboard_trace_handler = lambda *args, **kwargs: _nothing
    module.ProfilerActivity = ProfilerActivity
    module.supported_activities = lambda: set(module.ProfilerActivity)
    module.record_function = torch.profiler.record_function
