"""Reads MLIR's generic form, in which every operation has the same shape and its own line."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

_OPERATION = re.compile(r'(?:(%[\w.$-]+)(?::(\d+))? = )?"([\w.]+)"\(([^)]*)\)(.*)')
_BLOCK_ARGUMENT = re.compile(r"(%[\w.$-]+): (.*?) loc\(")
_FRAME = re.compile(r'"((?:[^"\\]|\\.)*)":(\d+):\d+|(#loc\d*)')
_MEMREF = re.compile(r"memref<((?:[\d?]+x)*)(\w+)(?:, strided<\[(.*?)\])?")

Place = tuple[str, int]


@dataclass(frozen=True, slots=True)
class Type:
    """A scalar type, or a memref's. A size or stride that is only known at run time is None."""

    dtype: str
    shape: tuple[int | None, ...] | None = None
    strides: tuple[int | None, ...] | None = None
    space: str = ""
    offset: int | None = None

    @property
    def is_memref(self) -> bool:
        return self.shape is not None


@dataclass(eq=False, repr=False, slots=True)
class Value:
    type: Type
    # The operation that gives this value, or whose region takes it as an argument.
    owner: Operation


@dataclass(eq=False, repr=False, slots=True)
class Region:
    arguments: list[Value] = field(default_factory=list)
    operations: list[Operation] = field(default_factory=list)

    @property
    def yielded(self) -> list[Value]:
        return self.operations[-1].operands if self.operations else []

    def walk(self) -> Iterator[Operation]:
        for operation in self.operations:
            yield operation
            for region in operation.regions:
                yield from region.walk()


@dataclass(eq=False, repr=False, slots=True)
class Operation:
    name: str
    operands: list[Value]
    # Properties, attributes, types and location, as printed.
    text: str
    results: list[Value] = field(default_factory=list)
    regions: list[Region] = field(default_factory=list)

    def find(self, pattern: str) -> str | None:
        match = re.search(pattern, self.text)
        return match[1] if match else None

    def integers(self, name: str) -> list[int]:
        listed = self.find(rf"{name} = array<i\d+: ([^>]*)>")
        return [int(number) for number in listed.split(",")] if listed else []

    @property
    def callee(self) -> str:
        return self.find(r"callee = @(\w+)") or ""


@dataclass
class Module:
    functions: list[Operation]
    # What each `#map` and `#loc` stands for.
    aliases: dict[str, str]
    # The files whose lines are worth naming: the learner's, not Triton's library.
    files: tuple[str, ...] = ()
    _places: dict[str, Place | None] = field(default_factory=dict)

    @property
    def entries(self) -> list[Operation]:
        """The kernel's functions: one, or the cube's and then the vector's half of a mix kernel."""
        entries = [f for f in self.functions if re.search(r"hacc\.entry\b", f.text)]
        return sorted(entries, key=lambda function: not runs_on_cube(function))

    def affine_map(self, operation: Operation) -> str:
        written = operation.find(r"map = (#\w+|affine_map<.*?\) *>)") or ""
        return self.aliases.get(written, written)

    def place(self, operation: Operation) -> Place | None:
        """The innermost line behind an operation that lies in one of `files`."""
        return self._resolve(operation.text.rpartition(" loc(")[2])

    def _resolve(self, location: str) -> Place | None:
        if location not in self._places:
            frames = (
                self._resolve(self.aliases[alias]) if alias else (_unquote(file), int(line))
                for file, line, alias in _FRAME.findall(location)
            )
            self._places[location] = next((f for f in frames if f and f[0] in self.files), None)
        return self._places[location]


def runs_on_cube(function: Operation) -> bool:
    return "func_core_type<AIC>" in function.text


def _unquote(text: str) -> str:
    """MLIR writes each byte outside ASCII as a backslash and two hex digits."""

    def byte(match: re.Match[bytes]) -> bytes:
        return bytes.fromhex(match[1].decode()) if len(match[1]) == 2 else match[1]

    return re.sub(rb"\\([0-9A-F]{2}|.)", byte, text.encode()).decode(errors="replace")


def _numbers(items: list[str]) -> tuple[int | None, ...]:
    return tuple(None if "?" in item else int(item) for item in items if item)


@functools.lru_cache(maxsize=4096)
def _type(text: str) -> Type:
    memref = _MEMREF.match(text)
    if not memref:
        return Type(text)
    space = re.search(r"address_space<(\w+)>", text)
    strides = None if memref[3] is None else _numbers(memref[3].split(","))
    offset = re.search(r"offset: (\d+)", text)
    shape = _numbers(memref[1].split("x"))
    return Type(memref[2], shape, strides, space[1] if space else "gm", offset and int(offset[1]))


def _result_types(text: str, count: int) -> list[Type]:
    listed = text.rpartition(" loc(")[0].rpartition(") -> ")[2]
    if count == 1:
        return [_type(listed)]
    return [_type(item) for item in re.split(r", (?=memref<|[a-z]+\d*(?:,|$))", listed[1:-1])]


def parse(program: str, files: tuple[str, ...] = ()) -> Module:
    aliases: dict[str, str] = {}
    values: dict[str, Value] = {}
    top = Operation("", [], "", regions=[Region()])
    # The operations whose regions are open, each with the name and the number of its results.
    enclosing: list[tuple[Operation, str | None, int]] = [(top, None, 0)]

    def finish(operation: Operation, name: str | None, count: int) -> None:
        if name:
            operation.results = [Value(t, operation) for t in _result_types(operation.text, count)]
            values[name] = operation.results[0]
            if count > 1:
                values.update({f"{name}#{n}": v for n, v in enumerate(operation.results)})

    for line in map(str.strip, program.splitlines()):
        parent = enclosing[-1][0]
        if match := _OPERATION.match(line):
            name, count, kind, operands, text = match.groups()
            operation = Operation(kind, [values[o] for o in operands.split(", ") if o], text)
            parent.regions[-1].operations.append(operation)
            if text.endswith("({"):
                operation.regions.append(Region())
                enclosing.append((operation, name, int(count or 1)))
            else:
                finish(operation, name, int(count or 1))
        elif line.startswith("#"):
            alias, _, meaning = line.partition(" = ")
            aliases[alias] = meaning
        elif line.startswith("^"):
            for name, written in _BLOCK_ARGUMENT.findall(line):
                values[name] = Value(_type(written), parent)
                parent.regions[-1].arguments.append(values[name])
        elif line == "}, {":
            parent.regions.append(Region())
        elif line.startswith("})"):
            parent.text += line
            finish(*enclosing.pop())
    return Module(top.regions[0].operations[0].regions[0].operations, aliases, files)
