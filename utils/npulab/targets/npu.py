"""The `npu` target: times measured on a board."""

import contextlib
import dataclasses
import importlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from npulab.chips import Chip, match_chip
from npulab.language import _
from npulab.launching import capture
from npulab.launching.launch import Launch
from npulab.msprof.running import in_process, names, operators, program, typed, whole_program
from npulab.msprof.running.lock import device_lock
from npulab.results import Finding, Profile, Trace
from npulab.system import cann
from npulab.targets.support import repeats, vendor_results
from npulab.targets.support.board import physical_device, require_board
from npulab.targets.support.protocol import Outcome, Target

# Enough to raise the clock before a kernel of a few microseconds; msprof's default is 5.
WARM_UP_LAUNCHES = 10
# msopprof passes over a launch's folder if its number has more than three digits.
LAUNCHES_A_RUN = 1000
PROFILED_CALLS = 6


class _Board(capture.Runner):
    def run(self, call: capture.KernelCall) -> tuple[Any, list[Finding]]:
        from triton.errors import TritonError

        try:
            return super().run(call)
        except TritonError as error:
            log = program.describe(error)
        chip = match_chip(require_board().chip_name)
        raise vendor_results.compile_error(call.launch, log, chip)


class Npu(Target):
    name = "npu"
    checks_labs = traces = True

    @classmethod
    def own_chip(cls, device: int) -> Chip:
        return match_chip(require_board(device).chip_name) or super().own_chip(device)

    def start(self) -> capture.Runner:
        require_board(self.device)
        importlib.import_module("torch").npu.set_device(self.device)
        return _Board()

    def describe(self) -> str:
        return _("Target npu: kernels run on the board, and times are measured by msprof.")

    def turn(self) -> contextlib.AbstractContextManager[int]:
        return device_lock(physical_device(self.device))

    def kept(self, launch: Launch) -> Launch:
        return vendor_results.kept(launch, self.chip)

    def can_wait(self, launch: Launch) -> bool:
        return bool(vendor_results.compiled_if_possible(launch, self.chip))

    def profile(self, launches: Sequence[Launch]) -> list[Outcome]:
        """All launches in one run of `msprof op`."""
        labels = self._labels()
        cann.find_msprof()  # Before queueing, not after.
        with self.turn() as lock:
            mode = operators.Mode(
                options=("op", "--aic-metrics=Default", f"--warm-up={WARM_UP_LAUNCHES}"),
                device=self.device,
                launches_a_run=LAUNCHES_A_RUN,
                seconds_a_launch=60,
                inherit=(lock,),
            )
            results = vendor_results.measure(launches, mode, self.timeout_s, self.chip)
        # Its default replay clears L2 before each run of the kernel.
        return vendor_results.outcomes(launches, results, l2="cold", **labels)

    def trace(self, call: Callable[[], Any]) -> Trace:
        labels = self._labels()
        with self.turn(), importlib.import_module("torch").npu.device(self.device):
            rows, launches = repeats.typical_call(call, in_process.record, PROFILED_CALLS)
        profiles = _with_launches(vendor_results.labelled(rows, l2="warm", **labels), launches)
        return dataclasses.replace(rows, profiles=tuple(profiles))

    def run_typed(self, command: typed.Command) -> Path:
        cann.find_msprof()
        with self.turn() as lock:
            return typed.run(command, lock, self.timeout_s)

    def trace_script(self, script: Path, arguments: Sequence[str]) -> Trace:
        labels = self._labels()
        cann.find_msprof()
        with self.turn() as lock:
            rows = whole_program.measure(script, arguments, self.device, lock, self.timeout_s)
        return dataclasses.replace(rows, profiles=tuple(vendor_results.labelled(rows, **labels)))

    def _labels(self) -> dict[str, str]:
        chip = require_board(self.device).chip_name
        return {"target": self.name, "provenance": "measured", "chip": chip}


TARGET = Npu


def _with_launches(rows: list[Profile], launches: list[Launch]) -> Iterator[Profile]:
    """Rows of Triton kernels take their launch's source and constants, in order."""
    waiting = list(launches)
    for row in rows:
        name = names.owner_of(row.kernel, {launch.name for launch in waiting})
        number = next((n for n, launch in enumerate(waiting) if launch.name == name), None)
        yield row if number is None else vendor_results.of_launch(row, waiting.pop(number))
