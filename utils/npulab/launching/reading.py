"""What a kernel's text does with its parameters. The pipe model never asks."""

import ast
from collections.abc import Iterable, Iterator

_SHAPE_CALLS = {"arange": slice(0, 2), "zeros": slice(0, 1), "full": slice(0, 1)}
_SHAPE_CALLS |= {"make_block_ptr": slice(4, 5)}
# These end in a length and a step, when given this many arguments.
_STEPPED = {"range": 3, "static_range": 3, "parallel": 3, "cdiv": 2}


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def _callee(call: ast.Call) -> str:
    return ast.unparse(call.func).rpartition(".")[2]


class KernelText:
    """A kernel and its helpers, read as one: what a helper's parameter is given is its source."""

    def __init__(self, *texts: str) -> None:
        self._tree = ast.parse("\n".join(texts))
        self._nodes = list(ast.walk(self._tree))
        self._calls = [node for node in self._nodes if isinstance(node, ast.Call)]
        self._made_from: dict[str, set[str]] = {}
        for name, value in self._bindings():
            self._made_from.setdefault(name, set()).update(_names(value))

    def _bindings(self) -> Iterator[tuple[str, ast.AST]]:
        helpers = {node.name: node for node in self._nodes if isinstance(node, ast.FunctionDef)}
        for node in self._nodes:
            if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
                targets = node.targets if isinstance(node, ast.Assign) else [node.target]
                yield from (pair for target in targets for pair in _assigned(target, node.value))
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
        """Whether it multiplies this axis's program id, or a tile's number worked out from that."""
        ids = [c for c in self._calls if _callee(c) == "program_id" and _axis(c) == axis]
        numbers: set[str] = set()
        shaping = self.in_shapes()
        for name, value in sorted(self._bindings(), key=lambda pair: getattr(pair[1], "lineno", 0)):
            is_scaled = any(_names(f) & shaping for p in _products(value) for f in _factors(p))
            if (_holds(value, ids) or _names(value) & numbers) and not is_scaled:
                numbers.add(name)
        for product in _products(self._tree):
            factors = _factors(product)
            has_id = any(_holds(factor, ids) or _names(factor) & numbers for factor in factors)
            if has_id and any(getattr(factor, "id", None) == parameter for factor in factors):
                return True
        return False

    def is_bounded(self, parameter: str) -> bool:
        """Whether an index made from it is held against something. A problem's size is not."""
        return any(parameter in self._sources(index) for index, _bound in self._bounds())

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
            elif isinstance(node, ast.Call) and _STEPPED.get(_callee(node)) == len(node.args):
                yield node.args[-1], node.args[-2]
            elif isinstance(node, ast.Call) and _callee(node) == "make_block_ptr":
                names = ("base", "shape", "strides", "offsets", "block_shape")
                given = dict(zip(names, node.args, strict=False))
                given |= {word.arg: word.value for word in node.keywords if word.arg}
                tile, whole = (getattr(given.get(n), "elts", ()) for n in ("block_shape", "shape"))
                yield from zip(tile, whole, strict=False)


def _assigned(target: ast.AST, value: ast.AST) -> Iterator[tuple[str, ast.AST]]:
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        for pair in zip(target.elts, value.elts, strict=False):
            yield from _assigned(*pair)
    else:
        yield from ((name, value) for name in _names(target))


def _products(node: ast.AST) -> list[ast.BinOp]:
    return [n for n in ast.walk(node) if isinstance(n, ast.BinOp) and isinstance(n.op, ast.Mult)]


def _factors(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return [*_factors(node.left), *_factors(node.right)]
    return [node]


def _axis(call: ast.Call) -> object:
    given = [*call.args, *(word.value for word in call.keywords)]
    return getattr(given[0], "value", None) if given else None


def _holds(node: ast.AST, parts: list[ast.Call]) -> bool:
    return any(part in parts for part in ast.walk(node))
