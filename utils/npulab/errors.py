"""Errors that are meant for a person: whose fault it is, the cause, the line and a fix."""

from __future__ import annotations

import contextlib
import errno
import traceback
from collections.abc import Iterator
from typing import TYPE_CHECKING

from npulab.language import _

if TYPE_CHECKING:
    from npulab.results import Buffer, Location

_RAN_OUT = (errno.ENOSPC, errno.EDQUOT, errno.ENOMEM, errno.EMFILE, errno.EIO)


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
    """The machine, a tool on it or npulab itself failed. It says nothing about the kernel."""


class OutOfTime(NpulabError):
    """The caller's deadline passed. It says nothing about the kernel or the machine."""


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
    # For each tile size that can cure it alone, the largest value found to compile, and
    # not found to change the results.
    largest_fit: dict[str, int] | None = None


def ran_out(error: BaseException) -> bool:
    """Of disk or memory, say. That is the machine's fault in anyone's code."""
    return isinstance(error, OSError) and error.errno in _RAN_OUT


def not_the_kernels(error: BaseException) -> SetupError:
    """For an exception that nothing expected, out of npulab's own work."""
    said, log = f"{type(error).__name__}: {error}", "".join(traceback.format_exception(error))
    if isinstance(error, OSError | MemoryError):
        message = _("This machine stopped npulab: {said}", said=said)
        fix = _("Check its memory, and the space and permissions of the folders that are in use.")
    else:
        places = (f"{at.name}:{at.lineno}" for at in traceback.extract_tb(error.__traceback__)[-3:])
        message = _("npulab itself failed, not your kernel: {said}", said=said)
        message += f"\n({' > '.join(places)})"
        fix = _("Run `npulab doctor`. If it finds nothing, please report this to the project.")
    return SetupError(message, fix, log=log)


@contextlib.contextmanager
def our_work() -> Iterator[None]:
    """Around code that runs none of the learner's Python, so that they are not blamed for it."""
    try:
        yield
    except (NpulabError, BrokenPipeError):
        raise
    except Exception as error:
        raise not_the_kernels(error) from error
