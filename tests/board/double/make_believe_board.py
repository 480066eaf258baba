"""A board under triton-ascend's own launch and compile path, with torch_npu's profiler on top.

Only the device is made up: the driver's queries, and the launcher, which calls the emulator. The
compiler is the real one of the CANN on the PATH (see cann_layout.py).

A kernel's constexpr PLAY can make it "fault" as a device does, or "crash" the process.
With BOARD_DOUBLE_CLOCK=model a launch takes the pipe model's time, and not a made-up one.
"""

import contextlib
import dataclasses
import importlib
import json
import os
from pathlib import Path
from types import SimpleNamespace

import account
import torch
import triton
import vendor_tables
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes
from torch.utils._pytree import tree_map_only
from triton.backends.ascend import compiler as ascend

from npulab import session
from npulab.compiler.toolchain import OPTION_FLAGS
from npulab.emulator import executor, standin
from npulab.emulator.regions import Leeway
from npulab.emulator.standin.driver import Driver, Utilities
from npulab.launching import capture
from npulab.targets.cpu import Cpu

# The emulator would need minutes for more, so a larger launch leaves its outputs as they are.
MOST_BYTES_FOR_VALUES = 2**27
state = SimpleNamespace(device=0, poisoned=False, profiled=None)


def plug_in(patch):
    """`patch` is setattr, or pytest's undoable one."""
    standin.install()
    for home, name, real in standin.compiling.REPLACED:
        patch(home, name, real)
    patch(triton.runtime.driver, "active", BoardDriver())
    # Triton loads its back end as a module of its own, which has this name for the driver's.
    triton.backends.backends["ascend"].compiler.add_stages.__globals__["NPUUtils"] = Utilities
    if "MSPROF_DOUBLE_EVENTS" in os.environ:
        triton.JITFunction.run = account.vendors_time()(triton.JITFunction.run)
    if os.environ.get("MSPROF_DOUBLE_MODE") == "whole":
        LargeResultsUnset().__enter__()
        TorchOperators().__enter__()
    patch(torch.npu, "device_count", lambda: 2)
    patch(torch.npu, "set_device", lambda device: setattr(state, "device", device))
    patch(torch.npu, "synchronize", synchronize)
    patch(importlib.import_module("torch_npu"), "profiler", PROFILER)
    patch(importlib.import_module("torch_npu"), "npu_fusion_attention", fused_attention)


def fused_attention(query, key, value, head_num, input_layout, *, atten_mask, scale, sparse_mode):
    report("aclnnFlashAttentionScore", 20)
    return (torch.empty_like(query),)


def report(name, blocks, **details):
    event = {"name": name, "blocks": blocks, "device": state.device, **details}
    if state.profiled is not None:
        state.profiled.append(event | {"first": not state.profiled})
    if "MSPROF_DOUBLE_EVENTS" in os.environ:
        with open(os.environ["MSPROF_DOUBLE_EVENTS"], "a") as events:
            events.write(json.dumps(event) + "\n")


class Launcher:
    """In place of the C++ one, with the same arguments."""

    def __init__(self, source, metadata):
        self.function, self.constants = source.fn, source.constants
        defaults = {field.name: field.default for field in dataclasses.fields(ascend.NPUOptions)}
        chosen = {name: getattr(metadata, name, None) for name in OPTION_FLAGS if name in defaults}
        self.options = {n: v for n, v in chosen.items() if v != defaults[n]}

    def __call__(self, x, y, z, stream, binary, packed, launch_metadata, enter, leave, *arguments):
        names = [p.name for p in self.function.params if not p.is_constexpr]
        values = {**self.constants, **dict(zip(names, arguments, strict=True))}
        with _disable_current_modes():
            launch = capture._describe(self.function, values, self.options, (x, y, z))
            on_the_device(self.function, launch, values)


class BoardDriver(Driver):
    launcher_cls = Launcher
    utils = Utilities()
    utils.load_binary = lambda name, binary, shared, device: (name, binary, 0, 0)


def on_the_device(function, launch, values):
    play = launch.constants.get("PLAY")
    if play == "crash":
        print("[ERROR] Child process killed by signal 11", flush=True)
        os._exit(139)
    state.poisoned = state.poisoned or play == "fault"
    at, details = launch.source[-1], {"kind": "mix" if play == "mix" else "vector"}
    is_timed = state.profiled is not None or "MSPROF_DOUBLE_EVENTS" in os.environ
    if is_timed and os.environ.get("BOARD_DOUBLE_CLOCK") == "model":
        details["duration_us"] = Cpu(session.chip()).profile([launch])[0].duration_us
    report(launch.name, launch.blocks, file=at.file, line=at.line, **details)
    is_small = sum(tensor.size_bytes for tensor in launch.tensors()) <= MOST_BYTES_FOR_VALUES
    # Under msprof nobody looks at the values.
    if is_small and "duration_us" not in details:
        executor.execute(function, launch, values, Leeway("rows"))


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


class LargeResultsUnset(TorchDispatchMode):
    """A CPU would need hours for torch's operators at a board's sizes."""

    @classmethod
    def _should_skip_dynamo(cls):
        return False

    def __torch_dispatch__(self, operator, types, args=(), kwargs=None):
        is_large = any(torch.is_tensor(arg) and arg.numel() > 2**22 for arg in args)
        makes_tensors = all(str(r.type) == "Tensor" for r in operator._schema.returns)
        if not (is_large and makes_tensors) or operator.is_view or operator._schema.is_mutable:
            return operator(*args, **(kwargs or {}))
        shapes = operator(*tree_map_only(torch.Tensor, _like("meta"), args), **(kwargs or {}))
        return tree_map_only(torch.Tensor, _like("cpu"), shapes)


def _like(device):
    return lambda t: torch.empty_strided(t.shape, t.stride(), dtype=t.dtype, device=device)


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
