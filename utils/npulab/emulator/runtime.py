"""What a rewritten jit function calls: Python's constructs, with the meaning Triton gives them."""

import builtins
import functools
import inspect
import operator
import types
from collections.abc import Iterator
from typing import Any

import numpy as np
import triton
import triton.language as tl
from triton.language import semantic

from npulab.emulator import indices, plans
from npulab.emulator.builder import Builder
from npulab.emulator.limits import Clock
from npulab.emulator.memory import addresses
from npulab.emulator.reductions import BranchOnTile
from npulab.emulator.rewrite import interpretable, is_tritons
from npulab.emulator.unsupported import RuleBroken
from npulab.emulator.values import ARRAY_TYPES, Value
from npulab.language import _

tensor, constexpr = tl.tensor, tl.constexpr
_PYTHON_NAMES = {builtins.min: tl.minimum, builtins.max: tl.maximum, print: tl.device_print}
_PURE = {id(function) for function in indices.PURE}
# Triton 3.2 fills padding with 0 unless told not to, which would hide a missing `other`.
_LOAD_FILLS_PADDING = "care_padding" in inspect.signature(tl.load).parameters


def plain(value: Any) -> Any:
    return value.value if type(value) is constexpr else value


def _argument(value: Any) -> Any:
    return value if hasattr(value, "handle") else constexpr(value)


@functools.cache
def _method(name: str, reflected: bool = False) -> Any:
    if not hasattr(tensor, f"__{name}__"):
        raise RuleBroken(_("a tensor has no operator `{name}`", name=name))
    return getattr(tensor, f"__r{name}__" if reflected else f"__{name}__")


@functools.cache
def _takes_generator(function: Any) -> bool:
    return "_generator" in inspect.signature(function).parameters


@functools.cache
def _forwarded(method: Any) -> Any:
    """The jit function behind a method such as `x.sum`, or else the method itself."""
    inner = inspect.getclosurevars(method).nonlocals.get("fn")
    return inner if isinstance(inner, triton.JITFunction) else method


def _transpose(tile: Any, _builder: Any) -> Any:
    return semantic.permute(tile, (1, 0), _builder)


def _to_tensor(number: Any, _builder: Any) -> Any:
    return semantic.to_tensor(number, _builder)


