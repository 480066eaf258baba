"""The `npu` target: times measured on a board."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from npulab import capture
from npulab.chips import match_chip
from npulab.errors import InputError
from npulab.language import _
from npulab.launch import Launch
from npulab.msprof.running import cann, in_process, names, operators, program, whole_program
from npulab.msprof.running.lock import device_lock
from npulab.results import Profile, Trace
from npulab.targets import vendor_results
from npulab.targets.board import Board, physical_device, require_board
from npulab.targets.settings import Outcome, Settings

# Enough to raise the clock before a kernel of a few microseconds; msprof's default is 5.
WARM_UP_LAUNCHES = 10
# msopprof passes over a launch's folder if its number has more than three digits.
LAUNCHES_A_RUN = 1000


def profile(launches: Sequence[Launch], settings: Settings) -> list[Outcome]:
    """All launches in one run of `msprof op`. It works on copies: the tensors stay as they are."""
    board = require_board(settings.device)
    cann.find_msprof()  # Before queueing, not after.
    with turn(settings.device) as lock:
        mode = operators.Mode(
            options=("op", "--aic-metrics=Default", f"--warm-up={WARM_UP_LAUNCHES}"),
            device=settings.device,
            launches_a_run=LAUNCHES_A_RUN,
            seconds_a_launch=60,
            inherit=(lock,),
        )
        results = vendor_results.measure(launches, mode, settings.timeout_s)
    return vendor_results.outcomes(launches, results, **_labels(board))


def trace(call: Callable[[], Any], settings: Settings) -> Trace:
    """Every operator of a call, torch's too. The first call gives the output and is not timed.
    Tensors that it changes in place are left as after that one call."""
    board = require_board(settings.device)
    import torch

    with turn(settings.device), torch.npu.device(settings.device):
        output, launches, changes = _first_call(call, board)

        def reset() -> None:
            for whole, before, _after in changes:
                whole.copy_(before)

        try:
            rows = in_process.measure(call, reset if changes else None)
        finally:
            for whole, _before, after in changes:
                whole.copy_(after)
    if not rows:
        raise InputError(
            _("The function ran no operator on the board, so there is no time to report."),
            _('Put its tensors on the device, as in device="npu".'),
            fault="prof-rows",
        )
    labelled = vendor_results.labelled(rows, **_labels(board))
    return Trace(tuple(_with_launches(labelled, launches)), output=output)


def trace_script(
    script: str | os.PathLike[str], arguments: Sequence[str], settings: Settings
) -> Trace:
    """Every operator of a whole program, as `msprof` sees it."""
    if not os.path.isfile(script):
        raise InputError(_("There is no script at {path}.", path=script))
    board = require_board(settings.device)
    cann.find_msprof()
    with turn(settings.device) as lock:
        rows = whole_program.measure(
            Path(script), arguments, settings.device, lock, settings.timeout_s
        )
    profiles = vendor_results.labelled(rows, **_labels(board))
    return dataclasses.replace(rows, profiles=tuple(profiles))


def turn(device: int) -> contextlib.AbstractContextManager[int]:
    """Holds a device against other learners' measurements. May be nested."""
    return device_lock(physical_device(device))


@contextlib.contextmanager
def explaining_refusals(chip_name: str) -> Iterator[list[Launch]]:
    """Around launches on the board: Triton's compile errors become ours. Yields the launches."""
    from triton.errors import TritonError

    launches: list[Launch] = []
    finished: list[Launch] = []
    watcher = capture.Watcher(launches.append, lambda launch, _hazards: finished.append(launch))
    try:
        with capture.watching(watcher):
            yield launches
    except TritonError as error:
        if len(launches) == len(finished):
            raise  # From an autotuner's trial, which watchers do not see.
        log = program.describe(error)
        raise vendor_results.compile_error(launches[-1], log, match_chip(chip_name)) from None


def _labels(board: Board) -> dict[str, str]:
    return {"target": "npu", "provenance": "measured", "chip": board.chip_name}


def _first_call(call: Callable[[], Any], board: Board) -> tuple[Any, list[Launch], list[Any]]:
    from npulab.msprof.running.overwrites import Overwrites

    overwrites = Overwrites()
    watcher = capture.Watcher(overwrites.before_launch)
    with explaining_refusals(board.chip_name) as launches, capture.watching(watcher), overwrites:
        output = call()
    return output, launches, overwrites.changes()


def _with_launches(rows: list[Profile], launches: list[Launch]) -> Iterator[Profile]:
    """Rows of Triton kernels take their launch's source and constants, in order."""
    waiting = list(launches)
    for row in rows:
        name = names.owner_of(row.kernel, {launch.name for launch in waiting})
        number = next((n for n, launch in enumerate(waiting) if launch.name == name), None)
        yield row if number is None else vendor_results.of_launch(row, waiting.pop(number))
