"""Runs one launch on the CPU, a program at a time."""

import ast
import traceback
from contextlib import closing
from typing import Any

import numpy as np
import triton.language as tl
from triton.compiler.errors import CompilationError

from npulab import faults
from npulab.emulator import limits, threads
from npulab.emulator.builder import Builder
from npulab.emulator.regions import Leeway, Region
from npulab.emulator.rewrite import is_kernel_frame
from npulab.emulator.runtime import Runtime
from npulab.emulator.unsupported import RuleBroken
from npulab.emulator.values import ARRAY_TYPES, Value
from npulab.errors import CompileError, NpulabError, not_the_kernels
from npulab.language import _
from npulab.launching import later_releases, later_syntax
from npulab.launching.kernel_source import Rebuilt
from npulab.launching.launch import Launch
from npulab.launching.tensors import is_tensor
from npulab.results import Access, Finding, Location


class LanguageError(CompileError, CompilationError):
    """The kernel breaks a rule of Triton. Code that catches Triton's own error catches this."""

    # The compiler is the judge of the language: what it accepts, we have failed to run.
    if_it_compiles: NpulabError | None = None

    def __init__(self, message: str, fix: str = "", **details: Any) -> None:
        self.__dict__.update(vars(CompileError(message, fix, **details)))
        self.args = (message,)
        self.src, self.node, self.error_message = None, ast.Pass(), message

    __reduce__ = Exception.__reduce__


def execute(
    function: Any,
    launch: Launch,
    values: dict[str, Any],
    leeway: Leeway,
    touched: dict[Any, np.ndarray] | None = None,
) -> list[Finding]:
    builder = Builder(launch.grid)
    builder.memory.touched = touched
    builder.memory.leeway, builder.memory.source = leeway, lambda: launch.source
    if leeway.on_host:
        builder.hazards.host_tensors(list(leeway.on_host), launch.call_site or launch.source[0])
    try:
        _run(builder, function, launch, values)
    finally:
        builder.memory.release()
    return builder.hazards.findings


def execute_marking(launch: Launch, leeway: Leeway) -> tuple[list[Finding], dict[Any, np.ndarray]]:
    """Also gives a bit for each element of each argument: whether it was read, or written."""
    function, values = _rebuilt(launch)
    touched: dict[Any, np.ndarray] = {}
    hazards = execute(function, launch, values, leeway, touched)
    return hazards, {key: np.packbits(marks) for key, marks in touched.items()}


def accesses(launch: Launch) -> list[Access]:
    function, values = _rebuilt(launch)
    builder = Builder(launch.grid)
    noted = builder.memory.accesses = []
    _run(builder, function, launch, values)
    return noted


def _rebuilt(launch: Launch) -> tuple[Any, dict[str, Any]]:
    later_releases.install()
    rebuilt = Rebuilt(launch.functions)
    return rebuilt.kernel, {name: rebuilt.decode(v) for name, v in launch.constants.items()}


def _run(builder: Builder, function: Any, launch: Launch, values: dict[str, Any]) -> None:
    try:
        limits.check_size(launch)
        clock = limits.Clock(builder.memory.leeway.deadline)
        runtime = Runtime(builder, clock)
        kernel = runtime.function(function)
        arguments = {name: _parameter(builder, launch, name, values) for name in function.arg_names}
        for name in arguments.keys() - launch.constants.keys():
            arguments[name] = runtime.indices.steady(arguments[name])
        # Infinities, NaNs and wrapped integers are results on a chip, not events.
        with np.errstate(all="ignore"), threads.one_launch(), closing(runtime.indices):
            for number in clock.paced(range(launch.blocks if min(launch.grid) > 0 else 0)):
                builder.start_program(number)
                kernel(**arguments)
    except NpulabError as error:
        blamed = error.location and (error.location.file, error.location.line)
        error.location = _location(launch, error, blamed)
        raise error.with_traceback(None) from None
    except MemoryError:
        raise limits.too_large(_("This machine ran out of memory for the launch.")) from None
    except Exception as error:
        reason = str(error) or type(error).__name__
        if lack := later_syntax.lack_in(reason, launch, _location(launch, error, None)):
            raise lack from None
        known = next(iter(faults.recognise(reason)), None)
        failure = LanguageError(
            _("Triton cannot run this line: {reason}", reason=reason),
            known.fix if known else "",
            fault=known.id if known else None,
            location=_location(launch, error, None),
            log="".join(traceback.format_exception(error)),
        )
        failure.compiler_message = reason
        failure.if_it_compiles = None if isinstance(error, RuleBroken) else not_the_kernels(error)
        raise failure from None


def _location(launch: Launch, error: Exception, blamed: Any) -> Location | None:
    frames = traceback.walk_tb(error.__traceback__)
    places = [(frame.f_code.co_filename, line) for frame, line in frames if is_kernel_frame(frame)]
    if not places:
        return launch.call_site
    return (
        (blamed and launch.locate(*blamed)) or launch.locate(*places[-1]) or Location(*places[-1])
    )


def _parameter(builder: Builder, launch: Launch, name: str, values: dict[str, Any]) -> Any:
    if name in launch.constants:
        return tl.constexpr(values[name])
    dtype, given = tl.str_to_ty(launch.signature[name]), launch.arguments[name]
    if not is_tensor(given):
        return tl.tensor(Value.scalar(given, dtype), dtype)
    if dtype.element_ty.name not in ARRAY_TYPES:
        raise RuleBroken(
            _("{name} points to {dtype}, which this chip lacks", name=name, dtype=dtype.element_ty)
        )
    pointer = Value(np.zeros(1, np.int64), dtype)
    pointer.home = Region(name, given, (builder.memory.leeway.fresh or {}).get(name))
    if name in builder.memory.leeway.bases:
        pointer.data[0] = pointer.home.widen()
    builder.memory.regions.append(pointer.home)
    return tl.tensor(pointer, dtype)
