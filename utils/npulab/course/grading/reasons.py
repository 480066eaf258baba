"""A mark's obstacle, such as "speed: scalar-fallback", in words."""

from npulab import faults
from npulab.course.labs.verdicts import verdict_label
from npulab.figures import wording
from npulab.language import _


def in_words(obstacle: str) -> str:
    verdict, _colon, reason = obstacle.rpartition(": ")
    words = known().get(reason, reason)
    return wording.labelled(verdict_label(verdict), words) if verdict else words


def known() -> dict[str, str]:
    return {fault.id: fault.title for fault in faults.all_faults()} | _of_checks() | _of_findings()


def _of_checks() -> dict[str, str]:
    return {
        "time": _("Stopped at the time limit"),
        "memory": _("Stopped at the memory limit"),
        "crash": _("Crashed the Python process"),
        "unreadable": _("The notebook cannot be read"),
        "machine": _("No mark, because this machine failed"),
        "error": _("The code stops with an error"),
        "exception": _("The code raises an exception"),
        "undefined": _("The launcher is not defined"),
        "too-many-configs": _("Too many autotune configs"),
        "wrong-values": _("Wrong values"),
        "unwritten": _("A part is left unwritten"),
        "not-finite": _("NaN or infinity in the result"),
        "wrong-shape": _("The result has the wrong shape or type"),
        "input-overwritten": _("An input is overwritten"),
        "input-view": _("The result is a view of an input"),
        "calls-torch": _("The launcher lets torch do the work"),
        "unread": _("A part of an input is never read"),
        "no-launch": _("No kernel is launched"),
        "idle-kernel": _("A kernel changes nothing"),
        "unanswered": _("A question has no answer"),
        "wrong-form": _("An answer has the wrong form"),
        "wrong-answer": _("A wrong answer to a question"),
        "slow": _("Too slow"),
        "unmodelled": _("An operation that the model has no cost for"),
        "scalar-loops": _("Tensor work on the scalar unit"),
        "double-buffering": _("No double buffering"),
        "elementwise": _("Transfers of single elements"),
        "filled-loads": _("A load waits for its buffer to be filled"),
        "blocks": _("Too many blocks"),
        "bytes": _("More GM traffic than is needed"),
        "launches": _("Too many launches"),
    }


def _of_findings() -> dict[str, str]:
    return {
        "scalar-fallback": _("Tensor work on the scalar unit"),
        "elementwise-access": _("Transfers of single elements"),
        "too-many-blocks": _("Too many blocks"),
        "too-many-handovers": _("Too many hand-overs between cube and vector cores"),
        "too-few-blocks": _("Too few blocks to fill the cores"),
        "uneven-cores": _("The cores have uneven shares"),
        "double-buffering-lost": _("No double buffering"),
        "unaligned-transfers": _("Unaligned transfers"),
        "strided-transfers": _("Transfers made of short runs"),
        "small-transfers": _("Many small transfers"),
        "repeated-stores": _("A tensor is written several times over"),
        "scalar-bound": _("The scalar unit is the busiest pipe"),
        "no-overlap": _("Transfers and arithmetic do not overlap"),
        "cube-idle": _("The cube is mostly idle"),
        "bank-conflicts": _("Bank conflicts in UB"),
        "low-l2-hits": _("Few hits in L2"),
        "ub-nearly-full": _("UB is nearly full"),
        "ub-barely-used": _("Tiles are far smaller than UB allows"),
        "far-from-floor": _("Far from the transfer floor"),
        "padded-tile": _("Much of the tile is padding"),
        "one-row-tile": _("A one-row tile is moved an element at a time"),
        "costly-line": _("One line takes most of the time"),
        "compiled-overrun": _("A compiled transfer reaches outside its tensor"),
        "unknown-operations": _("An operation that the model has no cost for"),
        "unknown-trip-count": _("A loop whose length the model cannot work out"),
        "unknown-values": _("A mask or size that the model cannot work out"),
    }
