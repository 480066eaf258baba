"""How long a compilation may take: a fixed limit, or less where the caller has a deadline."""

import contextlib
import math
import time
from collections.abc import Iterator
from contextvars import ContextVar

from npulab.errors import CompileError, NpulabError, OutOfTime
from npulab.language import _

TIME_LIMIT_S = 120
# A value of time.monotonic(). Each thread has its own.
_deadline = ContextVar("deadline", default=math.inf)


@contextlib.contextmanager
def until(deadline: float | None) -> Iterator[None]:
    token = _deadline.set(min(_deadline.get(), math.inf if deadline is None else deadline))
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_for_a_step() -> float:
    """Raises OutOfTime if there are none."""
    if (left := _deadline.get() - time.monotonic()) <= 0:
        raise took_too_long()
    return min(left, TIME_LIMIT_S)


def took_too_long() -> NpulabError:
    if time.monotonic() >= _deadline.get():
        return OutOfTime(_("The compiler was stopped, since the time allowed had run out."))
    return CompileError(
        _("Compiling took more than {seconds} s.", seconds=TIME_LIMIT_S),
        _("A long tl.static_range is unrolled in full: use range, or smaller tiles."),
        fault="compile-time",
    )
