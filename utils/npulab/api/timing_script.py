"""A script of its own, made from a notebook's functions, that calls each of them in a loop."""

import ast
import hashlib
import inspect
import symtable
import textwrap
import types
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from npulab.errors import InputError
from npulab.language import _
from npulab.launching.learner import learners_line
from npulab.launching.tensors import is_tensor
from npulab.system.files import write_atomically

_STAMP = "# Written by npulab, which will not replace it once you edit it ({}).\n"


def text(functions: Sequence[Callable[..., Any]], args: tuple, calls: int, device: int) -> str:
    parts = _Parts()
    names = [parts.name_of(function) for function in functions]
    inputs = _input_names(functions[0], len(args), parts.taken)
    body = [f"torch.npu.set_device({device})"]
    body += [f"{name} = {_input(name, arg)}" for name, arg in zip(inputs, args, strict=True)]
    for name in names:
        body += [f"for _ in range({calls}):", f"    {name}({', '.join(inputs)})"]
    body += ["torch.npu.synchronize()"]
    head = "\n".join(sorted(parts.imports))
    return "\n\n\n".join([head, *parts.definitions, "\n".join(body)]) + "\n"


def save(path: Path, script: str) -> None:
    try:
        if path.exists():
            first, _end, rest = path.read_text("utf-8", "replace").partition("\n")
            if f"{first}\n" != _stamp(rest):
                raise InputError(
                    _("{path} holds your own work, so it was not replaced.", path=path),
                    _("Name another script in the command. Run your own in a terminal."),
                )
        write_atomically(path, _stamp(script) + script)
    except OSError as error:
        raise InputError(
            _("{path} cannot be written: {why}.", path=path, why=error.strerror),
            _("Work in a folder that you can write in."),
        ) from None


def _stamp(script: str) -> str:
    return _STAMP.format(hashlib.sha256(script.encode()).hexdigest()[:8])


class _Parts:
    """The imports and definitions that some functions need, each after what it uses."""

    def __init__(self) -> None:
        self.imports = {"import torch", "import torch_npu"}
        self.definitions: list[str] = []
        self.taken: dict[str, Any] = {}

    def name_of(self, function: Any) -> str:
        import torch

        if name := torch.overrides.resolve_name(function):
            return name
        name = str(getattr(function, "__name__", function))
        self._define(name, function)
        return name

    def _define(self, name: str, value: Any) -> None:
        if name in self.taken:
            if self.taken[name] is not value:
                raise _cannot_copy(name)
            return
        self.taken[name] = value
        if isinstance(value, types.ModuleType):
            alias = "" if value.__name__ == name else f" as {name}"
            self.imports.add(f"import {value.__name__}{alias}")
        elif type(value).__name__ == "constexpr":
            self.imports.add("import triton.language as tl")
            self.definitions.append(f"{name} = tl.constexpr({_constant(name, value.value)})")
        elif callable(value):
            self._define_function(name, value)
        else:
            self.definitions.append(f"{name} = {_constant(name, value)}")

    def _define_function(self, name: str, value: Any) -> None:
        while hasattr(value, "fn"):  # triton.jit, and the decorators that go round it
            value = value.fn
        is_named = name.isidentifier() and getattr(value, "__name__", None) == name
        if not (is_named and inspect.isfunction(value)) or value.__closure__:
            raise _cannot_copy(name)
        try:
            source = textwrap.dedent(inspect.getsource(value))
        except OSError:
            raise _cannot_copy(name) from None
        for used in _globals_in(symtable.symtable(source, name, "exec")):
            if used != name and used in value.__globals__:
                self._define(used, value.__globals__[used])
        self.definitions.append(source.rstrip())


def _globals_in(scope: symtable.SymbolTable) -> Iterator[str]:
    yield from (s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced())
    for inner in scope.get_children():
        yield from _globals_in(inner)


def _constant(name: str, value: Any) -> str:
    if type(value).__module__ == "torch" and type(value).__name__ == "dtype":
        return str(value)
    if isinstance(value, float) and value - value != 0:
        return f'float("{value}")'
    try:
        ast.literal_eval(repr(value))
    except (ValueError, SyntaxError):
        raise _cannot_copy(name) from None
    return repr(value)


def _input_names(function: Any, count: int, taken: dict[str, Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    own = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
    return [own[n] if n < len(own) and own[n] not in taken else f"input_{n}" for n in range(count)]


def _input(name: str, value: Any) -> str:
    if not is_tensor(value):
        return _constant(name, value)
    if not (value.is_floating_point() and value.is_contiguous()):
        raise InputError(
            _("The script cannot make {name} from random numbers.", name=name),
            _("Pass contiguous floating-point tensors, or use npulab.trace."),
            location=learners_line(),
        )
    return f'torch.randn({tuple(value.shape)}, dtype={value.dtype}, device="npu")'


def _cannot_copy(name: str) -> InputError:
    return InputError(
        _("{name} cannot be copied into a script.", name=name),
        _(
            "Use plain constants, and functions written with `def` at the top of a cell, each "
            "under its own name. Pass tensors as arguments."
        ),
        location=learners_line(),
    )
