"""Sees every kernel launch. The one module that hooks Triton's `JITFunction.run`.

`@triton.jit` always gives Triton's real JITFunction (TRITON_INTERPRET is never set). Where there
is no accelerator, the emulator registers itself as the executor and runs the values.
"""

from __future__ import annotations

import contextlib
import functools
import linecache
import operator
import os
import sys
import sysconfig
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

from npulab.errors import KernelError
from npulab.kernel_source import Encoder
from npulab.language import _
from npulab.launch import Launch, is_tensor
from npulab.results import Finding, Location

# Takes the jit function, the launch and the value of every parameter; returns hazards seen.
Executor = Callable[[Any, Launch, dict[str, Any]], list[Finding]]
# Words an error that a launch raised on a device, or gives None to let it pass.
Explainer = Callable[[Launch, Exception], KernelError | None]
_NOT_THE_LEARNERS = (
    str(Path(__file__).parent),
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    "<frozen",
)
# The methods in which Triton's autotuners, across releases, time their trial launches.
_TRIAL_METHODS = ("_bench", "_batch_bench", "_batch_benchmark", "_profile")


@dataclass
class Watcher:
    """Told of each launch before it runs, and after it with the emulator's hazards."""

    before: Callable[[Launch], None]
    after: Callable[[Launch, list[Finding]], None] = lambda launch, hazards: None
    # False: the kernel does not run, and its outputs keep whatever they held.
    values: bool = True


@dataclass
class _State:
    executor: Executor | None = None
    watchers: list[Watcher] = field(default_factory=list)
    default_watcher: Watcher | None = None
    handle_for: Callable[[Launch], object] = lambda launch: None
    inside_launch: bool = False
    foreign_options: frozenset[str] = frozenset()
    explainer: Explainer | None = None


_state = _State()


def use_executor(executor: Executor | None) -> None:
    install()
    _state.executor = executor


def use_device(foreign_options: frozenset[str], explainer: Explainer) -> None:
    """For a device that is no NPU: options to leave out, and how a watched launch fails."""
    install()
    _state.foreign_options, _state.explainer = foreign_options, explainer


def is_emulated() -> bool:
    return _state.executor is not None


def use_default_watcher(watcher: Watcher | None) -> None:
    """For emulated launches that nothing else is watching."""
    _state.default_watcher = watcher


def use_handles(handle_for: Callable[[Launch], object]) -> None:
    """What an emulated launch returns, in place of Triton's compiled kernel."""
    _state.handle_for = handle_for


def inside_launch() -> bool:
    """True while a launch is being handled, when torch calls are ours and not the learner's."""
    return _state.inside_launch


@contextlib.contextmanager
def watching(watcher: Watcher, *, alone: bool = False) -> Iterator[None]:
    """Adds a watcher. With `alone`, the watchers already there see nothing meanwhile."""
    install()
    _hide_autotune_trials()
    before = _state.watchers
    _state.watchers = [watcher] if alone else [*before, watcher]
    try:
        yield
    finally:
        _state.watchers = before


@contextlib.contextmanager
def unwatched() -> Iterator[None]:
    """Hides launches that are not the learner's own: trials and repeats."""
    before, _state.watchers = _state.watchers, []
    try:
        yield
    finally:
        _state.watchers = before


def launches_of(call: Callable[[], object]) -> list[Launch]:
    """The launches that `call` would make. No kernel runs and nothing is copied."""
    launches: list[Launch] = []
    with watching(Watcher(launches.append, values=False), alone=True):
        call()
    return launches


def is_learners(file: str) -> bool:
    return not file.startswith(_NOT_THE_LEARNERS) or "/_course/" in file


def learners_line(frame: FrameType | None = None) -> Location | None:
    """The innermost line on the stack that belongs to neither npulab nor a library."""
    frame = frame or sys._getframe(1)
    while frame is not None:
        file = frame.f_code.co_filename
        if is_learners(file):
            return Location(file, frame.f_lineno, linecache.getline(file, frame.f_lineno).rstrip())
        frame = frame.f_back
    return None


@functools.cache
def install() -> None:
    import triton

    real_run = triton.JITFunction.run

    @functools.wraps(real_run)
    def run(self: Any, *args: Any, grid: Any, warmup: bool, **kwargs: Any) -> Any:
        for name in _state.foreign_options.intersection(kwargs).difference(self.arg_names):
            del kwargs[name]

        def on_device() -> Any:
            return real_run(self, *args, grid=grid, warmup=warmup, **kwargs)

        if _state.executor is None and (warmup or not _state.watchers):
            return on_device()
        if warmup:
            return _state.handle_for(_warmed_up(self, args, kwargs))
        _state.inside_launch = True
        try:
            return _handle(self, args, kwargs, grid, on_device)
        finally:
            _state.inside_launch = False

    real_jit = triton.jit

    @functools.wraps(real_jit)
    def jit(*args: Any, **kwargs: Any) -> Any:
        # Scripts set this to run with no board. The stock interpreter would hide their launches.
        os.environ.pop("TRITON_INTERPRET", None)
        return real_jit(*args, **kwargs)

    triton.JITFunction.run, triton.jit = run, jit


def _warmed_up(function: Any, args: tuple, kwargs: dict[str, Any]) -> Launch:
    """What `kernel.warmup` would compile. A dtype may stand in for a tensor there."""
    import torch
    from triton.runtime.jit import MockTensor

    values, options = _bind(function, args, kwargs)
    mocks = {n: torch.empty(0, dtype=v.dtype) for n, v in values.items() if type(v) is MockTensor}
    return _describe(function, values | mocks, options, (1,))


