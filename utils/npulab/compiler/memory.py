"""Reads the compiler's memory plan: which buffer lies where, and which line asked for it."""

import itertools
import json
import math
import re

from npulab.compiler.locations import locate_lines, places_in
from npulab.launching.launch import Launch
from npulab.results import Buffer

# The compiler's names for the on-chip memories -> the documentation's.
SPACES = {"ub": "ub", "cbuf": "l1", "ca": "l0a", "cb": "l0b", "cc": "l0c"}
# The memory, the bits required and the bits available. Older releases misspell the last word.
OVERFLOW = re.compile(r"(\w+) overflow, requires (\d+) bits while (\d+) bits(?: \w+)?")
BLOCK_BYTES = 32
_ADDRESS = re.compile(r"(%\w+) = arith.constant (\d+) : i64")
_CAST = re.compile(r"pointer_cast\((%\w+)\) : memref<(((?:\d+x)*)[a-z]+(\d+)),.*space<(\w+)>")
_DOUBLED = re.compile(r"hivm.multi_buffer = (\d+)")
_SHAPE = re.compile(r"memref<((?:[\d?]+x)*[a-z]+\d+)")


def buffers_of(plans: list[str], launch: Launch) -> tuple[Buffer, ...]:
    """One Buffer a place: the plan lists a buffer again for each result computed in place."""
    buffers: dict[tuple[str, int, tuple[int, ...]], Buffer] = {}
    for plan in plans:
        for record in json.loads(plan, strict=False).get("Record", []):
            space = SPACES.get(record["scope"], record["scope"])
            entries = record.get("memory_info_array", [])
            for entry in sorted(entries, key=lambda entry: _allocation_order(entry["buffer"])):
                shape = _SHAPE.search(entry["buffer"])
                lines = places_in(entry.get("source_location", ""), launch)
                first, last = entry["life_time_in_ir"]
                buffer = Buffer(
                    size_bytes=math.ceil(entry["extent"] / 8),
                    offsets=tuple(entry["offset"]),
                    description=shape[1] if shape else "",
                    space=space,
                    lifetime=(first, last),
                    location=lines[0] if lines else None,
                )
                if buffer.size_bytes:
                    buffers.setdefault((space, buffer.size_bytes, buffer.offsets), buffer)
    return tuple(sorted(buffers.values(), key=lambda buffer: (buffer.space, buffer.offsets)))


def buffers_in(program: str, launch: Launch) -> tuple[Buffer, ...]:
    """For a compiler that writes no plan: the addresses in its program, with no lifetimes."""
    found: dict[tuple[str, int, tuple[int, ...]], Buffer] = {}
    lines = locate_lines(program, launch)
    constants: dict[str, int] = {}
    copies: list[int] = []
    for (at, text), (_next_at, following) in itertools.pairwise(lines):
        constants |= {name: int(value) for name, value in _ADDRESS.findall(text)}
        if not (cast := _CAST.search(text)) or cast[1] not in constants or cast[5] not in SPACES:
            continue
        # The copies of a doubled buffer follow each other, and each is marked.
        copies.append(constants[cast[1]])
        if (doubled := _DOUBLED.search(following)) and len(copies) < int(doubled[1]):
            continue
        size = math.ceil(math.prod(map(int, cast[3].split("x")[:-1])) * int(cast[4]) / 8)
        buffer = Buffer(size, tuple(copies), cast[2], SPACES[cast[5]], location=at)
        found.setdefault((buffer.space, size, buffer.offsets), buffer)
        copies = []
    return tuple(sorted(found.values(), key=lambda buffer: (buffer.space, buffer.offsets)))


def _allocation_order(text: str) -> int:
    number = re.match(r"%(\d+)", text)
    return int(number[1]) if number else -1


def high_water_mark(buffers: tuple[Buffer, ...], space: str = "ub") -> int:
    """Buffers share space, so the end of the last one counts, not the sum."""
    ends = (offset + b.size_bytes for b in buffers if b.space == space for offset in b.offsets)
    return math.ceil(max(ends, default=0) / BLOCK_BYTES) * BLOCK_BYTES
