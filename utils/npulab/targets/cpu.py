"""Time with no board: Huawei's compiler, then the pipe model."""

import dataclasses
import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from npulab import compiler, model
from npulab.chips import Chip
from npulab.compiler import stages
from npulab.errors import KernelError, our_work
from npulab.language import _
from npulab.launching import tensors
from npulab.launching.launch import Launch
from npulab.results import Location, Profile
from npulab.targets.support import checks
from npulab.targets.support.protocol import Outcome, Target

# For a launch on its tensors: the state of L2 before it and after it, and its estimate.
_Repeats = dict[tuple, tuple[tuple, tuple, Profile]]
_MOST_REPEATS = 512


class Cpu(Target):
    name = "cpu"
    estimates = checks_labs = True

    def describe(self) -> str:
        return _(
            "Target cpu ({chip}): no NPU is used. Values come from Triton's interpreter, "
            "and times are estimated from the compiler's output.",
            chip=self.chip.name,
        )

    def check(self, launch: Launch) -> None:
        self.check_grid(launch)
        checks.checked_compile(launch, self.chip, self.cann)

    def profile(self, launches: Sequence[Launch]) -> list[Outcome]:
        return self.profile_calls([[launch] for launch in launches])

    @our_work()
    def profile_calls(self, calls: Sequence[Sequence[Launch]]) -> list[Outcome]:
        def outcomes(call: Sequence[Launch]) -> list[Outcome]:
            return list(map(self.following(), call))

        if len(calls) <= 1:
            return [outcome for call in calls for outcome in outcomes(call)]
        # Most of the time is the compiler's, which runs in processes of its own.
        pool = ThreadPoolExecutor(os.cpu_count())
        try:
            return [outcome for each in pool.map(outcomes, calls) for outcome in each]
        finally:
            pool.shutdown(cancel_futures=True)

    def following(self) -> Callable[[Launch], Outcome]:
        return functools.partial(self._outcome, l2=model.L2(self.chip), repeats={})

    @our_work()
    def _outcome(self, launch: Launch, l2: model.L2, repeats: _Repeats) -> Outcome:
        try:
            with tensors.as_plain():
                return self._repeat_or_estimate(launch, l2, repeats)
        except KernelError as error:
            error.location = error.location and _with_text(launch, error.location)
            return error

    def _repeat_or_estimate(self, launch: Launch, l2: model.L2, repeats: _Repeats) -> Profile:
        """A loop soon meets L2 as it did the turn before, and then takes the same time."""
        memory = [tensors.storage_id(v) for v in launch.arguments.values() if tensors.is_tensor(v)]
        key = (launch.likeness, *memory, *launch.storages.values(), *stages.variables().values())
        before = l2.state()
        if key in repeats and repeats[key][0] == before:
            l2.restore(repeats[key][1])
            return repeats[key][2]
        profile = _estimate(launch, self.chip, self.cann, l2)
        after = l2.state()
        if after[-1] == before[-1] and not profile.steered_by:
            if len(repeats) >= _MOST_REPEATS:
                repeats.clear()
            repeats[key] = before, after, profile
        return profile


TARGET = Cpu


def _with_text(launch: Launch, location: Location) -> Location:
    return launch.locate(location.file, location.line) or location


def _estimate(launch: Launch, chip: Chip, cann: str | None, l2: model.L2) -> Profile:
    compiled = compiler.compile_launch(launch, chip, cann)
    arguments = launch.runtime_arguments
    estimated = model.estimate(
        compiled.program,
        launch.grid,
        list(arguments.values()),
        chip,
        names=list(arguments),
        files=compiled.files,
        l2=l2,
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
