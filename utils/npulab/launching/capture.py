"""Sees every kernel launch. The one module that hooks Triton's `JITFunction.run`.

`@triton.jit` always gives Triton's real JITFunction (TRITON_INTERPRET is never set). The session's
Runner then runs the launch: on the device, or in the emulator.
"""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from npulab import session
from npulab.errors import KernelError, our_work
from npulab.language import _
from npulab.launching import later_syntax
from npulab.launching.kernel_source import Encoder
from npulab.launching.launch import Launch
from npulab.launching.launcher import Launcher, resolve_grid
from npulab.launching.learner import learners_line
from npulab.launching.tensors import behind_pointer, is_tensor, storage_id
from npulab.results import Finding, Trace

# torch's and Triton's names for the types of elements.
_DTYPE = re.compile(r"(u?int|b?float|fp|bf)(\d+|8e\w+)")
_KINDS = {"int": "i", "uint": "u", "float": "fp", "fp": "fp", "bfloat": "bf", "bf": "bf"}
_OTHER_DTYPES = {"bool": "int1", "float8_e4m3fn": "fp8e4nv", "float8_e5m2": "fp8e5"}
# The methods in which Triton's autotuners, across releases, time their trial launches.
_TRIAL_METHODS = ("_bench", "_batch_bench", "_batch_benchmark", "_profile")
# What the emulator does at an access outside a tensor. It stops, except that "rows" lets a kernel
# walk from `t[0]` through the rest of `t`, and "go on" makes any such access a finding.
Strays = Literal["stop", "rows", "go on"]


@dataclass
class Watcher:
    """Told of each launch before it runs, and after it with the emulator's hazards."""

    before: Callable[[Launch], None]
    after: Callable[[Launch, list[Finding]], None] = lambda launch, hazards: None
    # False: the kernel does not run, and its outputs keep whatever they held.
    values: bool = True
    strays: Strays = "rows"


class Runner:
    """Where values come from. This one leaves the launch to Triton, on a board."""

    # Where tensors live. The emulator's stand-in is called "npu" too.
    device = "npu"
    emulated = False
    # Launch options that the device's Triton would refuse, and that are left out.
    foreign_options: frozenset[str] = frozenset()
    # For launches that nothing else is watching.
    watcher: Watcher | None = None

    def run(self, call: KernelCall) -> tuple[Any, list[Finding]]:
        """What the launch returns, and the hazards that were seen."""
        return call.on_device(), []

    def warm_up(self, call: KernelCall) -> Any:
        return call.on_device()

    def rank(self, launches: list[Launch]) -> float:
        """With no device to time them, an autotuner takes the launches that this puts lowest."""
        return 0.0

    def counting_operators(self) -> contextlib.AbstractContextManager[Callable[[], Trace]]:
        """With no device to time them: gives a function that estimates torch's operators."""
        return contextlib.nullcontext(lambda: Trace(()))


@dataclass(frozen=True)
class KernelCall:
    function: Any
    launch: Launch
    # Of every parameter, constexprs too.
    values: dict[str, Any]
    on_device: Callable[[], Any]
    again: Callable[[], Any] = lambda: None
    strays: Strays = "rows"


@dataclass
class _State:
    watchers: list[Watcher] = field(default_factory=list)
    inside_launch: bool = False
    heuristics: dict[str, Any] = field(default_factory=dict)


_state = _State()
# The stand-in's clock and graphs: told of each launch before it runs, but not of a trial.
taps: list[Callable[[KernelCall], None]] = []


def runner() -> Runner:
    return now.runner if (now := session.active()) else Runner()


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


def dry_run(call: Callable[[], object], see: Callable[[Launch], None]) -> None:
    """Shows `see` each launch that `call` would make. No kernel runs and nothing is copied."""
    tapping, taps[:] = list(taps), []
    try:
        with watching(Watcher(see, values=False), alone=True):
            call()
    finally:
        taps[:] = tapping


def launches_of(call: Callable[[], object]) -> list[Launch]:
    launches: list[Launch] = []
    dry_run(call, launches.append)
    return launches


