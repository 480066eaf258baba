"""torch_npu.profiler around a Python call. It times torch's operators and Triton's alike."""

import contextlib
from collections.abc import Callable
from typing import Any

from npulab import msprof
from npulab.errors import InputError
from npulab.language import _
from npulab.msprof.running import command
from npulab.msprof.running.folders import run_folder
from npulab.results import Profile


def record(call: Callable[[], object], calls: int) -> tuple[Profile, ...]:
    """`call` has run before, so nothing compiles here."""
    import torch
    import torch_npu

    torch.npu.synchronize()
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
        return msprof.read(tables[0]).profiles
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
