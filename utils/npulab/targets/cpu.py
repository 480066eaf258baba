"""Time with no board: Huawei's compiler, then the pipe model."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from npulab import compiler, model
from npulab.chips import Chip
from npulab.errors import KernelError
from npulab.launch import Launch
from npulab.results import Location, Profile
from npulab.targets.settings import Outcome, Settings


def profile(launches: Sequence[Launch], settings: Settings) -> list[Outcome]:
    def outcome(launch: Launch) -> Outcome:
        try:
            return _estimate(launch, settings.chip)
        except KernelError as error:
            error.location = error.location and _with_text(launch, error.location)
            return error

    if len(launches) <= 1:
        return [outcome(launch) for launch in launches]
    # Most of the time is the compiler's, which runs in processes of its own.
    pool = ThreadPoolExecutor(os.cpu_count())
    try:
        return list(pool.map(outcome, launches))
    finally:
        pool.shutdown(cancel_futures=True)


def _with_text(launch: Launch, location: Location) -> Location:
    return launch.locate(location.file, location.line) or location


def _estimate(launch: Launch, chip: Chip) -> Profile:
    compiled = compiler.compile_launch(launch, chip)
    arguments = launch.runtime_arguments
    estimated = model.estimate(
        compiled.program,
        launch.grid,
        list(arguments.values()),
        chip,
        names=list(arguments),
        files=compiled.files,
    )
    return dataclasses.replace(
        estimated,
        **{**launch.profile_fields(), "tensors": launch.tensors(compiled.access)},
        target="cpu",
        tools={"compiler": compiled.version},
        ub_bytes=compiled.ub_bytes,
        buffers=compiled.buffers,
        double_buffering=compiled.double_buffering,
        unknown_trip_counts=tuple(_with_text(launch, at) for at in estimated.unknown_trip_counts),
    )
