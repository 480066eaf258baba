"""The mistakes. Each looks at one node of a syntax tree, and gives texts to replace it."""

import ast
import copy
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from npulab.launching.tensors import is_tensor

text = ast.unparse
_ACCESSES = re.compile(r"tl\.(load|store|atomic_\w+)")
_ONE_OPERAND = re.compile(r"tl\.(abs|exp2?|log2?|r?sqrt|sigmoid|trans|cumsum)")
_LOWEST = re.compile(r"-float\('inf'\)|float\('-inf'\)|-1e\+\d\d|torch\.finfo\(.*\)\.min")
_STRICTNESS = {ast.Lt: "<=", ast.LtE: "<", ast.Gt: ">=", ast.GtE: ">"}
_SIGNS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


@dataclass(frozen=True)
class Site:
    node: Any
    in_kernel: bool
    in_loop: bool
    # The parameters that the kernel takes for sizes and strides.
    sizes: tuple[str, ...]
    # In the launcher: its arguments in the case that the notebook shows.
    shown: dict[str, Any]

    @property
    def called(self) -> str:
        return text(self.node.func) if isinstance(self.node, ast.Call) else ""

    def operands(self, *operators: type) -> tuple[str, str] | None:
        node = self.node
        if self.in_kernel and isinstance(node, ast.BinOp) and isinstance(node.op, operators):
            return f"({text(node.left)})", f"({text(node.right)})"
        return None

    def comparison(self) -> tuple[str, type[ast.cmpop], str] | None:
        if self.in_kernel and isinstance(self.node, ast.Compare):
            return text(self.node.left), type(self.node.ops[0]), text(self.node.comparators[0])
        return None

    def loop(self) -> tuple[str, str, str] | None:
        if not self.in_kernel or self.called not in ("range", "tl.range", "tl.static_range"):
            return None
        bounds = [f"({text(bound)})" for bound in self.node.args]
        start, stop, step = (["0"] * (len(bounds) == 1) + bounds + ["1"])[:3]
        return start, stop, step


def _without(call: ast.Call, position: int, *keywords: str) -> Iterator[str]:
    shorter = copy.copy(call)
    shorter.args = call.args[:position]
    shorter.keywords = [keyword for keyword in call.keywords if keyword.arg not in keywords]
    yield text(shorter)


def _is_epsilon(operand: str) -> bool:
    return bool(re.fullmatch(r"\((eps\w*|EPS\w*|[\d.]+e-\d+)\)", operand))


def mask(at: Site) -> Iterator[str]:
    if _ACCESSES.fullmatch(at.called):
        position = 1 if at.called == "tl.load" else 2
        yield from _without(at.node, position, "mask", "other", "boundary_check", "padding_option")
    if both := at.operands(ast.BitAnd, ast.BitOr):
        yield from both
    if at.called == "tl.where":
        yield from map(text, at.node.args[1:])
    if at.in_kernel and isinstance(at.node, ast.If):
        yield "\n".join(map(text, at.node.body))


def compare(at: Site) -> Iterator[str]:
    if (parts := at.comparison()) and parts[1] in _STRICTNESS:
        left, operator, right = parts
        yield f"{left} {_STRICTNESS[operator]} {right}"
        sign = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}[operator]
        yield f"{left} {sign} {right} {'-' if operator in (ast.Lt, ast.GtE) else '+'} 1"
    if bounds := at.loop():
        start, stop, step = bounds
        yield f"{at.called}({start} + 1, {stop}, {step})"
        yield f"{at.called}({start}, {stop}, {step} + 1)"


def stride(at: Site) -> Iterator[str]:
    if at.called.endswith(".stride"):
        tensor = at.called.removesuffix(".stride")
        axis = ", ".join(map(text, at.node.args))
        yield f"{tensor}.new_empty({tensor}.shape).stride({axis})"
        yield f"{tensor}.stride()[::-1]" + f"[{axis}]" * bool(axis)
    if isinstance(at.node, ast.Name) and isinstance(at.node.ctx, ast.Load):
        yield from at.sizes if at.node.id in at.sizes else ()


def epsilon(at: Site) -> Iterator[str]:
    if (both := at.operands(ast.Add)) and _is_epsilon(both[1]):
        yield both[0]
        yield f"{both[0]} + 10000 * {both[1]}"
    if at.called in ("tl.sqrt", "tl.rsqrt"):
        inner = Site(at.node.args[0], True, False, (), {}).operands(ast.Add)
        if inner and _is_epsilon(inner[1]):
            yield "1 / " * (at.called == "tl.rsqrt") + f"(tl.sqrt({inner[0]}) + {inner[1]})"


def tail(at: Site) -> Iterator[str]:
    if at.called.endswith(".cdiv"):
        yield "({}) // ({})".format(*map(text, at.node.args))
    if at.called.endswith(".next_power_of_2"):
        yield f"max(1, {text(at.node)} // 2)"
    if bounds := at.loop():
        start, stop, step = bounds
        yield f"{at.called}({start}, {stop} - {step}, {step})"
        yield f"{at.called}({start}, min({stop}, {start} + {step}), {step})"


