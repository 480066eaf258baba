"""Turns what the compiler printed into one short error at the learner's own line."""

import re
from typing import Any

from npulab import faults
from npulab.compiler import locations, memory, suspects, toolchain
from npulab.errors import CompileError, MemoryOverflow
from npulab.figures import wording
from npulab.language import _
from npulab.launching.launch import Launch
from npulab.results import Buffer

_ERROR = re.compile(r"(?:error: |LLVM ERROR: |Assertion .)(.*)")
# Printed around every failure, and by good offline runs too.
_NOISE = re.compile(r"Failed to run|External hivmc|Failures have been detected|Pipeline failed")
_MACHINE_TROUBLE = re.compile(
    r"^.{0,300}(No space left|quota exceeded|File too large|Cannot allocate memory|Too many open"
    r"|ImportError|ModuleNotFoundError|loading shared libraries|Unknown command line argument).*",
    re.MULTILINE,
)
_FLOAT64 = r"[ x<]f64\b"
# These name no line of the learner's, or only the kernel's `def`.
_VAGUE = ("branch-return", "root-alloc", "compiler-crash", "compile-error")


def refusal(
    launch: Launch, front: dict[str, Any], log: str, buffers: tuple[Buffer, ...], version: str
) -> CompileError:
    error = _overflow(launch, front, log, buffers) or _other_refusal(launch, front, log)
    error.compiler_version = version
    error.log = locations.restore(log, launch)
    return error


def from_log(launch: Launch, log: str) -> CompileError:
    """For a log from a board, where there is neither IR nor a memory plan."""
    refuse_machine_trouble(log)
    return refusal(launch, {}, log, (), "")


def refuse_machine_trouble(log: str) -> None:
    if trouble := _MACHINE_TROUBLE.search(log):
        raise toolchain.broken(log, trouble[0])
    if known := next((f for f in faults.recognise(log) if f.area == "environment"), None):
        raise faults.machines_error(known, log)


def _overflow(
    launch: Launch, front: dict[str, Any], log: str, buffers: tuple[Buffer, ...]
) -> MemoryOverflow | None:
    matches = list(memory.OVERFLOW.finditer(log))
    if not matches:
        return None
    match = matches[-1]
    space = memory.SPACES.get(match[1], match[1])
    required, available = int(match[2]) // 8, int(match[3]) // 8
    inside = [buffer for buffer in buffers if buffer.space == space]
    largest = sorted(inside, key=lambda buffer: -buffer.size_bytes)[:3]
    message = _(
        '{kernel} needs {required} of {space}, and a core has {available}. The compiler says "'
        '{said}"; it counts bits.',
        kernel=launch.name,
        required=wording.size(required),
        space=space.upper(),
        available=wording.size(available),
        said=match[0],
    )
    largest = [buffer for buffer in largest if buffer.size_bytes >= 1024]
    if largest:
        listed = ", ".join(map(_buffer_words, largest))
        message += "\n" + _("Largest buffers: {buffers}.", buffers=listed)
    padded = next(filter(None, (_padding_words(b, front["ttir"]) for b in largest)), None)
    error = MemoryOverflow(
        f"{message}\n{padded}" if padded else message,
        faults.by_id("align-tail" if padded else "ub-block").fix,
        location=next((b.location for b in largest if b.location), launch.source[0]),
        fault="align-tail" if padded else "ub-block",
    )
    error.compiler_message = match[0]
    error.space, error.buffers = space, tuple(inside)
    error.required_bytes, error.available_bytes = required, available
    return error


def _buffer_words(buffer: Buffer) -> str:
    size = wording.size(buffer.size_bytes * max(len(buffer.offsets), 1))
    where = f", {buffer.location}" if buffer.location else ""
    return f"{size} ({buffer.description}{where})"


def _padding_words(buffer: Buffer, ttir: str) -> str | None:
    """Says so if the buffer is a tile of the kernel's with its short rows padded."""
    padded = re.fullmatch(r"((?:\d+x)+?)(\d+)x(?:1x)?([a-z]+(\d+))", buffer.description)
    if buffer.space != "ub" or not padded:
        return None
    rows, width, dtype, bits = padded.groups()
    widths = {int(w) for w in re.findall(rf"tensor<{rows}(\d+)x{dtype}>", ttir)}
    used = max((w for w in widths if w <= int(width)), default=int(width))
    if used > int(width) * 3 // 4:
        return None
    return _(
        "Rows of {used} bytes occupy {padded} each, because UB is addressed in 32-byte blocks.",
        used=used * int(bits) // 8,
        padded=int(width) * int(bits) // 8,
    )


def _other_refusal(launch: Launch, front: dict[str, Any], log: str) -> CompileError:
    said_on = next((n for n in log.splitlines() if _ERROR.search(n) and not _NOISE.search(n)), "")
    crashed = "PLEASE submit a bug report" in log or "Assertion `" in log
    said = _shorten(match[1] if (match := _ERROR.search(said_on)) else log.strip())
    if crashed and not match:
        said = _("the compiler crashed")
    fault = next(iter(faults.recognise(said) or faults.recognise(log)), None)
    location = next(iter(locations.places_in(said_on, launch)), None)
    if "place" in front.get("failure", {}):
        location = locations.place(launch, *front["failure"]["place"])

    ttir = locations.locate_lines(front.get("ttir", ""), launch)
    if at := suspects.first_use(_FLOAT64, ttir):
        fault, location = faults.by_id("dtype-fp64"), at
    elif fault and fault.id == "operand-dtype" and location and "float64" in location.text:
        fault = faults.by_id("dtype-fp64")
    elif fault and fault.id == "launch-arguments" and "place" in front.get("failure", {}):
        fault = faults.by_id("tile-method")
    elif "place" not in front.get("failure", {}) and (not fault or fault.id in _VAGUE):
        fault, location = suspects.suspect(launch, ttir) or (fault, location)
    if location in (None, launch.source[0]):
        later = (at for at in locations.places_in(log, launch) if at != launch.source[0])
        location = next(later, None) or suspects.named_operation(said, ttir) or location

    heading = _("{kernel} does not compile: {said}", kernel=launch.name, said=said)
    fault = fault or faults.by_id("compiler-crash" if crashed else "compile-error")
    if fault.id == "launch-option":
        location = launch.call_site
    error = CompileError(
        # This fault's cause tells how to read a log, which the heading has done.
        heading if fault.id == "compile-error" else f"{heading}\n{fault.cause}",
        fault.fix,
        location=location or launch.source[0],
        fault=fault.id,
    )
    error.compiler_message = said
    return error


def _shorten(text: str, most: int = 320) -> str:
    """One line, without the `SomeError('...')` that Triton wraps around a message."""
    wrapped = re.fullmatch(r"""(\w+)\((['"])(.*)\2\)""", text, re.DOTALL)
    text = " ".join((f"{wrapped[1]}: {wrapped[3]}" if wrapped else text).split())
    return text if len(text) <= most else text[:most] + "…"
