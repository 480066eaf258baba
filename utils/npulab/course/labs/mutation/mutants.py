"""Every program that is one mistake away from a solution."""

import ast
import collections
import difflib
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from npulab.course.labs.mutation.mistakes import MISTAKES, Site, text


@dataclass(frozen=True)
class Mutant:
    kind: str
    # The kind and the changed line, so that an edit elsewhere leaves the name as it is.
    name: str
    was: str
    source: str


def mutants_of(solution: str, launcher: str, shown: dict[str, Any]) -> list[Mutant]:
    """`shown` has the launcher's arguments, by name, in the case that the notebook shows."""
    plain = text(ast.parse(solution))
    found: dict[str, Mutant] = {}
    names = collections.Counter[str]()
    for site in _sites(ast.parse(plain), launcher, shown):
        for kind, mistake in MISTAKES.items():
            for replacement in mistake(site):
                source = _replaced(plain, site.node, replacement)
                if source == plain or source in found:
                    continue
                lines = list(difflib.unified_diff(plain.splitlines(), source.splitlines(), n=0))[2:]
                was, now = (
                    next((line[1:].strip() for line in lines if line[0] == sign), "")
                    for sign in "-+"
                )
                name = f"{kind}: {f'without {was}' if isinstance(site.node, ast.If) else now}"
                names[name] += 1
                name += f" ({names[name]})" * (names[name] > 1)
                found[source] = Mutant(kind, name, was, source)
    return list(found.values())


def is_kernel(node: ast.AST) -> bool:
    decorators = node.decorator_list if isinstance(node, ast.FunctionDef) else []
    return any(text(decorator).startswith("triton.jit") for decorator in decorators)


def _sites(tree: ast.Module, launcher: str, shown: dict[str, Any]) -> Iterator[Site]:
    for top in tree.body:
        in_kernel = is_kernel(top)
        sizes = _sizes(top) if isinstance(top, ast.FunctionDef) and in_kernel else ()
        loops = (node for node in ast.walk(top) if isinstance(node, ast.For | ast.While))
        looped = {node for loop in loops for node in ast.walk(loop)}
        known = shown if getattr(top, "name", None) == launcher else {}
        for node in ast.walk(top):
            if isinstance(node, ast.expr | ast.stmt):
                yield Site(node, in_kernel, node in looped, sizes, known)


def _sizes(kernel: ast.FunctionDef) -> tuple[str, ...]:
    """The run-time parameters that bound an index or step an address."""
    used = set()
    for node in ast.walk(kernel):
        if isinstance(node, ast.Compare):
            used.add(text(node.comparators[0]))
        elif isinstance(node, ast.Call) and text(node.func).endswith("range"):
            used.update(map(text, node.args))
    parameters = [parameter.arg for parameter in kernel.args.args if not parameter.annotation]
    return tuple(name for name in parameters if name in used or "stride" in name)


def _replaced(source: str, node: Any, replacement: str) -> str:
    lines = source.encode().splitlines(keepends=True)
    start = sum(map(len, lines[: node.lineno - 1])) + node.col_offset
    end = sum(map(len, lines[: node.end_lineno - 1])) + node.end_col_offset
    if isinstance(node, ast.expr):
        replacement = f"({replacement})"
    else:
        replacement = textwrap.indent(replacement, " " * node.col_offset).lstrip()
    whole = b"".join(lines)
    return text(ast.parse(whole[:start] + replacement.encode() + whole[end:]))


def rearranged(solution: str) -> str:
    """No mistake: each kernel takes its parameters in reverse, and four that it does not use."""
    tree = ast.parse(solution)
    calls = [node for node in ast.walk(tree) if isinstance(node, ast.Call)]
    spare = [f"spare_{number}" for number in range(4)]
    for kernel in (node for node in tree.body if isinstance(node, ast.FunctionDef)):
        launches = [call for call in calls if text(call.func).startswith(f"{kernel.name}[")]
        if not launches or kernel.args.defaults or len(kernel.decorator_list) > 1:
            continue
        names = [*spare, *(parameter.arg for parameter in kernel.args.args)]
        kernel.args.args = [*kernel.args.args[::-1], *map(ast.arg, spare)]
        for call in launches:
            given = ", ".join(["7"] * len(spare) + [*map(text, call.args)])
            by_name = ast.parse(f"dict(zip({names}, [{given}]))", mode="eval").body
            call.args, call.keywords = [], [*call.keywords, ast.keyword(None, by_name)]
    return text(tree)
