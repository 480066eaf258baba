"""The one rule for the target, the chip and the compiler: what a command or an enclosing call
named, else the argument, else NPULAB_TARGET, NPULAB_CHIP and NPULAB_CANN,
else the machine's own."""

import contextlib
import dataclasses
import os
from collections.abc import Iterator
from typing import Any

from npulab import session, targets
from npulab.chips import Chip, find_chip
from npulab.compiler.choice import series_of
from npulab.errors import SetupError
from npulab.language import _
from npulab.launching import capture
from npulab.session import Session
from npulab.targets import Target
from npulab.targets.support import board


def choose(
    target: str | None = None, chip: str | Chip | None = None
) -> tuple[type[Target], Chip | None]:
    """Touches no device. With no chip, the target will take its own."""
    wanted = (target, os.environ.get("NPULAB_TARGET"))
    name = next((name for name in wanted if name and name != "auto"), None)
    chip = chip or os.environ.get("NPULAB_CHIP")
    kind = targets.load(name or ("npu" if board.visible_device_files() else "cpu"))
    return kind, find_chip(chip) if chip else None


def choose_cann(release: object = None) -> str | None:
    release = release or os.environ.get("NPULAB_CANN")
    return series_of(release) if release else None


def start(target: str | None = None, chip: str | Chip | None = None, **settings: Any) -> Session:
    """`settings` are a Target's other fields."""
    named = now.named if (now := session.active()) else {}
    settings = _named(target=target, chip=chip, **settings) | named
    kind, chip = choose(settings.pop("target", None), settings.pop("chip", None))
    settings["cann"] = choose_cann(settings.get("cann"))
    # Triton would swap every kernel for its stock interpreter, behind our back.
    os.environ.pop("TRITON_INTERPRET", None)
    try:
        chosen = kind(chip or kind.own_chip(settings.get("device", 0)), **settings)
        started = Session(chosen, chosen.start(), named)
        capture.install()
    except ImportError as error:
        raise SetupError(
            _("The {target} target cannot start: {error}", target=kind.name, error=error),
            _("Run `npulab doctor`: it names the install command for this machine."),
        ) from None
    session.begin(started)
    return started


def current(target: str | None = None) -> Session:
    """Starts one if there is none, on `target` if that is given."""
    return session.active() or start(target)


@contextlib.contextmanager
def started(target: str | None, chip: str | Chip | None, **settings: Any) -> Iterator[Session]:
    """A session for one command."""
    named = _named(target=target, chip=chip, **settings)
    with session.using(None):
        now = dataclasses.replace(start(**named), named=named)
        session.begin(now)
        yield now


@contextlib.contextmanager
def overriding(
    target: str | None = None, chip: str | None = None, cann: object = None
) -> Iterator[Target]:
    """For one call. The tensors stay on their device, and so its values come from there."""
    now, named = current(target), _named(target=target, chip=chip, cann=cann)
    kind = targets.load(named.get("target", now.target.name))
    fields: dict[str, Any] = {
        "chip": find_chip(chip or now.target.chip),
        "cann": series_of(cann) if cann else now.target.cann,
    }
    chosen = kind(**vars(now.target) | fields)
    with session.using(Session(chosen, now.runner, now.named | named)):
        yield chosen


def _named(**choices: Any) -> dict[str, Any]:
    return {name: value for name, value in choices.items() if value not in (None, "auto")}