def fill(at: Site) -> Iterator[str]:
    if isinstance(at.node, ast.expr) and _LOWEST.fullmatch(text(at.node)):
        yield from ("0.0", "-100.0", "-1e9")
        if "float(" not in text(at.node):
            yield "-float('inf')"
    if at.called == "tl.load":
        yield from _without(at.node, 2, "other")
    if at.in_kernel and isinstance(at.node, ast.Constant) and repr(at.node.value) == "0.0":
        yield "1.0"
    if at.called == "tl.zeros":
        yield f"{text(at.node)} + 1"
    if not at.in_kernel and "zeros" in at.called:
        yield text(at.node).replace("zeros", "empty", 1)


def half(at: Site) -> Iterator[str]:
    if at.called.endswith(".numel"):
        yield f"{text(at.node)} // 2"
    if (parts := at.comparison()) and parts[1] is ast.Lt:
        left, _operator, right = parts
        yield f"{left} < ({right}) // 2"
        yield f"({text(at.node)}) & ({left} >= ({right}) // 2)"
        yield f"({text(at.node)}) & ({left} >= 1)"
    if bounds := at.loop():
        start, stop, step = bounds
        yield f"{at.called}({start}, {stop}, 2 * {step})"


def narrow(at: Site) -> Iterator[str]:
    node = at.node
    if isinstance(node, ast.Attribute) and text(node) in ("tl.float32", "torch.float32"):
        yield text(node).replace("32", "16")
    if at.called.endswith(".to") and [*map(text, node.args)] == ["tl.float32"]:
        yield text(node.func.value)
    if at.called == "tl.store":
        narrowed = copy.deepcopy(node)
        narrowed.args[1] = ast.parse(f"tl.cast({text(node.args[1])}, tl.float16)", mode="eval").body
        yield text(narrowed)
    if at.in_kernel and at.in_loop and (carried := _accumulator(node)):
        yield f"{text(node)}\n{carried} = {carried}.to(tl.float16).to({carried}.dtype)"


def _accumulator(node: ast.AST) -> str | None:
    if isinstance(node, ast.AugAssign) and isinstance(node.op, ast.Add):
        return text(node.target)
    if isinstance(node, ast.Assign) and re.search(r"tl\.(dot|sum)\(| \+ ", text(node.value)):
        name = text(node.targets[0])
        if any(isinstance(part, ast.Name) and part.id == name for part in ast.walk(node.value)):
            return name
    return None


def maximum(at: Site) -> Iterator[str]:
    if at.called in ("tl.maximum", "tl.minimum"):
        yield from map(text, at.node.args[:2])
    if at.called in ("tl.max", "tl.min"):
        yield f"tl.zeros_like({text(at.node)})"


def term(at: Site) -> Iterator[str]:
    """A scale, a rescale, a subtracted maximum, an offset: any one operand or step."""
    if both := at.operands(*_SIGNS):
        yield both[0]
        if isinstance(at.node.op, ast.Add | ast.Mult) and "_ptr" not in both[0]:
            yield both[1]
    if _ONE_OPERAND.fullmatch(at.called):
        yield text(at.node.args[0])
    if at.in_kernel and isinstance(at.node, ast.AugAssign):
        yield f"{text(at.node.target)} = {text(at.node.value)}"
        yield f"{text(at.node.target)} = {text(at.node.target)}"


def overflow(at: Site) -> Iterator[str]:
    if at.called == "tl.sigmoid":
        power = f"tl.exp({text(at.node.args[0])})"
        yield f"{power} / (1 + {power})"


def atomic(at: Site) -> Iterator[str]:
    if at.called.startswith("tl.atomic_"):
        yield text(at.node).replace(at.called, "tl.store", 1)


def hard_coded(at: Site) -> Iterator[str]:
    """A size or an argument of the case that the notebook shows."""
    node = at.node
    if isinstance(node, ast.Name) and isinstance(at.shown.get(node.id), int | float):
        # A drawn value would give the mutant another name at each run.
        value = at.shown[node.id]
        yield from [repr(value)] * (isinstance(node.ctx, ast.Load) and len(repr(value)) < 10)
    if at.shown and isinstance(node, ast.Assign) and re.search(r"\.(shape|numel)", text(node)):
        tensors = {name: v.to("meta") for name, v in at.shown.items() if is_tensor(v)}
        reads = {n.id for n in ast.walk(node.value) if isinstance(n, ast.Name)}
        if reads <= tensors.keys():
            bound: dict[str, Any] = {}
            exec(text(node), tensors, bound)
            sizes = {n: v for n, v in bound.items() if isinstance(v, int) and n != "_"}
            yield from (f"{text(node)}\n{name} = {value}" for name, value in sizes.items())


MISTAKES: dict[str, Callable[[Site], Iterator[str]]] = {
    "mask": mask,
    "compare": compare,
    "stride": stride,
    "epsilon": epsilon,
    "tail": tail,
    "fill": fill,
    "half": half,
    "narrow": narrow,
    "maximum": maximum,
    "overflow": overflow,
    "atomic": atomic,
    "hard-coded": hard_coded,
    "term": term,
}
