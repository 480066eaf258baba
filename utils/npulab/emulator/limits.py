"""The sizes past which interpreting would take too long to be of use."""

from __future__ import annotations

import itertools
import os
import time
from collections.abc import Iterator

from npulab.errors import InputError, KernelError
from npulab.language import _
from npulab.launch import Launch

MOST_PROGRAMS = 1_000_000
MOST_TENSOR_BYTES = 4 * 2**30
MOST_WHILE_TURNS = 100_000
MOST_ACCESSED_ELEMENTS = 10_000_000
SECONDS_VARIABLE = "NPULAB_EMULATOR_SECONDS"
_DEFAULT_SECONDS = 600.0
# A loop runs this long before its pace is trusted to foretell its end.
_SAMPLE_SECONDS = 2.0
# A `while` loop has no known end. Past this many turns it gets this share of the launch's time.
_MANY_TURNS = 1000
_WHILE_SHARE = 0.01


def too_large(message: str) -> InputError:
    fix = _("Check values on a smaller shape, and pass values=False or --no-values for this one.")
    return InputError(message, fix, fault="too-large")


def too_many_accesses() -> InputError:
    return InputError(
        _("The launch touches over {most:,} elements.", most=MOST_ACCESSED_ELEMENTS),
        _("List the accesses of a smaller shape."),
        fault="too-large",
    )


def check_size(launch: Launch) -> None:
    if launch.blocks > MOST_PROGRAMS:
        raise too_large(
            _(
                "The grid has {count:,} programs, and the emulator runs at most {most:,}.",
                count=launch.blocks,
                most=MOST_PROGRAMS,
            )
        )
    for tensor in launch.tensors():
        if (tensor.size_bytes or 0) > MOST_TENSOR_BYTES:
            raise too_large(
                _(
                    "{name} holds {size:.1f} GiB, and the emulator takes at most {most} GiB.",
                    name=tensor.name,
                    size=(tensor.size_bytes or 0) / 2**30,
                    most=MOST_TENSOR_BYTES // 2**30,
                )
            )


class Clock:
    """The processor time that one launch may take."""

    def __init__(self) -> None:
        text = os.environ.get(SECONDS_VARIABLE)
        try:
            self._allowed = float(text or _DEFAULT_SECONDS)
        except ValueError:
            raise InputError(
                _("{name} must be a number, not {text!r}.", name=SECONDS_VARIABLE, text=text)
            ) from None
        self._start = time.thread_time()

    def paced(self, turns: range) -> Iterator[int]:
        """The turns of a loop, or the programs of a grid, unless they would take too long."""
        start = time.thread_time()
        total = (turns.stop - turns.start) / turns.step
        for done, turn in enumerate(turns):
            if done and (done < 8 or done % 8 == 0):
                now = time.thread_time()
                ahead = (now - start) * (total / done - 1) if now - start > _SAMPLE_SECONDS else 0
                if now - self._start + ahead > self._allowed:
                    raise too_large(
                        _(
                            "At its pace so far the emulator needs {need:,.0f} s or more for this "
                            "launch, and the limit is {most:g} s ({name} sets it).",
                            need=now - self._start + ahead,
                            most=self._allowed,
                            name=SECONDS_VARIABLE,
                        )
                    )
            yield turn

    def while_turns(self) -> Iterator[int]:
        deadline = time.thread_time() + self._allowed * _WHILE_SHARE
        for turn in itertools.count():
            if turn >= MOST_WHILE_TURNS or (turn >= _MANY_TURNS and time.thread_time() > deadline):
                raise KernelError(
                    _("This loop has made {turns:,} turns and seems endless.", turns=turn),
                    _(
                        "Check that its body changes its condition. Programs run one after another "
                        "here, so none can wait for a later one. If the loop is only long, pass "
                        "values=False or --no-values."
                    ),
                    fault="endless-loop",
                )
            yield turn
