"""torch_npu.profiler around a Python call. It times torch's operators and Triton's alike."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable
from typing import Any

from npulab import msprof
from npulab.errors import InputError
from npulab.language import _
from npulab.msprof.running import command
from npulab.msprof.running.folders import run_folder
from npulab.results import Profile, Trace

WARM_UP_CALLS = 5
TIMED_CALLS = 5


def measure(call: Callable[[], object], reset: Callable[[], None] | None) -> tuple[Profile, ...]:
    """The operators of one typical call. `call` has run before, so nothing compiles here.

    `reset` puts back what the call overwrites. Its copies must not be timed, so such a call is
    timed once.
    """
    import torch
    import torch_npu

    for _turn in range(WARM_UP_CALLS):
        if reset:
            reset()
        call()
    if reset:
        reset()
    torch.npu.synchronize()

    # One more than is used: the first operator under the profiler can have false counters.
    calls = 1 if reset else 1 + TIMED_CALLS
    with (
        run_folder() as folder,
        open(folder.log, "a", encoding="utf-8") as log,
        contextlib.redirect_stdout(log),
        _profiler(torch_npu.profiler, str(folder.output)),
    ):
        for _turn in range(calls):
            call()
            torch.npu.synchronize()

    tables = list(folder.output.rglob("kernel_details.csv"))
    if not tables:
        # The profiler swallows its own exceptions, so only its files tell how it went.
        if any(folder.output.rglob("ASCEND_PROFILER_OUTPUT/*")):
            return ()
        message = _("torch_npu's profiler wrote no tables.")
        raise command.tool_failure(folder, message, "prof-unparsed")
    try:
        return _typical_call(msprof.read(tables[0]), calls)
    except InputError as error:
        raise InputError(f"{error.message}\n{folder.where_log_is()}", error.fix) from None


def _profiler(profiler: Any, output: str) -> Any:
    # The default level drops the pipes' counters with no more than a warning.
    config = profiler._ExperimentalConfig(
        profiler_level=profiler.ProfilerLevel.Level1,
        aic_metrics=profiler.AiCMetrics.PipeUtilization,
    )
    return profiler.profile(
        activities=[profiler.ProfilerActivity.NPU],
        on_trace_ready=profiler.tensorboard_trace_handler(output),
        experimental_config=config,
    )


def _typical_call(rows: Trace, calls: int) -> tuple[Profile, ...]:
    """The call of median device time, with its start times counted from its first operator."""
    size, spare = divmod(len(rows), calls)
    groups = [Trace(rows.profiles[n * size : (n + 1) * size]) for n in range(calls)]
    if spare or len({tuple(sorted(p.kernel for p in group)) for group in groups}) > 1:
        raise InputError(
            _("The function runs different operators each time it is called."),
            _("Make each call do the same work, or use `npulab profile SCRIPT --whole`."),
        )
    timed = sorted(groups[1:] or groups, key=lambda group: group.duration_us or 0.0)
    profiles = timed[len(timed) // 2].profiles
    origin = min((p.start_us for p in profiles if p.start_us is not None), default=0.0)
    return tuple(
        p if p.start_us is None else dataclasses.replace(p, start_us=p.start_us - origin)
        for p in profiles
    )
