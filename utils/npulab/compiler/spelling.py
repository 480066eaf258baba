"""What a name or a call that Triton refused should perhaps have been. This runs in the engine."""

import ast
import difflib
import inspect
import re
import sys
from collections.abc import Iterable

from npulab.launching.kernel_source import FunctionSource

_CALL = re.compile(r"(\w+)\(\) (?:got an unexpected keyword argument '(\w+)'|got|missing|takes)")
_ATTRIBUTE = re.compile(r"module '([\w.]+)' has no attribute '(\w+)'")
_NAME = re.compile(r"NameError\W+(\w+) is not defined")


def hints(said: str, sources: tuple[FunctionSource, ...]) -> dict[str, str]:
    """`meant` is a name that is nearly the same, and `takes` a function with its parameters."""
    import triton.language as tl

    if (call := _CALL.search(said)) and (parameters := _parameters(call[1], sources)):
        names = [parameter.removesuffix("=…") for parameter in parameters]
        return {"takes": f"{call[1]}({', '.join(parameters)})"} | nearest(call[2] or "", names)
    if (attribute := _ATTRIBUTE.search(said)) and attribute[1] in sys.modules:
        prefix = "tl." * (attribute[1] == "triton.language")
        found = nearest(attribute[2], dir(sys.modules[attribute[1]]))
        return {key: prefix + name for key, name in found.items()}
    if name := _NAME.search(said):
        nodes = [node for source in sources for node in ast.walk(ast.parse(source.text))]
        known = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
        known |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        if name[1] not in known:
            is_tls = callable(getattr(tl, name[1], None))
            return {"meant": f"tl.{name[1]}"} if is_tls else nearest(name[1], known)
    return {}


def nearest(wrong: str, names: Iterable[str]) -> dict[str, str]:
    """Only a slip of one letter, and only if one name is the nearest."""
    likeness: dict[float, list[str]] = {}
    for name in {name for name in names if not name.startswith("_")}:
        matcher = difflib.SequenceMatcher(None, wrong.lower(), name.lower())
        shared = sum(block.size for block in matcher.get_matching_blocks())
        if shared >= len(wrong) - 1 and matcher.ratio() >= 0.75:
            likeness.setdefault(matcher.ratio(), []).append(name)
    best = likeness[max(likeness)] if likeness else []
    return {"meant": best[0]} if len(best) == 1 else {}


def _parameters(function: str, sources: tuple[FunctionSource, ...]) -> list[str]:
    import triton.language as tl

    for source in sources:
        if source.name == function:
            declared = ast.parse(source.text).body[0].args  # type: ignore[attr-defined]
            needed = len(declared.args) - len(declared.defaults)
            return [each.arg + "=…" * (n >= needed) for n, each in enumerate(declared.args)]
    if not callable(found := getattr(tl, function, None)):
        return []
    parameters = inspect.signature(getattr(found, "fn", found)).parameters.values()
    shown = (parameter for parameter in parameters if not parameter.name.startswith("_"))
    return [each.name + "=…" * (each.default is not each.empty) for each in shown]
