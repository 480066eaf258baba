"""What every target can be asked."""

import abc
import contextlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

from npulab.chips import DEFAULT_CHIP, Chip, find_chip
from npulab.errors import InputError, KernelError
from npulab.language import _
from npulab.launching.capture import Runner
from npulab.launching.launch import Launch
from npulab.msprof.running.typed import Command
from npulab.results import Profile, Trace
from npulab.targets.support import checks, emulated

# One a launch. A kernel's fault is a value, so that one bad setting does not end a sweep.
Outcome = Profile | KernelError


@dataclass(frozen=True)
class Target(abc.ABC):
    # The chip to compile, estimate or simulate for. A board reports its own.
    chip: Chip
    # The series whose compiler is asked. With None: this machine's own, or else the book's.
    cann: str | None = None
    device: int = 0
    timeout_s: float | None = None
    # The one core whose instructions the vendor's simulator reports; None for its default.
    core_id: int | None = None

    name: ClassVar[str]
    # Its times come from the pipe model: at once, with no device and no copy of the tensors.
    estimates: ClassVar[bool] = False
    checks_labs: ClassVar[bool] = False
    # `trace` times torch's own operators.
    traces: ClassVar[bool] = False

    @classmethod
    def own_chip(cls, device: int) -> Chip:
        """The chip where none is named."""
        return find_chip(DEFAULT_CHIP)

    def start(self) -> Runner:
        """Makes the device ready, and gives what runs launches for their values."""
        return emulated.unless_on_a_board()

    @abc.abstractmethod
    def describe(self) -> str:
        """A sentence that says where values and times come from."""

    def check_grid(self, launch: Launch) -> None:
        checks.check_grid(launch)

    def check(self, launch: Launch) -> None:
        """Raises what the device would refuse, where that can be known before the launch."""
        self.check_grid(launch)

    def turn(self) -> contextlib.AbstractContextManager[object]:
        """Around launches, where the device is shared. May be nested."""
        return contextlib.nullcontext()

    def kept(self, launch: Launch) -> Launch:
        """A copy that can be profiled after the launch has changed its tensors."""
        return launch.copied_to("cpu")

    def can_wait(self, launch: Launch) -> bool:
        """Whether to put it off, to be profiled with others: that is slow, and will not fail."""
        return False

    @abc.abstractmethod
    def profile(self, launches: Sequence[Launch]) -> list[Outcome]:
        """Leaves the tensors as they are."""

    def following(self) -> Callable[[Launch], Outcome]:
        """Profiles the launches of one call in order, each after what the last left in L2."""
        return lambda launch: self.profile([launch])[0]

    def profile_calls(self, calls: Sequence[Sequence[Launch]]) -> list[Outcome]:
        """As `profile`, for the launches of several calls."""
        return self.profile([launch for call in calls for launch in call])

    def trace(self, call: Callable[[], Any]) -> Trace | None:
        """Every operator of a call, torch's too; None, with no call made, if it cannot time those.

        Tensors that the call changes in place are left as after one call.
        """
        return None

    def run_typed(self, command: Command) -> Path | None:
        """Runs a learner's msprof command, and gives its op_summary; None if it has no board."""
        return None

    def trace_script(self, script: Path, arguments: Sequence[str]) -> Trace:
        """Every operator of a whole program."""
        raise InputError(
            _("--whole runs msprof on the whole program, which needs a board."),
            _("Leave it out to profile the Triton kernels."),
        )
