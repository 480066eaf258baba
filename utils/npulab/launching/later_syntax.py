"""Tuples as values, which Triton has from 3.3 on. 3.2.0 refuses them in words that a real mistake
gets too, so the kernel's text has to tell the two apart."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from npulab.errors import SetupError
from npulab.launching import later_releases
from npulab.launching.launch import Launch
from npulab.launching.learner import learners_line
from npulab.results import Location

_COMPLAINTS = re.compile(
    r"not subscriptable|unsupported tensor index|has no len|node type: (Starred|ListComp)"
    r"|of type <class 'tuple'>|'(constexpr|tuple|list)' object|is not defined|positional argument"
)
_SEQUENCES = (ast.Tuple, ast.List, ast.ListComp)


def lack_in(complaint: str, launch: Launch, location: Location | None) -> SetupError | None:
    """For a failure of the front end that a later release would not have."""
    if known := later_releases.lack_in(complaint, location):
        return known
    if location is None or not _COMPLAINTS.search(complaint):
        return None
    trees: dict[str, Any] = {
        f.name: ast.increment_lineno(ast.parse(f.text), f.first_line - 1).body[0]
        for f in launch.functions
    }
    for function in (f for f in launch.functions if f.file == location.file):
        tuples = {*_tuples_in(function.name, trees, launch)}
        for node in ast.walk(trees[function.name]):
            if getattr(node, "lineno", None) == location.line and _is_later(node, tuples):
                shown = node.targets[0] if isinstance(node, ast.Assign) else node
                return later_releases.lack(ast.unparse(shown), location)
    return None


def check_tuple_argument(text: str, name: str) -> None:
    """Raises unless the kernel computes with it, when `x.stride()` was meant as `x.stride(0)`."""
    sums = (node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.BinOp | ast.Compare))
    if name not in (getattr(side, "id", None) for n in sums for side in ast.iter_child_nodes(n)):
        raise later_releases.lack(f"{name}: tuple", learners_line())


def _is_later(node: ast.AST, tuples: set[str]) -> bool:
    match node:
        case ast.Starred():
            return True
        case ast.ListComp(generators=[ast.comprehension(iter=source)]):
            # No release takes one over a range.
            return isinstance(source, _SEQUENCES) or getattr(source, "id", None) in tuples
        case ast.Assign(targets=[ast.Tuple(elts=parts)]):
            return any(isinstance(part, ast.Tuple) for part in parts)
        case ast.Subscript(value=ast.Name(id=name)) | ast.Attribute(value=ast.Name(id=name)):
            return name in tuples
        case ast.Call(func=ast.Name(id="len"), args=[ast.Name(id=name)]):
            return name in tuples
    return False


def _tuples_in(name: str, trees: dict[str, Any], launch: Launch) -> Iterator[str]:
    """The names in this function that hold one."""
    tree = trees[name]
    given = next(f.names for f in launch.functions if f.name == name)
    given = given | (launch.constexprs if name == launch.name else {})
    yield from (key for key, encoded in given.items() if _is_encoded_tuple(encoded))
    if tree.args.vararg:
        yield tree.args.vararg.arg
    for node in ast.walk(tree):
        match node:
            case ast.Assign(targets=[ast.Name(id=key)]) | ast.AnnAssign(target=ast.Name(id=key)):
                if _gives_tuple(node.value, trees):
                    yield key
    others = {key: other for key, other in trees.items() if key != name}
    for caller, body in others.items():
        for call in (node for node in ast.walk(body) if _callee(node) == name):
            theirs = {*_tuples_in(caller, others, launch)}
            names = [parameter.arg for parameter in tree.args.args]
            passed = [*zip(names, call.args, strict=False)]  # type: ignore[attr-defined]
            passed += [(word.arg, word.value) for word in call.keywords]  # type: ignore[attr-defined]
            for key, value in passed:
                if _gives_tuple(value, trees) or getattr(value, "id", None) in theirs:
                    yield key


def _is_encoded_tuple(encoded: Any) -> bool:
    if not isinstance(encoded, dict):
        return False
    ((tag, content),) = encoded.items()
    # A named tuple has its type's name for a tag.
    return (isinstance(content, list) and tag != "import") or _is_encoded_tuple(
        content if tag != "module" else None
    )


def _callee(node: Any) -> str | None:
    return getattr(node.func, "id", None) if isinstance(node, ast.Call) else None


def _gives_tuple(value: Any, trees: dict[str, Any]) -> bool:
    if helper := trees.get(_callee(value) or ""):
        returns = (node.value for node in ast.walk(helper) if isinstance(node, ast.Return))
        return any(isinstance(returned, ast.Tuple) for returned in returns)
    return isinstance(value, _SEQUENCES)
