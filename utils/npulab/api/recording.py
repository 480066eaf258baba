"""Watches learner's code launch kernels, and turns what it saw into a diagnosed Trace."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator
from typing import Any

from npulab import capture, targets
from npulab.api import checks
from npulab.diagnose import diagnose
from npulab.errors import KernelError
from npulab.launch import Launch, is_tensor
from npulab.results import Finding, Profile, Trace, Untimed
from npulab.targets.settings import Outcome, Settings


class Recording:
    """With `only`, launches of other kernels run but are not profiled."""

    def __init__(
        self, target: str, settings: Settings, *, values: bool = True, only: str | None = None
    ) -> None:
        self.target, self.settings, self.values, self.only = target, settings, values, only
        # Where each kernel that ran is defined, by name.
        self.kernels: dict[str, str] = {}
        # An estimate is made at once. A launch for a device waits, to be measured with the rest.
        self._entries: list[Profile | Launch] = []
        self._hazards: dict[int, list[Finding]] = {}
        self._untimed: list[Untimed] = []
        self._copies: dict[str, Launch] = {}
        # Held so that a freed tensor's identity is not given to another.
        self._storages: list[Any] = []

    @contextlib.contextmanager
    def watching(self, *, operators: bool = False) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            if self.target == "npu":
                board = targets.load("npu")
                stack.enter_context(board.turn(self.settings.device))
                stack.enter_context(board.explaining_refusals(self.settings.chip.name))
            watcher = capture.Watcher(self._before, self._after, self.values)
            stack.enter_context(capture.watching(watcher))
            if operators:
                from npulab.api.operators import OperatorLog

                stack.enter_context(OperatorLog(self._note_operator))
            yield

    def _note_operator(self, name: str) -> None:
        self._untimed.append(Untimed(name, len(self._entries)))

    def _wanted(self, launch: Launch) -> bool:
        return self.only in (None, launch.name)

    def _before(self, launch: Launch) -> None:
        self.kernels.setdefault(launch.name, str(launch.source[0]))
        if self.target != "cuda":
            checks.check_grid(launch)
        if self.target == "cpu":
            checks.checked_compile(launch, self.settings.chip)
        if self._wanted(launch):
            self._entries.append(self._entry(launch))
            self._storages += _weak_storages(launch)

    def _entry(self, launch: Launch) -> Profile | Launch:
        if self.target == "cpu":
            return _or_raise(targets.load("cpu").profile([launch], self.settings)[0])
        # A benchmark loop repeats one launch. Integer tensors may steer it, so those are kept.
        tensors = filter(is_tensor, launch.arguments.values())
        steered = not all(tensor.is_floating_point() for tensor in tensors)
        key = f"{len(self._entries)}" if steered else launch.fingerprint()
        if key not in self._copies:
            self._copies[key] = launch.copied_to("cpu")
        return self._copies[key]

    def _after(self, launch: Launch, hazards: list[Finding]) -> None:
        if self._wanted(launch):
            self._hazards[len(self._entries) - 1] = hazards

    def finish(self, output: Any = None) -> Trace:
        waiting = list(self._copies.values())
        outcomes = targets.load(self.target).profile(waiting, self.settings) if waiting else []
        measured = {id(launch): o for launch, o in zip(waiting, outcomes, strict=True)}
        profiles = []
        for index, entry in enumerate(self._entries):
            profile = entry if isinstance(entry, Profile) else _or_raise(measured[id(entry)])
            findings = (*profile.findings, *self._hazards.get(index, ()))
            profiles.append(dataclasses.replace(profile, findings=findings))
        trace = diagnose(Trace(number_storages(profiles), tuple(self._untimed)))
        return dataclasses.replace(trace, output=output)


def _or_raise(outcome: Outcome) -> Profile:
    if isinstance(outcome, KernelError):
        raise outcome
    return outcome


def _weak_storages(launch: Launch) -> list[Any]:
    from torch.multiprocessing.reductions import StorageWeakRef

    return [StorageWeakRef(v.untyped_storage()) for v in launch.arguments.values() if is_tensor(v)]


def number_storages(profiles: list[Profile]) -> tuple[Profile, ...]:
    """Addresses become 0, 1, 2, so that the same call gives the same result."""
    numbers: dict[int | None, int] = {}
    return tuple(
        dataclasses.replace(
            profile,
            tensors=tuple(
                use
                if use.storage is None
                else dataclasses.replace(use, storage=numbers.setdefault(use.storage, len(numbers)))
                for use in profile.tensors
            ),
        )
        for profile in profiles
    )
