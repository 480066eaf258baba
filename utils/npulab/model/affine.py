"""MLIR's affine maps as Python functions."""

import ast
import functools
import re
from collections.abc import Callable

Results = Callable[..., tuple[int, ...]]

# Lets through nothing but integer arithmetic on the map's own variables.
_MAP = re.compile(
    r"affine_map<\(([d\d, ]*)\)(?:\[([s\d, ]*)\])? -> "
    r"\(((?:[ds\d\s,()*+-]|floordiv|ceildiv|mod)*)\)>"
)


class _RoundUp(ast.NodeTransformer):
    """`ceildiv` is parsed as `/`, which has its precedence, and rewritten here."""

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.op, ast.Div):
            return node
        negated = ast.BinOp(ast.UnaryOp(ast.USub(), node.left), ast.FloorDiv(), node.right)
        return ast.UnaryOp(ast.USub(), negated)


@functools.lru_cache(maxsize=1024)
def compile_map(written: str) -> tuple[Results, Results | None]:
    """A map's results, and the quotients of the divisions in it if it has any."""
    match = _MAP.fullmatch(written)
    if not match:
        raise ValueError(f"not an affine map: {written}")
    body = match[3].replace("floordiv", "//").replace("ceildiv", "/").replace("mod", "%")
    results = _RoundUp().visit(ast.parse(f"({body},)", mode="eval"))
    quotients = [
        f"({ast.unparse(node.left)}) // ({ast.unparse(node.right)}),"
        for node in ast.walk(results)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.FloorDiv | ast.Mod)
    ]

    def function(expression: str) -> Results:
        variables = ", ".join(filter(None, match.group(1, 2)))
        return eval(f"lambda {variables}: ({expression})", {"__builtins__": {}})

    return function(ast.unparse(results)), function("".join(quotients)) if quotients else None


def is_parity(written: str) -> bool:
    """True of the maps with which the compiler alternates two buffers."""
    return written.endswith(" mod 2)>")
