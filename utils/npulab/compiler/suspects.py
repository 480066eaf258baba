"""Finds the learner's line behind a compiler failure that names none, from the code itself."""

import ast
import re
from collections.abc import Iterator

from npulab import faults
from npulab.compiler import locations
from npulab.launching.launch import Launch
from npulab.results import Location

# TTIR that is known to crash the compiler, and the fault behind it.
_SUSPECTS = (
    (r"^\s*}\) : \(tensor<\S*xi1>\) ->(?! i1)|scf\.condition.*\(tensor<\S*xi1>", "tile-condition"),
    (r"scf\.if.*->.*!tt\.ptr|arith\.select.*!tt\.ptr", "branch-return"),
    (r"arith\.(?:div|rem|shr)ui.*tensor", "operand-dtype"),
    (r"^\s*}\) : \(tensor<\S*xi1>", "operand-dtype"),
)


def suspect(
    launch: Launch, ttir: list[tuple[Location | None, str]]
) -> tuple[faults.Fault, Location] | None:
    # The source also holds branches that a constexpr has switched off; the TTIR does not.
    compiled = {at for at, _text in ttir}
    for at in _loops_that_change_nothing(launch):
        if at in compiled:
            return faults.by_id("endless-loop"), at
    run_time_branches = {at for at, text in ttir if "cf.cond_br" in text}
    for branch, at in _early_returns(launch):
        if branch in run_time_branches:
            return faults.by_id("branch-return"), at
    for pattern, fault_id in _SUSPECTS:
        if used_at := first_use(pattern, ttir):
            return faults.by_id(fault_id), used_at
    return None


def first_use(pattern: str, ttir: list[tuple[Location | None, str]]) -> Location | None:
    for number, (at, text) in enumerate(ttir):
        if re.search(pattern, text) and not re.search(r"\.func|\.constant", text):
            if not at and text.endswith("{"):
                # A branch or a loop has its location at its closing brace.
                closing = text.removesuffix(text.lstrip()) + "}"
                at = next((end for end, line in ttir[number:] if line == closing), None)
            if at:
                return at
    return None


def named_operation(said: str, ttir: list[tuple[Location | None, str]]) -> Location | None:
    """A crash names no line, but often an operation: arith::ExtFOp is TTIR's arith.extf."""
    named = re.search(r"(\w+)::(\w+)Op|'(\w+)\.(\w+)'", said)
    words = [word.lower() for word in named.groups() if word] if named else []
    return first_use(r"\.".join(words) + r"\b", ttir) if words else None


def _early_returns(launch: Launch) -> Iterator[tuple[Location, Location]]:
    """Each `if` of a helper with the `return` in it. The kernel's own early return is harmless."""
    for number, function in enumerate(launch.functions[1:], 1):
        for node in ast.walk(ast.parse(function.text)):
            if isinstance(node, ast.If):
                for inner in ast.walk(node):
                    if isinstance(inner, ast.Return):
                        branch = locations.place(launch, number, node.lineno)
                        yield branch, locations.place(launch, number, inner.lineno)


def _loops_that_change_nothing(launch: Launch) -> Iterator[Location]:
    """A `while` whose condition calls nothing, and whose body sets none of its variables."""
    for number, function in enumerate(launch.functions):
        for loop in ast.walk(ast.parse(function.text)):
            if not isinstance(loop, ast.While):
                continue
            names = [node for node in ast.walk(loop) if isinstance(node, ast.Name)]
            assigned = {name.id for name in names if isinstance(name.ctx, ast.Store)}
            if not any(
                isinstance(node, ast.Call) or getattr(node, "id", None) in assigned
                for node in ast.walk(loop.test)
            ):
                yield locations.place(launch, number, loop.lineno)
