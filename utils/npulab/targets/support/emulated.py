"""Values with no device: the emulator, with the compiler's verdict on each launch."""

from __future__ import annotations

import contextlib
import importlib
import math
import os
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from types import SimpleNamespace
from typing import Any
from unittest import mock

from npulab import session
from npulab.chips import Chip
from npulab.compiler import compile_launch
from npulab.errors import CompileError, KernelError, MemoryOverflow, SetupError, our_work
from npulab.language import _
from npulab.launching import capture, later_releases
from npulab.launching.accepted import is_accepted
from npulab.launching.launch import Launch
from npulab.launching.learner import learners_line
from npulab.results import Finding, Trace
from npulab.system import cann
from npulab.targets.support import checks


def unless_on_a_board() -> capture.Runner:
    """A real torch_npu that is already at work keeps its tensors and its launches."""
    if "torch_npu" in sys.modules and "npulab.emulator.standin" not in sys.modules:
        if not cann.device_files():
            raise SetupError(
                _("torch_npu is loaded, and there is no board, so it cannot be stood in for."),
                _("Set TORCH_DEVICE_BACKEND_AUTOLOAD=0, and call npulab.setup() first."),
            )
        return capture.Runner()
    # torch would load an installed torch_npu by itself, which fails where there is no board.
    with mock.patch.dict(os.environ, TORCH_DEVICE_BACKEND_AUTOLOAD="0"):
        importlib.import_module("torch")
    importlib.import_module("npulab.emulator.standin").install()
    return Emulated()


def _check(launch: Launch) -> None:
    checks.check_grid(launch)
    checks.checked_compile(launch, session.chip(), session.cann())


def _compiles(launch: Launch) -> bool:
    try:
        compile_launch(launch, session.chip(), session.cann())
    except CompileError as error:
        return isinstance(error, MemoryOverflow)
    return True


def _warn(launch: Launch, hazards: list[Finding]) -> None:
    for hazard in hazards:
        if hazard.severity != "hint" and not is_accepted(hazard, launch.source):
            checks.warn(launch.source, hazard)


class Emulated(capture.Runner):
    emulated = True
    # A plain launch fails where it would fail on a board.
    watcher = capture.Watcher(_check, _warn)

    @our_work()
    def run(self, call: capture.KernelCall) -> tuple[Any, list[Finding]]:
        from npulab.emulator import remote
        from npulab.emulator.standin.notes import note
        from npulab.emulator.standin.tensors import left_on_host

        launch = call.launch
        if unused := sorted(launch.options.keys() & later_releases.LACKED_OPTIONS):
            note(
                _(
                    "triton-ascend 3.2.0, which npulab compiles with, has no option {names}. "
                    "Verdicts and estimates are those without it.",
                    names=", ".join(unused),
                )
            )
        try:
            hazards = remote.execute(call, left_on_host(launch.arguments))
        except CompileError as error:
            if (ours := getattr(error, "if_it_compiles", None)) and _compiles(launch):
                ours.location = error.location
                raise ours from None
            raise
        return self.warm_up(call), [*hazards, *checks.long_grid(launch)]

    def warm_up(self, call: capture.KernelCall) -> KernelHandle:
        return KernelHandle(call.launch, session.chip(), call.function.arg_names)

    @our_work()
    def rank(self, launches: list[Launch]) -> float:
        from npulab.targets.cpu import Cpu

        outcomes = Cpu(session.chip(), session.cann()).profile_calls([launches])
        return sum(math.inf if isinstance(o, KernelError) else o.duration_us or 0 for o in outcomes)

    @contextlib.contextmanager
    def counting_operators(self) -> Iterator[Callable[[], Trace]]:
        from npulab.operators import estimates, watching

        with watching.watching(values=True) as seen:
            yield lambda: estimates.trace_of(seen, session.chip())


class KernelHandle:
    """What a launch or `kernel.warmup` returns. Scripts read its IR, or keep it and launch it."""

    # As Ascend's driver reports them.
    n_regs = n_spills = 0

    def __init__(self, launch: Launch, chip: Chip, parameters: list[str]) -> None:
        # A script may keep this for long, and must not keep the tensors by it.
        self._launch = replace(launch, arguments=dict.fromkeys(launch.arguments))
        self.name, self._chip, self._parameters = launch.name, chip, parameters
        self._cann = session.cann()
        self.metadata = SimpleNamespace(name=launch.name, shared=1)

    def declared(self, types: dict[str, str]) -> KernelHandle:
        """For `triton.compile`: with these types, nothing assumed of addresses, and compiled."""
        signature = self._launch.signature | types
        self._launch = replace(self._launch, signature=signature, divisible_by_16=())
        checks.checked_compile(self._launch, self._chip, self._cann)
        return self

    def _init_handles(self) -> None:
        """There is no binary to load."""

    def __getitem__(self, grid: tuple[int, ...]) -> Callable[..., None]:
        def launch(*given: Any, stream: Any = None) -> None:
            names = list(self._launch.arguments)
            if len(given) == len(self._parameters):  # From Triton 3.3 on, with the constexprs.
                given = tuple(v for n, v in zip(self._parameters, given, strict=True) if n in names)
            if len(given) != len(names):
                raise KernelError(
                    _("A compiled kernel takes its arguments in order, without the constexprs."),
                    _("Pass these arguments: {names}.", names=", ".join(names)),
                    location=learners_line(),
                    fault="launch-arguments",
                )
            arguments = dict(zip(names, given, strict=True))
            replace(self._launch, grid=grid, arguments=arguments).bind()()  # type: ignore[arg-type]

        return launch

    @property
    def asm(self) -> dict[str, str]:
        compiled = compile_launch(self._launch, self._chip, self._cann)
        return {"source": compiled.ttir, "ttir": compiled.ttir, "ttadapter": compiled.linalg}

    def _ipython_display_(self) -> None:
        """A launch that ends a cell shows nothing."""
