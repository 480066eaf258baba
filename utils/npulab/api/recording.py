"""Watches learner's code launch kernels, and turns what it saw into a diagnosed Trace."""

import contextlib
import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from npulab.api import batches
from npulab.diagnose import diagnose
from npulab.errors import KernelError, our_work
from npulab.launching import capture, fresh
from npulab.launching.launch import Launch
from npulab.launching.tensors import is_tensor
from npulab.results import Finding, Profile, Trace, Untimed
from npulab.targets import Target
from npulab.targets.support import resolver
from npulab.targets.support.protocol import Outcome
from npulab.tuning.trying import Trials

if TYPE_CHECKING:
    from npulab.api.skipped import Skipped


class Recording:
    """With `only`, launches of other kernels run but are not profiled. With `tries`, an
    estimate whose findings other settings might cure gets a trial of some."""

    def __init__(
        self,
        *,
        values: bool = True,
        only: str | None = None,
        strays: capture.Strays = "rows",
        tries: bool = False,
    ) -> None:
        self.values, self.only, self._strays = values, only, strays
        self._trials = Trials() if tries else None
        # Where each kernel that ran is defined, by name.
        self.kernels: dict[str, str] = {}
        # An estimate is made at once. A launch for a device waits, to be measured with the rest.
        self._entries: list[Profile | Launch] = []
        self._hazards: dict[int, list[Finding]] = {}
        self._strays_elsewhere: dict[object, Finding] = {}
        self._untimed: list[Untimed] = []
        self._copies: dict[Target, dict[str, Launch]] = {}
        self._following: dict[Target, Callable[[Launch], Outcome]] = {}
        self._storages = _Storages()
        self._outputs = fresh.Outputs[int]()
        self._skipped: Skipped | None = None

    @contextlib.contextmanager
    def watching(self, *, operators: bool = False) -> Iterator[None]:
        with contextlib.ExitStack() as stack:
            stack.enter_context(resolver.current().target.turn())
            watcher = capture.Watcher(self._before, self._after, self.values, self._strays)
            stack.enter_context(capture.watching(watcher))
            stack.enter_context(self._outputs.run())
            if not self.values and resolver.current().target.estimates:
                from npulab.api.skipped import Skipped

                self._skipped = stack.enter_context(self._skipped or Skipped())
            if operators:
                from npulab.launching.operators import OperatorLog

                stack.enter_context(OperatorLog(self._note_operator))
            yield

    def _note_operator(self, name: str) -> None:
        self._untimed.append(Untimed(name, len(self._entries)))

    def _wanted(self, launch: Launch) -> bool:
        return self.only in (None, launch.name)

    def _before(self, launch: Launch) -> None:
        if launch.name not in self.kernels:
            self.kernels[launch.name] = str(launch.source[0])
        target, launch = resolver.current().target, self._storages.numbered(launch)
        target.check(launch)
        if self._wanted(launch):
            self._entries.append(self._entry(target, launch))
            if self._skipped and isinstance(entry := self._entries[-1], Profile):
                self._entries[-1] = self._skipped.checked(entry, launch, target)
        if self._skipped:
            self._skipped.skip(launch, target)

    def _entry(self, target: Target, launch: Launch) -> Profile | Launch:
        if target.estimates:
            profile = _or_raise(self._following.setdefault(target, target.following())(launch))
            return self._trials.add_to(profile, launch, target) if self._trials else profile
        # A benchmark loop repeats one launch. Integer tensors may steer it, so those are kept.
        tensors = filter(is_tensor, launch.arguments.values())
        steered = not all(tensor.is_floating_point() for tensor in tensors)
        key = f"{len(self._entries)}" if steered else launch.fingerprint()
        copies = self._copies.setdefault(target, {})
        if key not in copies:
            copies[key] = target.kept(launch)
        return copies[key]

    def _after(self, launch: Launch, hazards: list[Finding]) -> None:
        if self._wanted(launch):
            self._hazards[len(self._entries) - 1] = hazards
            self._outputs.after(launch, len(self._entries) - 1)
        else:
            # No profile will show them, and a run that went on must not pass for sound.
            for stray in (hazard for hazard in hazards if hazard.severity == "error"):
                self._strays_elsewhere.setdefault((stray.file, stray.line), stray)

    @our_work()
    def finish(self, output: Any = None) -> Trace:
        launches = {target: list(copies.values()) for target, copies in self._copies.items()}
        return batches.result(launches, functools.partial(self._trace, output), output)

    def _trace(self, output: Any, measured: dict[int, Outcome]) -> Trace:
        profiles, unwritten = [], self._outputs.findings()
        for index, entry in enumerate(self._entries):
            profile = entry if isinstance(entry, Profile) else _or_raise(measured[id(entry)])
            findings = (*profile.findings, *self._hazards.get(index, ()), *unwritten.get(index, ()))
            profiles.append(dataclasses.replace(profile, findings=findings))
        elsewhere = tuple(self._strays_elsewhere.values())
        trace = diagnose(Trace(number_storages(profiles), tuple(self._untimed), elsewhere))
        return dataclasses.replace(trace, output=output)


def _or_raise(outcome: Outcome) -> Profile:
    if isinstance(outcome, KernelError):
        raise outcome
    return outcome


class _Storages:
    """Gives each storage a number that no later one gets, as an address would be."""

    def __init__(self) -> None:
        self._alive: dict[int, tuple[Any, int]] = {}
        self._numbers = itertools.count()

    def numbered(self, launch: Launch) -> Launch:
        from torch.multiprocessing.reductions import StorageWeakRef

        for name, identity in launch.storages.items():
            if identity not in self._alive:
                # Even a weak reference, if kept, stops malloc from reusing the memory beside it.
                self._alive = {
                    key: held for key, held in self._alive.items() if not held[0].expired()
                }
                reference = StorageWeakRef(launch.arguments[name].untyped_storage())
                self._alive[identity] = reference, next(self._numbers)
        numbers = {name: self._alive[identity][1] for name, identity in launch.storages.items()}
        return dataclasses.replace(launch, storages=numbers).launched_by(launch.launcher)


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