class Runtime:
    plain = staticmethod(plain)
    constant = constexpr
    slice = slice

    def __init__(self, builder: Builder, clock: Clock) -> None:
        self._builder = builder
        self._clock = clock
        self._recorder: plans.Recorder | None = None
        self._functions: dict[int, Any] = {}
        self.indices = indices.Indices()
        self._results = self.indices.results
        builder.call_combiner = self._call_combiner

    def function(self, jit_function: Any) -> Any:
        if id(jit_function) not in self._functions:
            self._functions[id(jit_function)] = interpretable(jit_function, self)
        return self._functions[id(jit_function)]

    # Expressions

    def binary(self, name: str, left: Any, right: Any) -> Any:
        if self._recorder:
            return self._binary(name, left, right)
        key = name, id(left), id(right)
        if (known := self._results.get(key)) is not None:
            return known
        return self.indices.keep(key, (left, right), self._binary(name, left, right))

    def _binary(self, name: str, left: Any, right: Any) -> Any:
        if type(left) is tensor:
            return self._operation(_method(name), (left, right))
        if type(right) is tensor:
            return self._operation(_method(name, True), (right, left))
        result = getattr(operator, f"__{name}__")(plain(left), plain(right))
        return result if isinstance(result, list | tuple) else constexpr(result)

    def logical(self, name: str, left: Any, right: Any) -> Any:
        if type(left) is not tensor and type(right) is tensor:
            left, right = right, left
        if type(left) is tensor:
            return self._operation(getattr(tensor, name), (left, right))
        return getattr(constexpr(left), name)(right)

    def unary(self, name: str, operand: Any) -> Any:
        if type(operand) is tensor:
            return self._operation(_method(name), (operand,))
        return constexpr(getattr(operator, f"__{name}__")(plain(operand)))

    def subscript(self, whole: Any, index: Any) -> Any:
        if type(whole) is tensor:
            return self._operation(tensor.__getitem__, (whole, index))
        return plain(whole)[plain(index)]

    def spread(self, whole: Any, axes: Any) -> Any:
        """A subscript of `:` and None alone, which is a constant."""
        if self._recorder:
            return self.subscript(whole, axes.value)
        key = "[]", id(whole), id(axes)
        if (known := self._results.get(key)) is not None:
            return known
        return self.indices.keep(key, (whole, axes), self.subscript(whole, axes.value))

    def transposed(self, tile: Any) -> Any:
        return self._operation(_transpose, (tile,))

    def call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        function = plain(function)
        if self._recorder:
            return self._call(function, args, kwargs)
        if function is tl.program_id:
            return self.indices.steady(self._call(function, args, kwargs))
        if kwargs or id(function) not in _PURE:
            return self._call(function, args, kwargs)
        key = id(function), *map(id, args)
        if (known := self._results.get(key)) is not None:
            return known
        return self.indices.keep(key, args, self._call(function, args, kwargs))

    def _call(self, function: Any, args: tuple, kwargs: dict[str, Any]) -> Any:
        kind = type(function)
        if kind is types.MethodType and hasattr(function.__self__, "handle"):
            return self._operation(
                _forwarded(function.__func__), (function.__self__, *args), kwargs
            )
        if isinstance(function, triton.JITFunction):
            if is_tritons(function.fn):
                return self._operation(function, args, kwargs)
            return self._enter(function, args, kwargs)
        if kind is types.BuiltinFunctionType:
            function = _PYTHON_NAMES.get(function, function)
        if function is tl.static_assert or function is tl.static_print:
            return self._static(function, [plain(arg) for arg in args], kwargs)
        if tl.core.is_builtin(function):
            if function is tl.load and _LOAD_FILLS_PADDING:
                kwargs["care_padding"] = False
            return self._operation(function, args, kwargs)
        if getattr(function, "__module__", None) in ("builtins", "math"):
            result = function(*map(plain, args), **kwargs)
            return constexpr(result) if isinstance(result, int | float) else result
        return function(*args, **kwargs)

    # Statements

    def variable(self, value: Any) -> Any:
        """A number becomes a tensor when it is assigned or returned."""
        if type(value) is tensor:
            return value
        value = plain(value)
        if type(value) is tuple:
            return tuple(map(self.variable, value))
        if not isinstance(value, int | float):
            return value
        made = self._operation(_to_tensor, (value,))
        return made if self._recorder else self.indices.steady(made)

    def assigned(self, value: Any, names: int | None) -> Any:
        """The compiler pairs names with values and drops the rest, even for a single name."""
        if type(value) is tensor:
            return value
        if isinstance(value, tuple | list):
            value = tuple(value[:names]) if names else value[0]
        return self.variable(value)

    def truth(self, condition: Any) -> bool:
        if type(condition) is not tensor:
            return bool(condition)
        if condition.handle.data.size != 1:
            raise BranchOnTile(_("a condition must be a scalar; use tl.where for a tile"))
        self._builder.memory.writers.branched()
        return bool(self._number(condition))

    def loop(self, kind: Any, /, *args: Any, **kwargs: Any) -> Iterator[Any]:
        if kind is range:
            kind = tl.range
        loop = kind(*map(_argument, args), **{k: _argument(v) for k, v in kwargs.items()})
        limits = (loop.start, loop.end, loop.step)
        if kind is tl.static_range:
            return map(constexpr, self._clock.paced(range(*limits)))
        tensors = [self.variable(limit) for limit in limits]
        if not all(limit.dtype.is_int() for limit in tensors):
            raise RuleBroken(_("a loop's bounds and step must be integers"))
        dtype = functools.reduce(semantic.integer_promote_impl, (t.dtype for t in tensors))
        return self._count(range(*(int(self._number(limit)) for limit in tensors)), dtype)

    def turns(self) -> Iterator[int]:
        return self._clock.while_turns()

    def check(self, *args: Any) -> None:
        self.call(tl.device_assert, *args)

    def refuse(self, text: str) -> None:
        raise RuleBroken(_("Triton does not support `{text}`", text=text))

    # Triton's `reduce` and `associative_scan` ask their code generator for this.
    def call_JitFunction(self, function: Any, args: list[Any], kwargs: dict[str, Any]) -> Any:
        self._builder.pending.combine(self._recorder or self._builder, plain(function))
        return args[: len(args) // 2]

    def _count(self, turns: range, dtype: Any) -> Iterator[Any]:
        fields, array_type = vars(tensor(None, dtype)), ARRAY_TYPES[dtype.name]
        for turn in self._clock.paced(turns):
            if not self._recorder and (known := self.indices.scalar(dtype, turn)) is not None:
                yield known
                continue
            counter = Value(np.array([turn], array_type), dtype)
            counter.bound = abs(turn)
            made = plans.like(fields, counter)
            yield made if self._recorder else self.indices.steady(made)

    def _number(self, scalar: Any) -> Any:
        """A value that steers control flow, which no plan can follow."""
        if self._recorder:
            self._recorder.replayable = False
        if scalar.handle.marks:
            self._builder.hazards.used(scalar.handle)
        return (addresses(scalar.handle) if scalar.dtype.is_ptr() else scalar.handle.data).item()

    def _static(self, function: Any, args: list[Any], kwargs: dict[str, Any]) -> None:
        if function is tl.static_assert:
            if type(args[0]) is tensor:
                raise RuleBroken(_("tl.static_assert needs a condition known at compile time"))
            if not args[0]:
                raise RuleBroken(" ".join(["tl.static_assert:", *map(str, args[1:])]))
        elif self._builder.grid_idx == (0, 0, 0):
            print(*args, **{name: plain(value) for name, value in kwargs.items()})

    def _enter(self, jit_function: Any, args: Any, kwargs: dict[str, Any]) -> Any:
        named = {name: _argument(value) for name, value in kwargs.items()}
        return self.function(jit_function)(*map(_argument, args), **named)

    def _call_combiner(self, jit_function: Any, args: list[Any]) -> Any:
        """Runs inside one builder call, so it is no part of a plan being recorded."""
        recorder, self._recorder = self._recorder, None
        try:
            return self._enter(jit_function, args, {})
        finally:
            self._recorder = recorder

    def _operation(self, function: Any, args: tuple, kwargs: dict[str, Any] | None = None) -> Any:
        """One operation of `triton.language`, replayed from its plan where there is one."""
        if self._recorder:
            return self._perform(function, args, kwargs or {})
        handles: list[Any] = []
        key = [function, *[plans.describe(arg, handles) for arg in args]]
        if kwargs:
            key += [(name, plans.describe(arg, handles)) for name, arg in kwargs.items()]
        # A tensor descriptor, for one, holds handles that a key cannot see.
        if args and hasattr(args[0], "block_shape"):
            return self._perform(function, args, kwargs or {})
        if plan := plans.known.get(tuple(key)):
            return plan(self._builder, handles)
        if tuple(key) in plans.known:
            return self._perform(function, args, kwargs or {})
        recorder = self._recorder = plans.Recorder(self._builder, handles)
        try:
            result = self._perform(function, args, kwargs or {})
        finally:
            self._recorder = None
        plans.remember(tuple(key), recorder.plan(result))
        return result

    def _perform(self, function: Any, args: tuple, kwargs: dict[str, Any]) -> Any:
        if isinstance(function, triton.JITFunction):
            return self._enter(function, args, kwargs)
        if _takes_generator(function):
            kwargs = {**kwargs, "_generator": self}
        return function(*args, **kwargs, _builder=self._recorder or self._builder)
