"""A jit function as plain data, and back: its text, and the helpers and constants that it names.

This is how a kernel typed in a notebook cell reaches the compiler worker or msprof's script.
"""

import ast
import enum
import functools
import importlib
import inspect
import linecache
import sys
import textwrap
import types
from dataclasses import dataclass, field
from typing import Any

from npulab.errors import KernelError
from npulab.language import _
from npulab.results import Location

# Present in every process that can run the kernel, so they travel by name.
_LIBRARIES = ("triton", "torch", "numpy", *sys.stdlib_module_names)


@dataclass(frozen=True)
class FunctionSource:
    """One jit function. `text` starts at its `def`, which is `first_line` of `file`."""

    name: str
    text: str
    file: str
    first_line: int
    names: dict[str, Any] = field(default_factory=dict)
    noinline: bool = False
    do_not_specialize: tuple[int | str, ...] = ()

    def lines(self) -> list[Location]:
        numbered = enumerate(self.text.splitlines(), self.first_line)
        return [Location(self.file, number, text) for number, text in numbered]


def _is_library(module_name: object) -> bool:
    return isinstance(module_name, str) and module_name.partition(".")[0] in _LIBRARIES


@functools.lru_cache(maxsize=512)
def _names_in(text: str) -> tuple[tuple[str, ...], frozenset[str]]:
    """The variables and the attribute names that a function's text mentions."""
    nodes = list(ast.walk(ast.parse(text)))
    variables = dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name))
    return tuple(variables), frozenset(n.attr for n in nodes if isinstance(n, ast.Attribute))


@functools.lru_cache(maxsize=512)
def _local_names(text: str) -> frozenset[str]:
    """Arguments and assigned names: a notebook's global of the same name is not the kernel's."""
    nodes = list(ast.walk(ast.parse(text)))
    stored = (n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store))
    return frozenset((*stored, *(n.arg for n in nodes if isinstance(n, ast.arg))))


@functools.lru_cache(maxsize=512)
def _undecorated(function: Any) -> str | None:
    try:
        definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    except (OSError, SyntaxError):
        return None
    if not isinstance(definition, ast.FunctionDef) or _is_library(function.__module__):
        return None
    definition.decorator_list = []
    return ast.unparse(definition)


def _place(jit_function: Any) -> tuple[str, int]:
    """The file and line of the `def`, past any decorators."""
    if "_npulab_place" not in vars(jit_function):
        lines, start = inspect.getsourcelines(jit_function.fn)
        skipped = next(i for i, line in enumerate(lines) if line.lstrip().startswith("def "))
        jit_function._npulab_place = (jit_function.fn.__code__.co_filename, start + skipped)
    return tuple(jit_function._npulab_place)


class Encoder:
    """Turns values into JSON data, collecting the jit functions that they lead to."""

    def __init__(self) -> None:
        self._numbers: dict[int, int] = {}
        self._functions: dict[int, FunctionSource] = {}
        self._entered: set[int] = set()

    @property
    def functions(self) -> tuple[FunctionSource, ...]:
        return tuple(self._functions[number] for number in sorted(self._functions))

    def add_function(self, jit_function: Any) -> int:
        if id(jit_function) not in self._numbers:
            number = self._numbers[id(jit_function)] = len(self._numbers)
            text = jit_function.src
            self._functions[number] = FunctionSource(
                jit_function.fn.__name__,
                text,
                *_place(jit_function),
                names=self._globals_of(jit_function.fn, text),
                noinline=bool(jit_function.noinline),
                do_not_specialize=tuple(jit_function.do_not_specialize),
            )
        return self._numbers[id(jit_function)]

    def _globals_of(self, function: Any, text: str) -> dict[str, Any]:
        import triton.language as tl

        scope = function.__globals__
        annotations = scope.get("__annotations__", {})
        variables, attributes = _names_in(text)
        names = {}
        for name in variables:
            if name not in scope:
                continue
            value = scope[name]
            annotated = "constexpr" in str(annotations.get(name, ""))
            if name in _local_names(text) and not (annotated or isinstance(value, tl.constexpr)):
                continue
            encoded = self.encode(value, attributes)
            names[name] = {"annotated": encoded} if annotated else encoded
        return names

    def encode(self, value: Any, attributes: frozenset[str] = frozenset()) -> Any:
        import triton
        import triton.language as tl

        if isinstance(value, tl.constexpr) and inspect.isfunction(value.value):
            return {"constexpr": self._encode_python(value.value)}
        if isinstance(value, tl.constexpr):
            return {"constexpr": self.encode(value.value, attributes)}
        if isinstance(value, tl.dtype):
            return {"dtype": str(value)}
        if isinstance(value, enum.Enum) or type(value).__name__ == "PROPAGATE_NAN":
            if _is_library(type(value).__module__):
                return {"import": [type(value).__module__, f"{type(value).__name__}.{value.name}"]}
            return self.encode(value.value)
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if isinstance(value, tuple | list):
            return {type(value).__name__: [self.encode(item, attributes) for item in value]}
        if isinstance(value, types.ModuleType):
            return self._encode_module(value, attributes)
        inner = value.fn if isinstance(value, triton.JITFunction) else value
        module, name = getattr(inner, "__module__", None), getattr(inner, "__name__", None)
        if _is_library(module) and name and hasattr(sys.modules.get(module or ""), name):
            return {"import": [module, name]}
        if isinstance(value, triton.JITFunction):
            return {"function": self.add_function(value)}
        if isinstance(value, triton.KernelInterface):
            return self.encode(value.fn)
        if type(value).__module__ == "numpy" and getattr(value, "ndim", None) == 0:
            return value.item()
        if type(value).__name__ == "dtype" and type(value).__module__ == "torch":
            return {"import": ["torch", str(value).removeprefix("torch.")]}
        return {"opaque": type(value).__name__}

    def _encode_python(self, function: Any) -> Any:
        """One that is decorated with `tl.constexpr`, and so runs while the kernel is compiled."""
        text = _undecorated(function)
        if text is None or function.__closure__ or id(function) in self._entered:
            return self.encode(function)
        self._entered.add(id(function))
        names = self._globals_of(function, text)
        self._entered.remove(id(function))
        return {"python": {"name": function.__name__, "text": text, "names": names}}

    def _encode_module(self, module: types.ModuleType, attributes: frozenset[str]) -> Any:
        if _is_library(module.__name__):
            return {"import": [module.__name__, ""]}
        members = {name: getattr(module, name) for name in sorted(attributes & set(vars(module)))}
        return {"module": {n: self.encode(v, attributes - {n}) for n, v in members.items()}}


