"""Turns what the compiler printed into one short error at the learner's own line."""

import re
from collections.abc import Iterator
from typing import Any

from npulab import faults
from npulab.compiler import locations, overflow, suspects, toolchain
from npulab.errors import CompileError
from npulab.language import _, sentences
from npulab.launching.launch import Launch
from npulab.results import Buffer

_ERROR = re.compile(r"(?:error: |LLVM ERROR: |Assertion .)(.*)")
# Printed around every failure, and by good offline runs too.
_NOISE = re.compile(r"Failed to run|External hivmc|Failures have been detected|Pipeline failed")
_MACHINE_TROUBLE = re.compile(
    r"^.{0,300}(No space left|quota exceeded|File too large|Cannot allocate memory|Too many open"
    r"|ImportError|ModuleNotFoundError|loading shared libraries).*",
    re.MULTILINE,
)


def refusal(
    launch: Launch, front: dict[str, Any], log: str, buffers: tuple[Buffer, ...], version: str
) -> CompileError:
    error = overflow.error_in(launch, front, log, buffers) or _other_refusal(launch, front, log)
    error.compiler_version = version
    error.log = locations.restore(log, launch)
    return error


def from_log(launch: Launch, log: str) -> CompileError:
    """For a log from a board, where there is neither IR nor a memory plan."""
    refuse_machine_trouble(log)
    return refusal(launch, {}, log, (), "")


def refuse_machine_trouble(log: str, at_a_line: bool = False) -> None:
    """A slip in a line of the kernel can raise what a fault of the environment also does."""
    if trouble := _MACHINE_TROUBLE.search(log):
        raise toolchain.broken(log, trouble[0])
    known = next((f for f in faults.recognise(log) if f.area == "environment"), None)
    if known and not at_a_line:
        raise faults.machines_error(known, log)


def _other_refusal(launch: Launch, front: dict[str, Any], log: str) -> CompileError:
    failure = front.get("failure", {})
    said_on = next((n for n in log.splitlines() if _ERROR.search(n) and not _NOISE.search(n)), "")
    crashed = "PLEASE submit a bug report" in log or "Assertion `" in log
    said = _shorten(match[1] if (match := _ERROR.search(said_on)) else log.strip())
    if crashed and not match:
        said = _("the compiler crashed")
    ttir = locations.locate_lines(front.get("ttir", ""), launch)
    if "place" in failure:
        blamed = locations.place(launch, *failure["place"])
    else:
        named = locations.places_in(f"{said_on}\n{log}", launch)
        inside = (at for at in named if at != launch.source[0])
        blamed = next(inside, None) or suspects.named_operation(said, ttir) or launch.source[0]

    fault, at = suspects.identify(suspects.Evidence(launch, said, log, blamed, ttir))
    fault = fault or faults.by_id("compiler-crash" if crashed else "compile-error")
    heading = _("{kernel} does not compile: {said}", kernel=launch.name, said=said)
    error = CompileError(
        f"{heading}\n{fault.cause}",
        sentences(*_hints(failure), fault.fix),
        location=launch.call_site or at if fault.is_marked("at_launch") else at,
        fault=fault.id,
    )
    error.compiler_message = said
    return error


def _hints(failure: dict[str, Any]) -> Iterator[str]:
    if "meant" in failure:
        yield _("Did you mean `{name}`?", name=failure["meant"])
    if "takes" in failure:
        yield _("The function is `{signature}`.", signature=failure["takes"])


def _shorten(text: str, most: int = 320) -> str:
    """One line, without the `SomeError('...')` that Triton wraps around a message."""
    wrapped = re.fullmatch(r"""(\w+)\((['"])(.*)\2\)""", text, re.DOTALL)
    text = " ".join((f"{wrapped[1]}: {wrapped[3]}" if wrapped else text).split())
    return text if len(text) <= most else text[:most] + "…"
