"""Turns a jit function's text into Python that follows the rules of Triton's compiler.

Each operator, call, assignment and loop becomes a call to a `Runtime`, which passes the builder
on as the compiler does. So `triton.language` needs no patching, and the function's own globals
are only read. File names and line numbers stay the learner's.
"""

import ast
import functools
import linecache
import sys
import types
from typing import Any

import triton.language as tl

_RUNTIME = "npulab·runtime"
_CONSTANTS = "npulab·constants"
_AXES = {":": slice(None), "None": tl.constexpr(None)}
_OPERATORS = {
    ast.Add: "add",
    ast.Sub: "sub",
    ast.Mult: "mul",
    ast.Div: "truediv",
    ast.FloorDiv: "floordiv",
    ast.Mod: "mod",
    ast.Pow: "pow",
    ast.LShift: "lshift",
    ast.RShift: "rshift",
    ast.BitAnd: "and",
    ast.BitOr: "or",
    ast.BitXor: "xor",
    ast.Eq: "eq",
    ast.NotEq: "ne",
    ast.Lt: "lt",
    ast.LtE: "le",
    ast.Gt: "gt",
    ast.GtE: "ge",
    ast.USub: "neg",
    ast.UAdd: "pos",
    ast.Not: "not",
    ast.Invert: "invert",
}


def is_tritons(function: Any) -> bool:
    return (function.__module__ or "").startswith("triton.")


def is_kernel_frame(frame: types.FrameType) -> bool:
    """True inside a jit function that is not one of Triton's own."""
    return _RUNTIME in frame.f_code.co_freevars and not frame.f_globals.get(
        "__name__", ""
    ).startswith("triton.")


def kernel_line() -> tuple[str, int]:
    """The file and line of the kernel, or its helper, that is running now."""
    frame: types.FrameType | None = sys._getframe(1)
    while frame is not None and not is_kernel_frame(frame):
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else ("", 0)


def interpretable(jit_function: Any, runtime: Any) -> Any:
    original = jit_function.fn
    code = original.__code__
    maker, constants = _compile(jit_function.src, code.co_filename, _def_line(code))
    function = types.FunctionType(maker, original.__globals__)(runtime, constants)
    function.__defaults__ = tuple(map(tl.constexpr, original.__defaults__ or ()))
    function.__kwdefaults__ = original.__kwdefaults__
    function.__qualname__ = original.__name__
    return function


def _def_line(code: types.CodeType) -> int:
    """A code object's first line is that of its first decorator."""
    lines = linecache.getlines(code.co_filename)[code.co_firstlineno - 1 :]
    skipped = (i for i, line in enumerate(lines) if line.lstrip().startswith("def "))
    return code.co_firstlineno + next(skipped, 0)


@functools.lru_cache(maxsize=512)
def _compile(text: str, file: str, line: int) -> tuple[types.CodeType, tuple[Any, ...]]:
    """Code that takes the runtime and the constants, and returns the rewritten function."""
    definition: Any = ast.increment_lineno(ast.parse(text), line - 1).body[0]
    rewriter = _Rewriter()
    definition.body = [rewriter.visit(statement) for statement in definition.body]
    # Another name, or the function would hide a global that is called the same.
    definition.name, definition.returns = "jit_function", None
    parameters = definition.args
    parameters.defaults, parameters.kw_defaults = [], [None] * len(parameters.kwonlyargs)
    for parameter in (*parameters.args, *parameters.kwonlyargs):
        parameter.annotation = None
    module: Any = ast.parse("def make(runtime, constants): return jit_function")
    maker = module.body[0]
    maker.args.args[0].arg, maker.args.args[1].arg = _RUNTIME, _CONSTANTS
    maker.body.insert(0, definition)
    compiled = compile(ast.fix_missing_locations(module), file, "exec", dont_inherit=True)
    code = next(c for c in compiled.co_consts if isinstance(c, types.CodeType))
    return code, tuple(rewriter.constants)


def _ask(at: Any, method: str, *args: Any, keywords: Any = ()) -> Any:
    """A call of the runtime's `method`, on the first line of `at`. A str stands for itself."""
    function = ast.Attribute(ast.Name(_RUNTIME, ast.Load()), method, ast.Load())
    nodes = [ast.Constant(arg) if isinstance(arg, str) else arg for arg in args]
    call = ast.Call(function, nodes, list(keywords))
    for node in (call, function, function.value):
        node.lineno = node.end_lineno = at.lineno
        node.col_offset = node.end_col_offset = 0
    return call


