"""What the emulator does not run: all that needs a real board, and what is not Triton."""

from npulab.errors import SetupError
from npulab.language import _
from npulab.launching.learner import learners_line


def not_emulated(name: str, fix: str = "") -> SetupError:
    return SetupError(
        _("{name} needs an Ascend board; the emulator does not have it.", name=name),
        fix or _("Run this on a board, or write it with plain torch or Triton operations."),
        location=learners_line(),
        fault="not-emulated",
    )


def require(operator: str, **written: bool) -> None:
    """Refuses the first of an operator's arguments whose value its stand-in does not cover."""
    for name, is_written in written.items():
        if not is_written:
            raise not_emulated(f"torch_npu.{operator}({name}=…)")


class RuleBroken(TypeError):
    """The kernel breaks a rule of Triton that the emulator itself checks."""
