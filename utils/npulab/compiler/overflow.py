"""An overflow as an error, with what the compiler's memory plan shows to have caused it."""

import math
import re
from dataclasses import replace
from typing import Any, NamedTuple

from npulab import faults
from npulab.compiler import addresses, locations, memory, suspects
from npulab.compiler.locations import Ir
from npulab.errors import MemoryOverflow
from npulab.figures import wording
from npulab.language import _
from npulab.launching.launch import Launch
from npulab.results import Buffer, Location

# What wastes less of the memory than this is not called the cause.
TELLING_SHARE = 0.25
_RETRY = re.compile(r"(\w+) overflow detected; automatically set enable-auto-multi-buffer to false")
_TO_INT8 = re.compile(r"(%\w+) = arith\.fptosi .* to tensor<\w+xi8>")
_SATURATED = re.compile(r'(%\w+) \{overflow_mode = "saturate"')
_PRODUCT = re.compile(r"tt\.dot .*-> tensor<(\d+)x(\d+)x[a-z]")


class Cause(NamedTuple):
    fault: str
    at: Location | None
    words: str


def error_in(
    launch: Launch, front: dict[str, Any], log: str, buffers: tuple[Buffer, ...]
) -> MemoryOverflow | None:
    matches = list(memory.OVERFLOW.finditer(log))
    if not matches:
        return None
    match = matches[-1]
    space = memory.SPACES.get(match[1], match[1])
    required, available = int(match[2]) // 8, int(match[3]) // 8
    ttir = locations.locate_lines(front.get("ttir", ""), launch)
    inside = [buffer for buffer in buffers if buffer.space == space]
    if space == "l0c":
        inside = [_at_its_product(buffer, ttir) for buffer in inside]
    largest = sorted(inside, key=lambda buffer: -buffer.size_bytes)[:3]
    needed, there = wording.sizes_apart(required, available)
    message = _(
        '{kernel} needs {required} of {space}, and a core has {available}. The compiler says "'
        '{said}"; it counts bits.',
        kernel=launch.name,
        required=needed,
        space=space.upper(),
        available=there,
        said=match[0],
    )
    largest = [buffer for buffer in largest if buffer.size_bytes >= 1024]
    if largest:
        listed = ", ".join(map(_buffer_words, largest))
        message += "\n" + _("Largest buffers: {buffers}.", buffers=listed)
    retry = _RETRY.search(log)
    if retry and (first := memory.SPACES.get(retry[1].lower(), space)) != space:
        message += "\n" + _(
            "What ran out first was {first}. The compiler then tried again without "
            "multi-buffering, where the `tile_mix` options do nothing. These figures are of that "
            "last try.",
            first=first.upper(),
        )
    at = next((buffer.location for buffer in largest if buffer.location), launch.source[0])
    error = MemoryOverflow(message, faults.by_id("ub-block").fix, location=at, fault="ub-block")
    error.compiler_message = match[0]
    error.space, error.buffers = space, tuple(inside)
    error.required_bytes, error.available_bytes = required, available
    if space == "ub":
        short_rows = (_short_rows(buffer, ttir) for buffer in largest)
        known = _stride(error, ttir) or _wrapping_cast(error, ttir)
        if cause := known or next(filter(None, short_rows), None):
            put_down_to(cause, error)
    return error


def put_down_to(cause: Cause, error: MemoryOverflow) -> None:
    error.message += f"\n{cause.words}"
    error.fault, error.fix = cause.fault, faults.by_id(cause.fault).fix
    error.location = cause.at or error.location


def _at_its_product(buffer: Buffer, ttir: Ir) -> Buffer:
    """L0C holds only products, but the plan may give the line that uses one."""
    patches = _shape(buffer.description)[:2]
    lines = [
        at
        for at, text in ttir
        if (product := _PRODUCT.search(text))
        and patches == (math.ceil(int(product[2]) / 16), math.ceil(int(product[1]) / 16))
    ]
    return replace(buffer, location=lines[0]) if lines and buffer.location not in lines else buffer


