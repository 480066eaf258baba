"""What this process launches kernels on. `targets/support/resolver.py` makes the choice."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from npulab.chips import DEFAULT_CHIP, Chip, find_chip

if TYPE_CHECKING:
    from npulab.launching.capture import Runner
    from npulab.targets import Target


@dataclass(frozen=True)
class Session:
    """Times come from the target and values from the runner: on a board, `cpu` changes only one."""

    target: Target
    runner: Runner
    # What a command or a call named. A `setup()` inside it cannot change that.
    named: dict[str, Any] = field(default_factory=dict)


# Not a context variable: autograd's threads and a notebook's callbacks launch kernels too.
_stack: list[Session | None] = [None]


def active() -> Session | None:
    return _stack[-1]


def chip() -> Chip:
    return now.target.chip if (now := active()) else find_chip(DEFAULT_CHIP)


def cann() -> str | None:
    return now.target.cann if (now := active()) else None


def begin(session: Session) -> None:
    """Lasts until the enclosing `using` ends, or else as long as the process."""
    _stack[-1] = session


@contextlib.contextmanager
def using(session: Session | None) -> Iterator[None]:
    _stack.append(session)
    try:
        yield
    finally:
        _stack.pop()
