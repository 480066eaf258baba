"""One call of a learner's launcher, arranged so that only its kernels can compute the result.

The launcher runs while its inputs hold zeros, and its launches are recorded, not run. Then the
data is put back and the launches run. Whatever Python, numpy or torch worked out saw no data.
"""

import contextlib
import traceback
from collections.abc import Callable, Iterator
from typing import Any

import torch

from npulab.course.labs.spec import InputCase, Spec, describe
from npulab.emulator import remote
from npulab.errors import (
    CompileError,
    KernelError,
    NpulabError,
    SetupError,
    not_the_kernels,
    ran_out,
)
from npulab.language import _
from npulab.launching import capture
from npulab.launching.launch import Launch
from npulab.launching.learner import learners_line, raised_at
from npulab.launching.operators import OperatorWatcher
from npulab.launching.tensors import bytes_of, copies, is_tensor, storage_id
from npulab.results import Finding

# Every byte of memory from `torch.empty`: a NaN in each float type, so it is no one's result.
UNWRITTEN = 0xFF
_UNSET = {"empty", "empty_like", "empty_strided", "new_empty", "new_empty_strided"}
_FILLS = {"zero_", "fill_"}
_HARMLESS = {
    *_UNSET,
    *_FILLS,
    *("zeros", "zeros_like", "new_zeros", "ones", "ones_like", "new_ones"),
    *("full", "full_like", "new_full", "_unsafe_view", "_reshape_alias", "set_"),
}


class _OnlyAllocation(OperatorWatcher):
    """Notes the first torch operator of the launcher that is more than allocation or a view."""

    def __init__(self, arguments: tuple[Any, ...]) -> None:
        super().__init__()
        self.offence: KernelError | None = None
        self.launches: list[Launch] = []
        self._arguments = arguments

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        name = func.overloadpacket.__name__
        if capture.inside_launch() or _inside_autotuner():
            return result
        if name in _UNSET:
            bytes_of(result).fill_(UNWRITTEN)
        elif not (name in _HARMLESS or func.is_view) or (name in _FILLS and self._in_use(result)):
            self.offence = self.offence or KernelError(
                _("The launcher calls torch's `{name}` operator.", name=name),
                _("Let the kernel do this work. A launcher may allocate, take views and launch."),
                location=learners_line(),
                fault="calls-torch",
            )
        return result

    def _in_use(self, tensor: Any) -> bool:
        """Filling a new tensor is part of allocating it; filling any other is work on the data."""
        used = [*self._arguments, *(v for one in self.launches for v in one.arguments.values())]
        return storage_id(tensor) in map(storage_id, filter(is_tensor, used))


def _inside_autotuner() -> bool:
    """It saves and restores tensors around its trials, and that is not the learner's doing."""
    for frame, _line in traceback.walk_stack(None):
        if frame.f_globals.get("__name__", "").endswith("runtime.autotuner"):
            return True
    return False


def learners_fault(error: BaseException) -> KernelError:
    """Any exception out of the learner's code, with the line of theirs that raised it."""
    if isinstance(error, SetupError) and error.fault != "not-emulated":
        raise error
    if ran_out(error):
        raise not_the_kernels(error)
    if isinstance(error, KernelError):
        return error
    text = error.message if isinstance(error, NpulabError) else str(error)
    return KernelError(
        f"{type(error).__name__}: {text[:500]}", location=raised_at(error), fault="exception"
    )


class Trial:
    def __init__(
        self, spec: Spec, function: Callable[..., Any], case: InputCase, device: Any
    ) -> None:
        self.label = describe(case)
        self.originals = spec.inputs(**case)
        self.arguments = copies(self.originals, device)
        self.hazards: list[Finding] = []
        self.working_kernels: set[str] = set()
        self.output: Any = None
        for argument, _original in self._tensors():
            bytes_of(argument).zero_()
        self.launches = self._record(function, spec.function)
        for argument, original in self._tensors():
            if bytes_of(argument).any():
                raise KernelError(
                    _("The launcher writes into an input."), fault="input-overwritten"
                )
            bytes_of(argument).copy_(bytes_of(original))

    def _tensors(self) -> Iterator[tuple[Any, Any]]:
        pairs = zip(self.arguments, self.originals, strict=True)
        return (pair for pair in pairs if is_tensor(pair[0]))

    def _record(self, function: Callable[..., Any], name: str) -> list[Launch]:
        guard = _OnlyAllocation(self.arguments)
        recorder = capture.Watcher(guard.launches.append, values=False)
        try:
            with capture.watching(recorder, alone=True), guard:
                self.output = function(*self.arguments)
        except (Exception, SystemExit) as error:
            raise guard.offence or learners_fault(error) from None
        if guard.offence:
            raise guard.offence
        if not guard.launches:
            raise KernelError(_("{name} launches no kernel.", name=name), fault="no-launch")
        return guard.launches

    def launch_all(self) -> None:
        """The recorded launches again, for a profiler to watch."""
        for launch in self.launches:
            launch.bind()()

    def run(self, rehearse: bool = False) -> None:
        """Runs the kernels on the data, and notes which of them changed any memory.

        With `rehearse`, each first runs in the emulator, which sees hazards that a board hides.
        """
        watcher = capture.Watcher(
            lambda launch: None, lambda launch, h: self.hazards.extend(h), strays="stop"
        )
        for launch in self.launches:
            if rehearse:
                # What only the emulator cannot do is no fault of the kernel.
                with contextlib.suppress(CompileError, SetupError):
                    self.hazards += remote.hazards(launch)
            memory = [bytes_of(value) for value in launch.arguments.values() if is_tensor(value)]
            before = [piece.clone() for piece in memory]
            with capture.watching(watcher, alone=True):
                launch.bind()()
            if not all(map(torch.equal, memory, before)):
                self.working_kernels.add(launch.name)
