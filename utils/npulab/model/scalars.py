"""What the scalar unit's arithmetic computes. Integers are held signed, and i1 as 0 or 1."""

import functools
import math
import operator
import re
import struct
from collections.abc import Callable
from typing import Any

from npulab.model import affine
from npulab.model.ir import Module, Operation

Function = Callable[..., Any]

_PACKING = {"f16": "<e", "f32": "<f", "f64": "<d"}
# In the order of arith.cmpi's and arith.cmpf's predicate numbers.
_INTEGER_TESTS = ["eq", "ne", *["lt", "le", "gt", "ge"] * 2]
_FLOAT_TESTS = [None, *["eq", "gt", "ge", "lt", "le", "ne", None] * 2, None]
_FIRST_UNSIGNED_TEST = 6
_FIRST_UNORDERED_TEST = 8


@functools.cache
def bits_of(dtype: str) -> int:
    width = re.search(r"\d+", dtype)
    return int(width[0]) if width else 64


def dtype_name(dtype: str) -> str:
    """The name that torch and Triton use: int64 for i64."""
    kinds = {"i": "int", "ui": "uint", "f": "float", "bf": "bfloat"}
    match = re.fullmatch(r"(i|ui|f|bf)(\d+)", dtype)
    return "bool" if dtype == "i1" else kinds[match[1]] + match[2] if match else "int64"


def _divide(a: int, b: int) -> int:
    """Rounds toward zero, as the chip does."""
    return a // b if (a < 0) == (b < 0) else -(-a // b)


_SIGNED: dict[str, Function] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "divsi": _divide,
    "remsi": lambda a, b: a - b * _divide(a, b),
    "floordivsi": operator.floordiv,
    "ceildivsi": lambda a, b: -(-a // b),
    "andi": operator.and_,
    "ori": operator.or_,
    "xori": operator.xor,
    "shli": lambda a, b: a << (b & 63),
    "shrsi": lambda a, b: a >> (b & 63),
    "minsi": min,
    "maxsi": max,
    "absi": abs,
    **dict.fromkeys(("index_cast", "trunci", "extsi", "fptosi", "fptoui"), int),
}
_UNSIGNED: dict[str, Function] = {
    "divui": operator.floordiv,
    "remui": operator.mod,
    "ceildivui": lambda a, b: -(-a // b),
    "shrui": lambda a, b: a >> (b & 63),
    "minui": min,
    "maxui": max,
    "extui": int,
    "index_castui": int,
    "uitofp": float,
}
_FLOAT: dict[str, Function] = {
    "addf": operator.add,
    "subf": operator.sub,
    "mulf": operator.mul,
    "divf": operator.truediv,
    "remf": math.fmod,
    "negf": operator.neg,
    "absf": abs,
    "sqrt": math.sqrt,
    "floor": math.floor,
    "ceil": math.ceil,
    **dict.fromkeys(("minnumf", "minimumf"), min),
    **dict.fromkeys(("maxnumf", "maximumf"), max),
    **dict.fromkeys(("sitofp", "extf", "truncf"), float),
}


def is_arithmetic(operation: Operation) -> bool:
    return operation.name.startswith(("arith.", "math.", "affine.apply", "affine.m"))


def constant(operation: Operation) -> int | float | None:
    written, dtype = operation.find(r"value = ([-+\w.]+)") or "", operation.results[0].type.dtype
    if written in ("true", "false"):
        return int(written == "true")
    if "f" not in dtype:
        return int(written) if written.lstrip("-").isdigit() else None
    if not written.startswith("0x"):
        return float(written) if written[-1:].isdigit() else None
    raw, dtype = (int(written, 16) << 16, "f32") if dtype == "bf16" else (int(written, 16), dtype)
    return float(struct.unpack(_PACKING[dtype], raw.to_bytes(bits_of(dtype) // 8, "little"))[0])


def meaning(operation: Operation, module: Module) -> Function | None:
    """The function of its operands that an arithmetic operation computes, where that is known."""
    dialect, _, name = operation.name.partition(".")
    if dialect == "affine":
        results = affine.compile_map(module.affine_map(operation))[0]
        pick: Function = {"min": min, "max": max}.get(name, operator.itemgetter(0))
        return lambda *operands: pick(results(*operands))
    if name == "select":
        return lambda condition, a, b: a if condition else b
    if name in ("cmpi", "cmpf"):
        return _comparison(operation)
    source, result = operation.operands[0].type.dtype, operation.results[0].type.dtype
    if name == "extsi" and source == "i1":
        return operator.neg
    if name in _UNSIGNED:
        function = _unsigned(_UNSIGNED[name], source)
    elif name in _SIGNED or name in _FLOAT:
        function = _SIGNED.get(name) or _FLOAT[name]
    else:
        return None
    return _rounded(function, result) if "f" in result else _wrapped(function, result)


def decision(operation: Operation, module: Module) -> Function | None:
    """Which linear piece of itself an operation is in; None if it is linear throughout.

    Where two iterations of a loop decide everything alike, so do all between them.
    """
    dialect, _, name = operation.name.partition(".")
    if dialect == "affine":
        results, quotients = affine.compile_map(module.affine_map(operation))
        if name == "apply":
            return quotients

        def winner(*operands: int) -> tuple[int, Any]:
            candidates = results(*operands)
            best = min(candidates) if name == "min" else max(candidates)
            return candidates.index(best), best if quotients else None

        return winner
    if name == "cmpi" and _predicate(operation) < 2:
        return lambda a, b: (a > b) - (a < b)
    if name.startswith(("min", "max")):
        return operator.le
    if name in ("remsi", "remui"):
        return operator.floordiv
    linear = ("addi", "subi", "muli", "shli", "select", "index_cast", "trunci", "extsi", "extui")
    return None if name in linear else meaning(operation, module)


def _predicate(operation: Operation) -> int:
    return int(operation.find(r"predicate = (\d+)") or 0)


def _comparison(operation: Operation) -> Function:
    number = _predicate(operation)
    if operation.name == "arith.cmpi":
        test = getattr(operator, _INTEGER_TESTS[number])
        signed = number < _FIRST_UNSIGNED_TEST
        return test if signed else _unsigned(test, operation.operands[0].type.dtype)

    def compare(a: float, b: float) -> bool:
        if math.isnan(a) or math.isnan(b):
            return number >= _FIRST_UNORDERED_TEST
        name = _FLOAT_TESTS[number]
        # The predicates with no test are "false", "ordered", "unordered" and "true".
        return getattr(operator, name)(a, b) if name else number in (7, 15)

    return compare


def _unsigned(function: Function, dtype: str) -> Function:
    mask = (1 << bits_of(dtype)) - 1
    return lambda *operands: function(*[operand & mask for operand in operands])


def _wrapped(function: Function, dtype: str) -> Function:
    if dtype == "i1":
        return lambda *operands: function(*operands) & 1
    if bits_of(dtype) == 64:
        return function
    half, mask = 1 << bits_of(dtype) - 1, (1 << bits_of(dtype)) - 1
    return lambda *operands: (function(*operands) + half & mask) - half


def _rounded(function: Function, dtype: str) -> Function:
    packing = struct.Struct(_PACKING.get(dtype, "<f"))
    return lambda *operands: packing.unpack(packing.pack(function(*operands)))[0]
