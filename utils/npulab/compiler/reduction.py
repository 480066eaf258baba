"""Cuts a refused kernel down to the fewest statements that still fail in the same way.

Statements are left out in ever smaller groups, and each remainder is compiled.
"""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from npulab.compiler import locations
from npulab.errors import CompileError, OutOfTime
from npulab.language import _
from npulab.launching.launch import Launch
from npulab.results import Location

_MOST_SHOWN = 24


@dataclass(frozen=True, eq=False)
class _Statement:
    function: int
    node: ast.stmt
    # The `if` or the loop that it stands in.
    parent: "_Statement | None"
    # Of an `if` or a loop, by its head alone.
    reads: frozenset[str]
    sets: frozenset[str]
    last_line: int


def add_fewest_lines(
    error: CompileError, launch: Launch, attempt: Callable[[Launch], object]
) -> None:
    """`attempt` compiles, and raises OutOfTime when the search has to end."""
    everything = list(_statements(launch))

    def still_fails(kept: list[_Statement]) -> bool:
        try:
            attempt(_with_only(kept, launch))
        except CompileError as other:
            return _manner(other) == _manner(error)
        return False

    kept, finished = everything, True
    try:
        for smaller in _ever_smaller(everything, still_fails):
            kept = smaller
    except OutOfTime:
        finished = False
    error.message += "\n" + _words(_lines(kept, launch), len(_lines(everything, launch)), finished)


def _manner(error: CompileError) -> tuple[object, ...]:
    """The compiler numbers its values afresh for each program."""
    return error.fault, re.sub(r"%\w+|0x\w+", "", error.compiler_message)


def _ever_smaller(
    everything: list[_Statement], still_fails: Callable[[list[_Statement]], bool]
) -> Iterator[list[_Statement]]:
    kept, size, tried = everything, len(everything), set()
    while size:
        size, before = (size + 1) // 2, kept
        # From the end, since a statement can only go once those that use it have gone.
        for end in range(len(before), 0, -size):
            group = before[max(end - size, 0) : end]
            rest = _sound([each for each in kept if each not in group], everything)
            for trial in (_without_unused(rest), rest):
                if 0 < len(trial) < len(kept) and tuple(trial) not in tried:
                    tried.add(tuple(trial))
                    if still_fails(trial):
                        yield (kept := trial)
                        break
        if size == 1 and kept is before:
            return


def _sound(statements: list[_Statement], everything: list[_Statement]) -> list[_Statement]:
    """Without those that have lost their `if`, their loop or a variable."""
    variables = {(each.function, name) for each in everything for name in each.sets}
    known, sound = set[tuple[int, str]](), []
    for each in statements:
        has_all = {(each.function, name) for name in each.reads} & variables <= known
        if has_all and (each.parent is None or each.parent in sound):
            sound.append(each)
            known |= {(each.function, name) for name in each.sets}
    return sound


def _without_unused(statements: list[_Statement]) -> list[_Statement]:
    read = {(each.function, name) for each in statements for name in each.reads}
    used = [
        each
        for each in statements
        if not isinstance(each.node, ast.Assign | ast.AnnAssign)
        or any((each.function, name) in read for name in each.sets)
    ]
    return used if len(used) == len(statements) else _without_unused(used)


def _statements(launch: Launch) -> Iterator[_Statement]:
    def inside(node: ast.AST, number: int, parent: _Statement | None) -> Iterator[_Statement]:
        for child in ast.iter_child_nodes(node):
            if not isinstance(child, ast.stmt):
                continue
            head = [part for part in ast.iter_child_nodes(child) if not isinstance(part, ast.stmt)]
            names = [n for part in head for n in ast.walk(part) if isinstance(n, ast.Name)]
            sets = {name.id for name in names if isinstance(name.ctx, ast.Store)}
            reads = {name.id for name in names if isinstance(name.ctx, ast.Load)}
            reads |= sets if isinstance(child, ast.AugAssign) else set()
            spanned = head if hasattr(child, "body") else [child]
            last = max([child.lineno, *(getattr(part, "end_lineno", 0) for part in spanned)])
            own = _Statement(number, child, parent, frozenset(reads - given), frozenset(sets), last)
            yield own
            yield from inside(child, number, own)

    for number, function in enumerate(launch.functions):
        (definition,) = ast.parse(function.text).body
        given = {node.arg for node in ast.walk(definition) if isinstance(node, ast.arg)}
        yield from inside(definition, number, None)


def _with_only(kept: list[_Statement], launch: Launch) -> Launch:
    places = {(each.function, each.node.lineno, each.node.col_offset) for each in kept}
    functions = []
    for number, function in enumerate(launch.functions):
        (definition,) = ast.parse(function.text).body
        for node in ast.walk(definition):
            for part in ("body", "orelse") if isinstance(node, ast.stmt) else ():
                if block := getattr(node, part, None):
                    left = [s for s in block if (number, s.lineno, s.col_offset) in places]
                    setattr(node, part, left or [ast.Pass()] * (part == "body"))
        functions.append(replace(function, text=ast.unparse(definition) + "\n"))
    return replace(launch, functions=tuple(functions))


def _lines(statements: list[_Statement], launch: Launch) -> list[Location]:
    numbered = {(s.function, n) for s in statements for n in range(s.node.lineno, s.last_line + 1)}
    return [locations.place(launch, *line) for line in sorted(numbered)]


def _words(lines: list[Location], total: int, finished: bool) -> str:
    counts = {"kept": len(lines), "total": total}
    if finished:
        heading = _(
            "This much fails in the same way ({kept} of {total} lines), and no more could be "
            "left out:",
            **counts,
        )
    elif len(lines) < total:
        heading = _(
            "This much fails in the same way ({kept} of {total} lines). Time ran out, so less "
            "may do:",
            **counts,
        )
    else:
        return _("Time ran out in the search for the fewest lines that fail.")
    width = max(len(str(at)) for at in lines)
    shown = [f"  {at!s:{width}}{at.text.rstrip()}" for at in lines[:_MOST_SHOWN]]
    rest = ", ".join(map(str, lines[_MOST_SHOWN:]))
    return "\n".join([heading, *shown, *[f"  {rest}"] * bool(rest)])