def _hide_autotune_trials() -> None:
    """So that watchers see the winner alone. Done again for each watcher: a back end's own tuner
    may have been imported since."""
    from triton.runtime.autotuner import Autotuner

    for tuner in (Autotuner, *Autotuner.__subclasses__()):
        for name in _TRIAL_METHODS:
            method = vars(tuner).get(name)
            if method and not hasattr(method, "__wrapped__"):
                setattr(tuner, name, unwatched()(method))


def _handle(
    function: Any, args: tuple, kwargs: dict[str, Any], grid: Any, on_device: Callable[[], Any]
) -> Any:
    values, options = _bind(function, args, kwargs)
    launch = _describe(function, values, options, grid)
    watchers = _state.watchers or list(filter(None, [_state.default_watcher]))
    for watcher in watchers:
        watcher.before(launch)
    result, hazards = None, []
    if all(watcher.values for watcher in watchers):
        if _state.executor is None:
            result = _explained(launch, on_device)
        else:
            for hook in function.pre_run_hooks:
                hook(*args, **kwargs)
            hazards = _state.executor(function, launch, values)
            result = _state.handle_for(launch)
    for watcher in watchers:
        watcher.after(launch, hazards)
    return result


def _explained(launch: Launch, on_device: Callable[[], Any]) -> Any:
    try:
        return on_device()
    except Exception as error:
        if _state.explainer and (explained := _state.explainer(launch, error)):
            raise explained from None
        raise


def _bind(function: Any, args: tuple, kwargs: dict[str, Any]) -> tuple[dict, dict]:
    """Splits a call into the kernel's parameters and the launch options."""
    kwargs = {**kwargs, **(getattr(function, "bishengir_option", None) or {})}
    options = {name: value for name, value in kwargs.items() if name not in function.arg_names}
    try:
        bound = function.signature.bind(*args, **{k: kwargs[k] for k in kwargs.keys() - options})
    except TypeError as error:
        raise KernelError(
            _("The launch does not fit {name}: {error}.", name=function.__name__, error=error),
            _("Pass these arguments: {names}.", names=", ".join(function.arg_names)),
            location=learners_line(),
            fault="launch-arguments",
        ) from None
    bound.apply_defaults()
    options.pop("stream", None)
    return dict(bound.arguments), {k: value for k, value in options.items() if value is not None}


def _describe(function: Any, values: dict[str, Any], options: dict[str, Any], grid: Any) -> Launch:
    """Specialises the arguments by the rules of Triton's own launcher."""
    encoder = Encoder()
    encoder.add_function(function)
    signature, constants, divisible, arguments = {}, {}, [], {}
    for param in function.params:
        name, value = param.name, values[param.name]
        if param.is_constexpr:
            constants[name] = encoder.encode(value)
            continue
        signature[name] = _type_of(param, value)
        arguments[name] = _as_tensor(value)
        is_one = isinstance(value, int) and not isinstance(value, bool) and value == 1
        if value is None or (is_one and not param.do_not_specialize):
            constants[name] = value
        aligned = not (param.do_not_specialize or param.do_not_specialize_on_alignment)
        address = value.data_ptr() if hasattr(value, "data_ptr") else value
        if aligned and (address is None or (isinstance(address, int) and address % 16 == 0)):
            divisible.append(name)
    return Launch(
        encoder.functions,
        signature,
        constants,
        tuple(divisible),
        {name: encoder.encode(value) for name, value in options.items()},
        _resolve_grid(grid, values),
        arguments,
        learners_line(),
        {n: v.untyped_storage()._cdata for n, v in arguments.items() if is_tensor(v)},
        {n: _layout(v) for n, v in values.items() if _is_descriptor(v)},
    )


def _as_tensor(value: Any) -> Any:
    """The tensor inside `triton.reinterpret`'s wrapper or a descriptor, or the value itself."""
    wrapped = _is_descriptor(value) or (hasattr(value, "data_ptr") and not is_tensor(value))
    return value.base if wrapped else value


def _is_descriptor(value: Any) -> bool:
    return type(value).__name__ == "TensorDescriptor"


def _layout(descriptor: Any) -> dict[str, Any]:
    fields = ((name, value) for name, value in vars(descriptor).items() if name != "base")
    return {name: value if isinstance(value, str) else list(value) for name, value in fields}


def _type_of(param: Any, value: Any) -> str:
    from triton.runtime.jit import mangle_type

    if value is None:
        return "*i8"
    if isinstance(value, bool | int | float) or hasattr(value, "data_ptr") or _is_descriptor(value):
        with contextlib.suppress(KeyError, TypeError):
            return str(param.annotation_type or mangle_type(value))
    raise KernelError(
        _(
            "A kernel cannot take {name}, which is of type {kind}.",
            name=param.name,
            kind=getattr(value, "dtype", None) if is_tensor(value) else type(value).__name__,
        ),
        _("Pass a tensor, int, float or bool, or declare the parameter as tl.constexpr."),
        location=learners_line(),
        fault="launch-arguments",
    )


def _resolve_grid(grid: Any, values: dict[str, Any]) -> tuple[int, int, int]:
    grid = grid(values) if callable(grid) else grid
    try:
        sizes = [operator.index(size) for size in grid]
    except TypeError:
        sizes = []
    if not 1 <= len(sizes) <= 3:
        raise KernelError(
            _("The grid must be a tuple of one to three integers, not {grid!r}.", grid=grid),
            _("Write it as (triton.cdiv(n, BLOCK_SIZE),), with the comma."),
            location=learners_line(),
            fault="launch-arguments",
        )
    x, y, z = (*sizes, 1, 1)[:3]
    return x, y, z