def _buffer_words(buffer: Buffer) -> str:
    where = f", {buffer.location}" if buffer.location else ""
    return f"{wording.size(_taken(buffer))} ({buffer.description}{where})"


def _taken(buffer: Buffer) -> int:
    return buffer.size_bytes * max(len(buffer.offsets), 1)


def _written_shapes(ttir: Ir) -> set[tuple[int, ...]]:
    return {_shape(each) for _at, text in ttir for each in re.findall(r"tensor<\w+", text)}


def _wrapping_cast(error: MemoryOverflow, ttir: Ir) -> Cause | None:
    """A plain cast to int8, beside int32 buffers in shapes that the kernel never wrote."""
    saturated = {name for _at, text in ttir for name in _SATURATED.findall(text)}
    casts = (at for at, text in ttir if (m := _TO_INT8.search(text)) and m[1] not in saturated)
    written = _written_shapes(ttir)
    extra = sum(
        _taken(buffer)
        for buffer in error.buffers
        if buffer.description.endswith("xi32") and _shape(buffer.description) not in written
    )
    if extra < TELLING_SHARE * error.required_bytes or not (at := next(casts, None)):
        return None
    words = _("This line's cast to int8 takes {extra} of int32 buffers.", extra=wording.size(extra))
    return Cause("ub-cast", at, words)


def _stride(error: MemoryOverflow, ttir: Ir) -> Cause | None:
    """A strided access whose tile the plan holds in a shape that the kernel never wrote."""
    written = _written_shapes(ttir)
    for access in (each for each in addresses.accesses(ttir) if each.strides):
        spread = {
            buffer: times
            for buffer in error.buffers
            if _shape(buffer.description) not in written
            and (times := _times_spread(buffer, access.shape)) >= 2
        }
        gaps = sum(_taken(buffer) * (1 - 1 / times) for buffer, times in spread.items())
        if gaps >= TELLING_SHARE * error.required_bytes:
            buffer = max(spread, key=_taken)
            words = _(
                "This line puts a stride on the last axis of the tile at {access}. UB holds the "
                "gaps too, so its {used} occupy {taken}.",
                access=access.at,
                used=wording.size(buffer.size_bytes / spread[buffer]),
                taken=wording.size(buffer.size_bytes),
            )
            return Cause("ub-stride", access.strides[0], words)
    return None


def _times_spread(buffer: Buffer, tile: tuple[int, ...]) -> float:
    """Gaps show as one more axis, or as a longer last one. Short rows are another matter."""
    held = _shape(buffer.description)
    has_long_rows = buffer.size_bytes * tile[-1] >= memory.BLOCK_BYTES * math.prod(held)
    is_the_tile = held[:-1] == tile or (held[:-1] == tile[:-1] and has_long_rows)
    return math.prod(held) / math.prod(tile) if is_the_tile else 0


def _shape(of_type: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"(\d+)x", of_type)))


def _short_rows(buffer: Buffer, ttir: Ir) -> Cause | None:
    """If the buffer is a tile of the kernel's with its short rows padded."""
    padded = re.fullmatch(r"((?:\d+x)+?)(\d+)x(?:1x)?([a-z]+(\d+))", buffer.description)
    if not padded:
        return None
    rows, width, dtype, bits = padded.groups()
    tiles = (re.findall(rf"tensor<{rows}(\d+)x{dtype}>", text) for _at, text in ttir)
    widths = {int(each) for found in tiles for each in found}
    used = max((each for each in widths if each <= int(width)), default=int(width))
    if used > int(width) * (1 - TELLING_SHARE):
        return None
    words = _(
        "Rows of {used} bytes occupy {padded} each, because UB is addressed in 32-byte blocks.",
        used=used * int(bits) // 8,
        padded=int(width) * int(bits) // 8,
    )
    return Cause("align-tail", suspects.first_use(rf"make_range.*<{used}xi32>", ttir), words)
