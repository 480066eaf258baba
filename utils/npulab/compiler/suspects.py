"""Which known fault a refusal is, and at which line: from its message, and from the code itself."""

import ast
import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from npulab import faults
from npulab.compiler import locations
from npulab.compiler.locations import Ir
from npulab.launching.launch import Launch
from npulab.results import Location

Suspect = tuple[faults.Fault, Location]


@dataclass(frozen=True)
class Evidence:
    launch: Launch
    # The compiler's first complaint, and all that it printed.
    said: str
    log: str
    # The line that it names, or else the `def`.
    blamed: Location
    # Empty if the front end did not get so far.
    ttir: Ir


def identify(evidence: Evidence) -> tuple[faults.Fault | None, Location]:
    if sure := next(_by_signs("in_kernel", evidence), None):
        return sure
    shown = faults.recognise(evidence.said) or faults.recognise(evidence.log)
    fault = next((each for each in shown if each.area != "environment"), None)
    if fault and not (fault.is_marked("vague") or fault.is_marked("last_resort")):
        return fault, evidence.blamed
    guesses = itertools.chain(_by_source(evidence), _by_signs("else_in_kernel", evidence))
    return next(guesses, None) or (fault, evidence.blamed)


def _by_signs(kind: faults.SignKind, evidence: Evidence) -> Iterator[Suspect]:
    code = evidence.blamed.text.partition("#")[0]
    said, line = (_spelt_out(text, evidence.launch) for text in (evidence.said, code))
    for name, sign in faults.signs(kind):
        if re.search(sign.get("said", ""), said) and re.search(sign.get("line", ""), line):
            at = first_use(sign["ir"], evidence.ttir) if "ir" in sign else evidence.blamed
            if at:
                yield faults.by_id(name), at


def _spelt_out(text: str, launch: Launch) -> str:
    """With the marks that the table's signs read, which its head describes."""
    spelt = {name: f"*{name}" for name, kind in launch.signature.items() if kind.startswith("*")}
    spelt |= {name: str(v) for name, v in launch.constexprs.items() if isinstance(v, float)}
    spelt |= {function.name: f"@{function.name}" for function in launch.functions}
    code = re.sub(r"[*@]", r"\g<0> ", text)
    return re.sub(r"\w+", lambda word: spelt.get(word[0], word[0]), code)


def _by_source(evidence: Evidence) -> Iterator[Suspect]:
    # The source also holds branches that a constexpr has switched off; the TTIR does not.
    compiled = {at for at, _text in evidence.ttir}
    for at in _loops_that_change_nothing(evidence.launch):
        if at in compiled:
            yield faults.by_id("endless-loop"), at
    run_time_branches = {at for at, text in evidence.ttir if "cf.cond_br" in text}
    for branch, at in _early_returns(evidence.launch):
        if branch in run_time_branches:
            yield faults.by_id("branch-return"), at


def first_use(pattern: str, ttir: Ir) -> Location | None:
    for number, (at, text) in enumerate(ttir):
        if re.search(pattern, text) and not re.search(r"\.func|\.constant", text):
            if not at and text.endswith("{"):
                # A branch or a loop has its location at its closing brace.
                closing = text.removesuffix(text.lstrip()) + "}"
                at = next((end for end, line in ttir[number:] if line == closing), None)
            if at:
                return at
    return None


def named_operation(said: str, ttir: Ir) -> Location | None:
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
