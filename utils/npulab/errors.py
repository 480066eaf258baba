"""Errors that are meant for a person: a cause, the line where there is one, and a fix."""

from __future__ import annotations

from npulab.language import _
from npulab.results import Buffer, Location


class NpulabError(Exception):
    """`fault` is the error's entry in the book's error index; `log` is a tool's own output."""

    exit_status = 2

    def __init__(
        self,
        message: str,
        fix: str = "",
        *,
        location: Location | None = None,
        fault: str | None = None,
        log: str = "",
    ) -> None:
        super().__init__(message)
        self.message = message
        self.fix = fix
        self.location = location
        self.fault = fault
        self.log = log

    def __str__(self) -> str:
        lines = self.message.split("\n")
        if self.location:
            lines[0] = _("{name}: {value}", name=self.location, value=lines[0])
            if self.location.text:
                lines.insert(1, f"    {self.location.text.strip()}")
        if self.fix:
            lines.append(_("Fix: {fix}", fix=self.fix))
        return "\n".join(lines)

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback through our code."""
        return [f"{type(self).__name__}: {self}"]


class InputError(NpulabError):
    """A bad argument or file."""


class SetupError(NpulabError):
    """The machine lacks something, or a tool on it failed."""


class KernelError(NpulabError):
    """The learner's kernel or script is at fault."""

    exit_status = 1


class CompileError(KernelError):
    """The compiler refused the kernel. `compiler_message` is its own wording."""

    compiler_message: str = ""
    compiler_version: str = ""


class MemoryOverflow(CompileError):
    """The kernel's buffers do not fit in UB, or in another on-chip memory (`space`)."""

    space: str = "ub"
    required_bytes: int = 0
    available_bytes: int = 0
    buffers: tuple[Buffer, ...] = ()
    # For each tile size that can cure it alone, the largest value found to compile.
    largest_fit: dict[str, int] | None = None
