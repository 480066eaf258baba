"""What a kernel's text does with its parameters. The pipe model never asks."""

import ast
from collections.abc import Iterable, Iterator

_SHAPE_CALLS = {"arange": slice(0, 2), "zeros": slice(0, 1), "full": slice(0, 1)}
_SHAPE_CALLS |= {"make_block_ptr": slice(4, 5)}


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _callee(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


class KernelText:
    """A kernel and its helpers, read as one: what a helper's parameter is given is its source."""

    def __init__(self, *texts: str) -> None:
        self._nodes = [node for text in texts for node in ast.walk(ast.parse(text))]
        self._calls = [node for node in self._nodes if isinstance(node, ast.Call)]
        self._made_from: dict[str, set[str]] = {}
        for name, value in self._bindings():
            self._made_from.setdefault(name, set()).update(_names(value))

    def _bindings(self) -> Iterator[tuple[str, ast.AST]]:
        helpers = {node.name: node for node in self._nodes if isinstance(node, ast.FunctionDef)}
        for node in self._nodes:
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                yield from ((name, node.value) for target in targets for name in _names(target))
        for call in self._calls:
            if helper := helpers.get(_callee(call)):
                yield from zip((a.arg for a in helper.args.args), call.args, strict=False)
                yield from ((word.arg, word.value) for word in call.keywords if word.arg)

    def _sources(self, *nodes: ast.AST) -> set[str]:
        found = {name for node in nodes for name in _names(node)}
        while more := {n for name in found for n in self._made_from.get(name, ())} - found:
            found |= more
        return found

    def in_shapes(self) -> set[str]:
        """The names that decide the shape of some tensor."""
        shapes: list[ast.AST] = []
        for call in self._calls:
            if (places := _SHAPE_CALLS.get(name := _callee(call))) is not None:
                keyword = "block_shape" if name == "make_block_ptr" else "shape"
                shapes += call.args[places]
                shapes += (word.value for word in call.keywords if word.arg in (keyword, "end"))
        return self._sources(*shapes)

    def loops_over(self, parameter: str) -> bool:
        loops = (node.iter for node in self._nodes if isinstance(node, ast.For))
        return parameter in self._sources(*loops)

    def scales_program_id(self, parameter: str, axis: int) -> bool:
        """Whether some product has it on one side, and this axis's program id on the other."""
        ids = [c for c in self._calls if _callee(c) == "program_id" and _axis(c) == axis]
        holders = {name for name, value in self._bindings() if _holds(value, ids)}
        for node in self._nodes:
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
                for one, other in ((node.left, node.right), (node.right, node.left)):
                    is_id = _holds(one, ids) or holders & self._sources(one)
                    if is_id and parameter in self._sources(other):
                        return True
        return False

    def calls(self, function: str) -> bool:
        return any(_callee(call) == function for call in self._calls)

    def lengths_of(self, parameter: str, lengths: Iterable[str]) -> list[str]:
        """Those that an index made from `parameter` is compared with, or steps toward."""
        lengths, found = list(lengths), []
        for index, bound in self._bounds():
            named = [name for name in lengths if name in self._sources(bound)]
            if len(named) == 1 and parameter in self._sources(index):
                found += named
        return list(dict.fromkeys(found))

    def _bounds(self) -> Iterator[tuple[ast.AST, ast.AST]]:
        for node in self._nodes:
            if isinstance(node, ast.Compare):
                yield node.left, node.comparators[0]
            elif isinstance(node, ast.Call) and _callee(node).endswith(("range", "cdiv")):
                if len(node.args) > 1:
                    yield node.args[-1], node.args[-2]
            elif isinstance(node, ast.Call) and _callee(node) == "make_block_ptr":
                names = ("base", "shape", "strides", "offsets", "block_shape")
                given = dict(zip(names, node.args, strict=False))
                given |= {word.arg: word.value for word in node.keywords if word.arg}
                tile, whole = (getattr(given.get(n), "elts", ()) for n in ("block_shape", "shape"))
                yield from zip(tile, whole, strict=False)


def _axis(call: ast.Call) -> object:
    given = [*call.args, *(word.value for word in call.keywords)]
    return getattr(given[0], "value", None) if given else None


def _holds(node: ast.AST, parts: list[ast.Call]) -> bool:
    return any(part in parts for part in ast.walk(node))