class _Rewriter(ast.NodeTransformer):
    def __init__(self) -> None:
        self.constants: list[Any] = []

    def visit_Constant(self, node: ast.Constant) -> Any:
        return self._constant(node.value)

    def _constant(self, value: Any) -> Any:
        self.constants.append(tl.constexpr(value))
        index = ast.Constant(len(self.constants) - 1)
        return ast.Subscript(ast.Name(_CONSTANTS, ast.Load()), index, ast.Load())

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Any:
        for part in node.values:
            if isinstance(part, ast.FormattedValue):
                part.value = _ask(node, "plain", self.visit(part.value))
        return node

    def _binary(self, node: Any, operator: Any, left: Any, right: Any) -> Any:
        if type(operator) not in _OPERATORS:
            return _ask(node, "refuse", ast.unparse(node))
        name = _OPERATORS[type(operator)]
        return _ask(node, "binary", name, self.visit(left), self.visit(right))

    def visit_BinOp(self, node: ast.BinOp) -> Any:
        return self._binary(node, node.op, node.left, node.right)

    def visit_Compare(self, node: ast.Compare) -> Any:
        operator, right = node.ops[0], node.comparators[0]
        if len(node.ops) > 1:
            return _ask(node, "refuse", ast.unparse(node))
        if isinstance(operator, ast.Is | ast.IsNot):
            sides = [_ask(node, "plain", self.visit(side)) for side in (node.left, right)]
            return _ask(node, "constant", ast.Compare(sides[0], [operator], sides[1:]))
        return self._binary(node, operator, node.left, right)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        name = "logical_and" if isinstance(node.op, ast.And) else "logical_or"
        operands = map(self.visit, node.values)
        return functools.reduce(lambda a, b: _ask(node, "logical", name, a, b), operands)

    def visit_UnaryOp(self, node: ast.UnaryOp) -> Any:
        return _ask(node, "unary", _OPERATORS[type(node.op)], self.visit(node.operand))

    def visit_Call(self, node: ast.Call, method: str = "call") -> Any:
        self.generic_visit(node)
        return _ask(node, method, node.func, *node.args, keywords=node.keywords)

    def visit_Attribute(self, node: ast.Attribute) -> Any:
        self.generic_visit(node)
        return _ask(node, "transposed", node.value) if node.attr == "T" else node

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        if not isinstance(node.ctx, ast.Load):
            return node
        parts = [ast.unparse(part) for part in getattr(node.slice, "elts", ())]
        if isinstance(node.slice, ast.Tuple) and {*parts} <= _AXES.keys():
            axes = self._constant(tuple(_AXES[part] for part in parts))
            return _ask(node, "spread", self.visit(node.value), axes)
        return _ask(node, "subscript", self.visit(node.value), self.visit(node.slice))

    def visit_Slice(self, node: ast.Slice) -> Any:
        parts = (node.lower, node.upper, node.step)
        return _ask(node, "slice", *(self.visit(p) if p else ast.Constant(None) for p in parts))

    def visit_Assign(self, node: ast.Assign) -> Any:
        names = getattr(node.targets[0], "elts", None)
        node.value = _ask(
            node, "assigned", self.visit(node.value), ast.Constant(names and len(names))
        )
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        if node.value is None:
            return ast.Pass()
        method = "constant" if "constexpr" in ast.unparse(node.annotation) else "variable"
        value = _ask(node, method, self.visit(node.value))
        return ast.copy_location(ast.Assign([node.target], value), node)

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        if not isinstance(node.target, ast.Name):
            return ast.Expr(_ask(node, "refuse", ast.unparse(node)))
        result = self._binary(node, node.op, ast.Name(node.target.id, ast.Load()), node.value)
        return ast.copy_location(ast.Assign([node.target], _ask(node, "variable", result)), node)

    def visit_Return(self, node: ast.Return) -> Any:
        node.value = node.value and _ask(node, "variable", self.visit(node.value))
        return node

    def visit_Assert(self, node: ast.Assert) -> Any:
        args = [self.visit(part) for part in (node.test, node.msg) if part]
        return ast.copy_location(ast.Expr(_ask(node, "check", *args)), node)

    def visit_If(self, node: ast.If | ast.IfExp) -> Any:
        self.generic_visit(node)
        node.test = _ask(node, "truth", node.test)
        return node

    visit_IfExp = visit_If

    def visit_For(self, node: ast.For) -> Any:
        if isinstance(node.iter, ast.Call):
            node.iter = self.visit_Call(node.iter, "loop")
        else:
            node.iter = _ask(node, "refuse", f"for … in {ast.unparse(node.iter)}")
        node.body = [self.visit(statement) for statement in node.body]
        return node

    def visit_With(self, node: ast.With) -> Any:
        refusal = _ask(node, "refuse", "unsupported AST node type: With")
        return ast.copy_location(ast.Expr(refusal), node)

    def visit_While(self, node: ast.While) -> Any:
        """Becomes a `for` over turns, which the runtime stops handing out if there is no end."""
        self.generic_visit(node)
        finished = ast.UnaryOp(ast.Not(), _ask(node, "truth", node.test))
        body = [ast.If(finished, [ast.Break()], []), *node.body]
        turn = ast.Name("npulab·turn", ast.Store())
        return ast.copy_location(ast.For(turn, _ask(node, "turns"), body, []), node)
