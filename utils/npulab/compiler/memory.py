"""Reads the compiler's memory plan: which buffer lies where, and which line asked for it."""

import json
import math
import re

from npulab.compiler.locations import places_in
from npulab.launching.launch import Launch
from npulab.results import Buffer

# The compiler's names for the on-chip memories -> the documentation's.
SPACES = {"ub": "ub", "cbuf": "l1", "ca": "l0a", "cb": "l0b", "cc": "l0c"}
# The memory, the bits required and the bits available. Older releases misspell the last word.
OVERFLOW = re.compile(r"(\w+) overflow, requires (\d+) bits while (\d+) bits(?: \w+)?")
BLOCK_BYTES = 32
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


def _allocation_order(text: str) -> int:
    number = re.match(r"%(\d+)", text)
    return int(number[1]) if number else -1


def high_water_mark(buffers: tuple[Buffer, ...], space: str = "ub") -> int:
    """Buffers share space, so the end of the last one counts, not the sum."""
    ends = (offset + b.size_bytes for b in buffers if b.space == space for offset in b.offsets)
    return math.ceil(max(ends, default=0) / BLOCK_BYTES) * BLOCK_BYTES
