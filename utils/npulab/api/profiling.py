"""One call of a learner's function: profiled, traced, compiled or mapped."""

from __future__ import annotations

import json
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

from npulab import language
from npulab.api.display import register_display
from npulab.api.recording import Recording
from npulab.chips import Chip, find_chip
from npulab.compiler import Compiled
from npulab.diagnose import diagnose
from npulab.errors import InputError
from npulab.language import _
from npulab.launching import capture
from npulab.launching.launch import Launch
from npulab.launching.learner import learners_line
from npulab.launching.tensors import is_tensor
from npulab.results import Trace
from npulab.system.text import suit_the_terminal
from npulab.targets import Target
from npulab.targets.support import checks, resolver

if TYPE_CHECKING:
    from npulab.views import View


def setup(
    target: str = "auto",
    chip: str | None = None,
    lang: str | None = None,
    device: int = 0,
    cann: str | None = None,
) -> str:
    """Choose the target and say which it is. Returns the device for tensors: "npu" or "cuda".

    With no board, `device="npu"` and `import torch_npu` work from here on, and each launch is
    compiled for the chip and run by the interpreter.
    """
    if lang:
        language.use(lang)
    suit_the_terminal()
    now = resolver.start(target, chip, device=device, cann=cann)
    register_display()
    print(now.target.describe())
    return now.runner.device


def chip(name: str | None = None) -> Chip:
    """The chip in use, or the one named: its cores, clock and memory sizes."""
    return find_chip(name) if name else resolver.current().target.chip


def overriding(
    target: str | None, chip: str | None, cann: str | None = None
) -> AbstractContextManager[Target]:
    register_display()
    return resolver.overriding(target, chip, cann)


def as_call(function: Any, args: tuple, kwargs: dict[str, Any]) -> Callable[[], Any]:
    if hasattr(function, "arg_names") or not callable(function):
        raise InputError(
            _("npulab needs the function that launches the kernel, not a kernel or a result."),
            _("Write npulab.profile(launcher, x), or npulab.profile(kernel[grid], x, ...)."),
            location=learners_line(),
        )
    return lambda: function(*args, **kwargs)


def no_launch(function: Any) -> InputError:
    return InputError(
        _("{name} launched no Triton kernel.", name=getattr(function, "__name__", function)),
        _("Launch one with kernel[grid](...). To time torch's operators, use npulab.trace."),
        location=learners_line(),
    )


def profile(
    function: Callable[..., Any],
    /,
    *args: Any,
    target: str | None = None,
    chip: str | None = None,
    cann: str | None = None,
    values: bool = True,
    **kwargs: Any,
) -> Trace:
    """Call `function(*args, **kwargs)` and profile each kernel that it launches.

    With `values=False` the kernels are timed but not run for their values, so outputs stay
    unset: use it for shapes too large to interpret.
    """
    with overriding(target, chip, cann):
        recording, output = _recorded(as_call(function, args, kwargs), values)
    if not recording.kernels:
        raise no_launch(function)
    return recording.finish(output)


def trace(
    function: Callable[..., Any],
    /,
    *args: Any,
    target: str | None = None,
    chip: str | None = None,
    cann: str | None = None,
    values: bool = True,
    **kwargs: Any,
) -> Trace:
    """Like `profile`, for every device operator of the call, torch's own included.

    Only a device can time torch's operators; on other targets they are listed as untimed.
    """
    call = as_call(function, args, kwargs)
    with overriding(target, chip, cann) as chosen:
        if (measured := chosen.trace(call)) is not None:
            return diagnose(measured)
        recording, output = _recorded(call, values)
    return recording.finish(output)


def _recorded(call: Callable[[], Any], values: bool) -> tuple[Recording, Any]:
    recording = Recording(values=values, tries=True)
    with recording.watching(operators=True):
        output = call()
    return recording, output


def _first_launch(function: Callable[..., Any], args: tuple, kwargs: dict[str, Any]) -> Launch:
    launches = capture.launches_of(as_call(function, args, kwargs))
    if not launches:
        raise no_launch(function)
    return launches[0]


def compile(
    function: Callable[..., Any],
    /,
    *args: Any,
    chip: str | None = None,
    cann: str | None = None,
    **kwargs: Any,
) -> Compiled:
    """The call's first kernel at each stage of the compiler: `.ttir`, `.linalg` and `.hivm`."""
    with overriding(None, chip, cann) as chosen:
        return checks.checked_compile(
            _first_launch(function, args, kwargs), chosen.chip, chosen.cann
        )


def compilations(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> list[Launch]:
    """The launches of the call for which Triton, with an empty cache, would compile a kernel.

    No kernel is compiled or run. An autotuner's trials are not counted.
    """
    first: dict[str, Launch] = {}

    def see(launch: Launch) -> None:
        # The others are let go at once, and their tensors with them.
        first.setdefault(json.dumps(launch.program(), sort_keys=True), launch)

    with overriding(None, None):
        capture.dry_run(as_call(function, args, kwargs), see)
    if not first:
        raise no_launch(function)
    return list(first.values())


def accesses(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> View:
    """A picture of which program of the call's first kernel touches which element."""
    with overriding(None, None):
        launch = _first_launch(function, args, kwargs)
    from npulab import views
    from npulab.emulator import remote

    tensors = {name: value for name, value in launch.arguments.items() if is_tensor(value)}
    shapes = {name: tuple(tensor.shape) for name, tensor in tensors.items()}
    strides = {name: tensor.stride() for name, tensor in tensors.items()}
    return views.accesses(remote.accesses(launch), shapes, strides)
