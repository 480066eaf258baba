"""Follows the TTIR from each `%` and each stride to the loads and stores that it steers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from npulab.compiler.locations import Ir
from npulab.results import Location

_OPERATION = re.compile(r"\s*(?:(%\w+)\S* = )?([\w.]+) (.*)")
_VALUE = re.compile(r"%\w+")
_CARRIED = re.compile(r"(%\w+) = (%\w+)")
_SHAPE = re.compile(r"tensor<((?:\d+x)+)")
_LAST_STRIDE = re.compile(r"\], \[[^\]]*?(%\w+)\], \[")
_Marks = frozenset[tuple[str, Location]]


@dataclass(frozen=True)
class Access:
    at: Location
    shape: tuple[int, ...]
    # The lines that take a remainder on the way to its addresses.
    wraps: list[Location]
    # Those that multiply the index of its last axis.
    strides: list[Location]


def accesses(ttir: Ir) -> Iterator[Access]:
    marks: dict[str, _Marks] = {}
    for at, text in ttir:
        if not (operation := _OPERATION.fullmatch(text)):
            continue
        result, name, rest = operation.groups()
        operands, shapes = _VALUE.findall(rest), _SHAPE.findall(rest)
        shape = tuple(map(int, shapes[-1].split("x")[:-1])) if shapes else ()
        own = frozenset().union(*(marks.get(operand, ()) for operand in operands))
        if name in ("scf.for", "scf.while"):
            marks |= {arg: marks.get(first, frozenset()) for arg, first in _CARRIED.findall(rest)}
        elif not (at and shape):
            own = frozenset()
        elif name in ("tt.load", "tt.store"):
            found, own = marks.get(operands[0], frozenset()), frozenset()
            yield Access(at, shape, _lines(found, "wrap"), _lines(found, "stride"))
        elif name in ("arith.remsi", "arith.remui"):
            own |= {("wrap", at)}
        elif shape[-1] == 1:
            own = frozenset(mark for mark in own if mark[0] != "stride")
        elif name == "arith.muli" or (name == "tt.make_tensor_ptr" and _is_strided(rest)):
            own |= {("stride", at)}
        marks[result] = own


def _is_strided(block_pointer: str) -> bool:
    last = _LAST_STRIDE.search(block_pointer)
    return bool(last and not last[1].startswith("%c1_i"))


def _lines(marks: _Marks, kind: str) -> list[Location]:
    return sorted((at for each, at in marks if each == kind), key=lambda at: (at.file, at.line))
