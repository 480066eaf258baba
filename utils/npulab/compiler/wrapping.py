"""Is it a `%` in an address that fills UB? The kernel is compiled once more without it."""

import ast
from collections.abc import Callable
from dataclasses import replace

from npulab.chips import Chip
from npulab.compiler import addresses, locations, stages
from npulab.compiler.overflow import TELLING_SHARE, Cause
from npulab.errors import CompileError, MemoryOverflow
from npulab.figures import wording
from npulab.language import _
from npulab.launching.kernel_source import FunctionSource
from npulab.launching.launch import Launch
from npulab.results import Location


def cause_of(
    error: MemoryOverflow, launch: Launch, chip: Chip, attempt: Callable[[Launch], object]
) -> Cause | None:
    ttir = locations.locate_lines(stages.front_end(launch.program(), chip)["ttir"], launch)
    lines = list({at: None for access in addresses.accesses(ttir) for at in access.wraps})
    if error.space != "ub" or not lines:
        return None
    try:
        attempt(replace(launch, functions=tuple(_without(lines, f) for f in launch.functions)))
        outcome = _("Without it the same tiles compile.")
    except MemoryOverflow as still:
        if still.space != "ub" or still.required_bytes > error.required_bytes * (1 - TELLING_SHARE):
            return None
        size = wording.size(still.required_bytes)
        outcome = _("Without it the same tiles need {size}, so they must shrink too.", size=size)
    except CompileError:
        return None
    words = _(
        "The `%` at {places} is what fills UB: after it the compiler cannot tell that the "
        "addresses are consecutive, and moves the tile an element at a time. {outcome}",
        places=_(" and ").join(map(str, lines)),
        outcome=outcome,
    )
    return Cause("ub-wrap", lines[0], words)


def _without(lines: list[Location], function: FunctionSource) -> FunctionSource:
    numbers = {at.line - function.first_line + 1 for at in lines if at.file == function.file}

    def is_wrap(node: ast.BinOp | ast.AugAssign) -> bool:
        spanned = range(node.lineno, (node.end_lineno or node.lineno) + 1)
        return isinstance(node.op, ast.Mod) and not numbers.isdisjoint(spanned)

    class Unwrapper(ast.NodeTransformer):
        def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
            return self.visit(node.left) if is_wrap(node) else self.generic_visit(node)

        def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
            return ast.Pass() if is_wrap(node) else self.generic_visit(node)

    return replace(function, text=ast.unparse(Unwrapper().visit(ast.parse(function.text))) + "\n")