def _make_readable(file: str, first_line: int, text: str) -> None:
    """Triton reads a function's text through `inspect`, now and again when it compiles. Where the
    file is gone or has changed, the text is laid at its lines in `linecache`, beside its kin."""
    linecache.checkcache(file)  # As `inspect` will, which forgets a file that is gone.
    known, lines = linecache.getlines(file), text.splitlines(keepends=True)
    start, end = first_line - 1, first_line - 1 + len(lines)
    if textwrap.dedent("".join(known[start:end])) != text:
        merged = (known + ["\n"] * start)[:start] + lines + known[end:]
        linecache.cache[file] = (0, None, merged, file)


class _Opaque:
    """Stands for an object that could not travel. The compiler says so if the kernel uses it."""


class Rebuilt:
    """The jit functions again. With `files`, function i is given line 1 of `files[i]`."""

    def __init__(self, sources: tuple[FunctionSource, ...], files: list[str] | None = None) -> None:
        self._sources = sources
        self._files = files
        self._functions: dict[int, Any] = {}

    @property
    def kernel(self) -> Any:
        return self._function(0)

    def _function(self, number: int) -> Any:
        if number not in self._functions:
            self._functions[number] = None  # Triton has no recursion; this ends the walk.
            self._functions[number] = self._define(number)
        return self._functions[number]

    def _define(self, number: int) -> Any:
        import triton
        import triton.language as tl

        source = self._sources[number]
        scope: dict[str, Any] = {"__name__": "npulab_kernel", "__annotations__": {}}
        for name, encoded in source.names.items():
            if isinstance(encoded, dict) and "annotated" in encoded:
                scope["__annotations__"][name] = tl.constexpr
                encoded = encoded["annotated"]
            scope[name] = self.decode(encoded)
        file, first_line = (
            (self._files[number], 1) if self._files else (source.file, source.first_line)
        )
        if self._files:
            linecache.cache.pop(file, None)  # Another kernel may have had this stand-in.
        _make_readable(file, first_line, source.text)
        text = "\n" * (first_line - 1) + source.text
        try:
            exec(compile(text, file, "exec", dont_inherit=True), scope)
            function = triton.JITFunction(
                scope[source.name],
                noinline=source.noinline,
                do_not_specialize=list(source.do_not_specialize),
            )
        except NameError as error:
            raise KernelError(
                _("The kernel's signature uses a name that is not global: {error}.", error=error),
                _("Import or define it at the top level of the file."),
                location=source.lines()[0],
            ) from None
        return function

    def decode(self, encoded: Any) -> Any:
        import triton.language as tl

        if not isinstance(encoded, dict):
            return encoded
        ((tag, content),) = encoded.items()
        if tag == "constexpr":
            return tl.constexpr(self.decode(content))
        if tag == "dtype":
            return tl.dtype(content)
        if tag in ("tuple", "list"):
            items = [self.decode(item) for item in content]
            return tuple(items) if tag == "tuple" else items
        if tag == "import":
            module, path = content
            return functools.reduce(
                getattr, filter(None, path.split(".")), importlib.import_module(module)
            )
        if tag == "function":
            return self._function(content)
        if tag == "annotated":
            return self.decode(content)
        if tag == "python":
            scope = {name: self.decode(item) for name, item in content["names"].items()}
            exec(content["text"], scope)
            return scope[content["name"]]
        if tag == "module":
            module = types.ModuleType("npulab_helpers")
            vars(module).update({name: self.decode(item) for name, item in content.items()})
            return module
        return _Opaque()
