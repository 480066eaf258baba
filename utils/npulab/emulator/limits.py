"""The sizes past which interpreting would take too long to be of use."""

import itertools
import math
import time
from collections.abc import Iterator

from npulab.errors import InputError, KernelError
from npulab.language import _
from npulab.launching.launch import Launch
from npulab.system import variables

MOST_PROGRAMS = 1_000_000
MOST_TENSOR_BYTES = 4 * 2**30
MOST_WHILE_TURNS = 100_000
MOST_ACCESSED_ELEMENTS = 10_000_000
SECONDS_VARIABLE = "NPULAB_EMULATOR_SECONDS"
_DEFAULT_SECONDS = 600.0
# A loop runs this long before its pace is trusted to foretell its end.
_SAMPLE_SECONDS = 2.0
_READ_EVERY_SECONDS = 0.05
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

    def __init__(self, deadline: float = math.inf) -> None:
        self._deadline, self._allowed = deadline, deadline - time.monotonic()
        if math.isinf(deadline):
            self._allowed = variables.number(SECONDS_VARIABLE, _DEFAULT_SECONDS)
        self._start = time.thread_time()
        self._spent, self._read_at = 0.0, time.monotonic()

    def spent(self) -> float:
        """Processor time is slow to read on some systems, so a recent reading is reused."""
        if time.monotonic() - self._read_at > _READ_EVERY_SECONDS:
            self._spent, self._read_at = time.thread_time() - self._start, time.monotonic()
        return self._spent

    def paced(self, turns: range) -> Iterator[int]:
        """The turns of a loop, or the programs of a grid, unless they would take too long."""
        start, total = self.spent(), (turns.stop - turns.start) / turns.step
        for done, turn in enumerate(turns):
            need = self.spent()
            if done and need - start > _SAMPLE_SECONDS:
                need = start + (need - start) * total / done
            if need > self._allowed or self._read_at > self._deadline:
                raise too_large(
                    _(
                        "At its pace so far the emulator needs {need:,.0f} s or more for this "
                        "launch, and the limit is {most:g} s ({name} sets it).",
                        need=need,
                        most=self._allowed,
                        name=SECONDS_VARIABLE,
                    )
                )
            yield turn

    def while_turns(self) -> Iterator[int]:
        deadline = self.spent() + self._allowed * _WHILE_SHARE
        for turn in itertools.count():
            if turn >= MOST_WHILE_TURNS or (turn >= _MANY_TURNS and self.spent() > deadline):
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