@functools.cache
def install() -> None:
    import triton
    from triton.runtime.autotuner import Heuristics

    @functools.wraps(triton.JITFunction.run)
    def run(self: Any, *args: Any, grid: Any, warmup: bool, **kwargs: Any) -> Any:
        now = runner()
        for name in now.foreign_options.intersection(kwargs).difference(self.arg_names):
            del kwargs[name]

        def on_device() -> Any:
            return run.__wrapped__(self, *args, grid=grid, warmup=warmup, **kwargs)

        if not now.emulated and (warmup or not _state.watchers):
            return on_device()
        _state.inside_launch = True
        try:
            values, options = _bind(self, args, kwargs)
            if warmup:
                values, grid = _without_mocks(values), (1,)
            launch = _describe(self, values, options, resolve_grid(grid, values))
            constexprs = {name: values[name] for name in launch.constexprs}
            launch.launched_by(Launcher(grid, constexprs, _state.heuristics))
            again = functools.partial(run, self, *args, grid=launch.grid, warmup=False, **kwargs)
            call = KernelCall(self, launch, values, on_device, again)
            return now.warm_up(call) if warmup else _handle(now, call, args, kwargs)
        finally:
            _state.inside_launch = False

    @functools.wraps(Heuristics.run)
    def derive(self: Any, *args: Any, **kwargs: Any) -> Any:
        outer, _state.heuristics = _state.heuristics, _state.heuristics | self.values
        try:
            return derive.__wrapped__(self, *args, **kwargs)
        finally:
            _state.heuristics = outer

    real_jit = triton.jit

    @functools.wraps(real_jit)
    def jit(*args: Any, **kwargs: Any) -> Any:
        # Scripts set this to run with no board. The stock interpreter would hide their launches.
        os.environ.pop("TRITON_INTERPRET", None)
        return real_jit(*args, **kwargs)

    triton.JITFunction.run, Heuristics.run, triton.jit = run, derive, jit


def _handle(now: Runner, call: KernelCall, args: tuple, kwargs: dict[str, Any]) -> Any:
    watchers = _state.watchers or list(filter(None, [now.watcher]))
    with our_work():
        for watcher in watchers:
            watcher.before(call.launch)
        for tap in taps:
            tap(call)
    result, hazards = None, list[Finding]()
    if all(watcher.values for watcher in watchers):
        # On a device, Triton calls these itself.
        for hook in call.function.pre_run_hooks if now.emulated else ():
            hook(*args, **kwargs)
        wishes = {watcher.strays for watcher in watchers}
        strays: Strays = "stop" if "stop" in wishes else "go on" if "go on" in wishes else "rows"
        result, hazards = now.run(replace(call, strays=strays))
    with our_work():
        for watcher in watchers:
            watcher.after(call.launch, hazards)
    return result


def _without_mocks(values: dict[str, Any]) -> dict[str, Any]:
    """In `kernel.warmup`, a dtype may stand in for a tensor."""
    import torch
    from triton.runtime.jit import MockTensor

    mocks = {n: torch.empty(0, dtype=v.dtype) for n, v in values.items() if type(v) is MockTensor}
    return values | mocks


def _hide_autotune_trials() -> None:
    """So that watchers see the winner alone. Done again for each watcher: a back end's own tuner
    may have been imported since."""
    from triton.runtime.autotuner import Autotuner

    for tuner in (Autotuner, *Autotuner.__subclasses__()):
        for name in _TRIAL_METHODS:
            method = vars(tuner).get(name)
            if method and not hasattr(method, "__wrapped__"):
                setattr(tuner, name, unwatched()(method))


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


@our_work()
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
        if isinstance(value, tuple):
            later_syntax.check_tuple_argument(function.src, name)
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
        grid,
        arguments,
        learners_line(),
        {n: storage_id(v) for n, v in arguments.items() if is_tensor(v)},
        {n: _layout(v) for n, v in values.items() if _is_descriptor(v)},
    )


def _as_tensor(value: Any) -> Any:
    """The tensor inside `triton.reinterpret`'s wrapper or a descriptor, or the value itself."""
    if hasattr(value, "data_ptr") and is_tensor(value) and not hasattr(value, "storage_offset"):
        return behind_pointer(value)
    wrapped = _is_descriptor(value) or (hasattr(value, "data_ptr") and not is_tensor(value))
    return value.base if wrapped else value


def _is_descriptor(value: Any) -> bool:
    return type(value).__name__ == "TensorDescriptor"


def _layout(descriptor: Any) -> dict[str, Any]:
    fields = ((name, value) for name, value in vars(descriptor).items() if name != "base")
    return {name: value if isinstance(value, str) else list(value) for name, value in fields}


def _type_of(param: Any, value: Any) -> str:
    """In the engine's spelling, whatever the host's Triton would say."""
    if value is None:
        return "*i8"
    if isinstance(value, bool | int | float):
        sized = {"i32": range(-(2**31), 2**31), "u64": range(2**63, 2**64)}
        if type(value) is bool or isinstance(value, float):
            return str(param.annotation_type or ("i1" if type(value) is bool else "fp32"))
        return str(
            param.annotation_type or next((t for t in sized if int(value) in sized[t]), "i64")
        )
    if hasattr(value, "data_ptr") or _is_descriptor(value):
        name = str(getattr(value, "dtype", None) or value.base.dtype).removeprefix("torch.")
        if match := _DTYPE.fullmatch(_OTHER_DTYPES.get(name, name)):
            return f"*{_KINDS[match[1]]}{match[2]}"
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
