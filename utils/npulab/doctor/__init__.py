"""`npulab doctor`. This process never imports torch or Triton: they may be what is broken."""

from collections.abc import Iterator

from npulab.doctor import ascend, machine, trial
from npulab.doctor.check import Check, Status
from npulab.language import _

__all__ = ["Check", "Status", "examine"]


def examine() -> Iterator[Check]:
    """Each check as it finishes. The kernel is tried last, once nothing else is wrong."""
    has_board = ascend.has_board()
    failed = False
    for group in (machine.checks(has_board), ascend.checks(has_board)):
        for check in group:
            failed = failed or check.status == "failure"
            yield check
    if failed:
        yield Check("kernel", "note", _("No kernel was tried: fix the failures above first."))
    else:
        yield from trial.checks("npu" if has_board else "cuda" if machine.gpu_only() else "cpu")
