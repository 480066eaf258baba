"""A board made of the emulator and the real compiler, with torch_npu's profiler on top.

A kernel's constexpr PLAY can make it "fault" as a device does, or "crash" the process.
"""

import contextlib
import importlib
import json
import os
from pathlib import Path
from types import SimpleNamespace

import torch
import triton
import vendor_tables
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from triton.compiler.errors import MLIRCompilationError

from npulab import compiler
from npulab.chips import find_chip
from npulab.emulator import executor, standin
from npulab.errors import CompileError
from npulab.launching import capture

CHIP = find_chip("Ascend910B3")
state = SimpleNamespace(device=0, poisoned=False, profiled=None)


def plug_in(patch):
    """`patch` is setattr, or pytest's undoable one."""
    standin.install()
    capture.install()
    patch(triton.JITFunction.run, "__wrapped__", run_on_board)
    patch(torch.npu, "device_count", lambda: 2)
    patch(torch.npu, "set_device", lambda device: setattr(state, "device", device))
    patch(torch.npu, "synchronize", synchronize)
    patch(importlib.import_module("torch_npu"), "profiler", PROFILER)


def report(name, blocks, **details):
    event = {"name": name, "blocks": blocks, "device": state.device, **details}
    if state.profiled is not None:
        state.profiled.append(event | {"first": not state.profiled})
    if "MSPROF_DOUBLE_EVENTS" in os.environ:
        with open(os.environ["MSPROF_DOUBLE_EVENTS"], "a") as events:
            events.write(json.dumps(event) + "\n")


def run_on_board(function, *args, grid, warmup, **kwargs):
    with _disable_current_modes():
        values, options = capture._bind(function, args, kwargs)
        launch = capture._describe(function, values, options, capture._resolve_grid(grid, values))
        launch_on_board(function, launch, values)


def launch_on_board(function, launch, values):
    play = launch.constants.get("PLAY")
    if play == "crash":
        print("[ERROR] Child process killed by signal 11", flush=True)
        os._exit(139)
    try:
        if not play:  # Each would be one more compilation of the same code.
            compiler.compile_launch(launch, CHIP)
    except CompileError as error:
        raise MLIRCompilationError("ConvertLinalgRToBinary", error.log) from None
    state.poisoned = state.poisoned or play == "fault"
    at = launch.source[-1]
    kind = "mix" if play == "mix" else "vector"
    report(launch.name, launch.blocks, kind=kind, file=at.file, line=at.line)
    executor.execute(function, launch, values)


def synchronize(device=None):
    if state.poisoned:
        raise RuntimeError(
            "ACL stream synchronize failed, error code:507035\nvector core exception"
        )


class TorchOperators(TorchDispatchMode):
    @classmethod
    def _should_skip_dynamo(cls):
        return False

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        name = operator.overloadpacket.__name__
        if not (capture.inside_launch() or operator.is_view or name.startswith("empty")):
            report(f"aclnn{name.title()}", 40)
        return operator(*args, **(kwargs or {}))


@contextlib.contextmanager
def profile(*, activities, on_trace_ready, experimental_config):
    assert activities == ["NPU"]
    assert experimental_config == ("Level1", "PipeUtilization")
    state.profiled = events = []
    try:
        with TorchOperators():
            yield
    finally:
        state.profiled = None
    print("[INFO] profiler.py: Start parsing profiling data")
    raw = Path(on_trace_ready, "host_1_20260101000000000_ascend_pt")
    raw.mkdir()
    if os.environ.get("MSPROF_DOUBLE_PLAYS") == "unparsed":
        print("[ERROR] profiler.py: Export CANN Profiling data failed")
        return
    parsed = raw / "ASCEND_PROFILER_OUTPUT"
    parsed.mkdir()
    (parsed / "trace_view.json").write_text("[]")
    if events:
        vendor_tables.write_summary(parsed / "kernel_details.csv", events)


PROFILER = SimpleNamespace(
    profile=profile,
    tensorboard_trace_handler=lambda dir_name: dir_name,
    _ExperimentalConfig=lambda *, profiler_level, aic_metrics: (profiler_level, aic_metrics),
    ProfilerLevel=SimpleNamespace(Level1="Level1"),
    AiCMetrics=SimpleNamespace(PipeUtilization="PipeUtilization"),
    ProfilerActivity=SimpleNamespace(NPU="NPU"),
)
