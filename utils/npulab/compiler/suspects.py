"""Finds the learner's line behind a compiler failure that names none, from the code itself."""

from __future__ import annotations

import ast
import re

from npulab import faults
from npulab.compiler import locations
from npulab.launch import Launch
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
    if at := _loop_that_changes_nothing(launch):
        return faults.by_id("endless-loop"), at
    branching = any("cf.cond_br" in text for _at, text in ttir)
    if branching and (at := _early_return(launch)):
        return faults.by_id("branch-return"), at
    for pattern, fault_id in _SUSPECTS:
        if at := first_use(pattern, ttir):
            return faults.by_id(fault_id), at
    return None


def first_use(pattern: str, ttir: list[tuple[Location | None, str]]) -> Location | None:
    operations = ((at, text) for at, text in ttir if not re.search(r"\.func|\.constant", text))
    return next((at for at, text in operations if at and re.search(pattern, text)), None)


def named_operation(said: str, ttir: list[tuple[Location | None, str]]) -> Location | None:
    """A crash names no line, but often an operation: arith::ExtFOp is TTIR's arith.extf."""
    named = re.search(r"(\w+)::(\w+)Op|'(\w+)\.(\w+)'", said)
    words = [word.lower() for word in named.groups() if word] if named else []
    return first_use(r"\.".join(words) + r"\b", ttir) if words else None


def _early_return(launch: Launch) -> Location | None:
    """The first `return` inside a helper's branch. The kernel's own early return is harmless."""
    for number, function in enumerate(launch.functions[1:], 1):
        for node in ast.walk(ast.parse(function.text)):
            if isinstance(node, ast.If):
                for inner in ast.walk(node):
                    if isinstance(inner, ast.Return):
                        return locations.place(launch, number, inner.lineno)
    return None


def _loop_that_changes_nothing(launch: Launch) -> Location | None:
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
                return locations.place(launch, number, loop.lineno)
    return None
