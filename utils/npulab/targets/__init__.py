"""Launch in, Profile out. Each module here is a target: its `TARGET` is a subclass of Target."""

import importlib
import pkgutil

from npulab.errors import InputError
from npulab.language import _
from npulab.targets.support.protocol import Outcome, Target

__all__ = ["Outcome", "Target", "load", "names"]


def names() -> list[str]:
    return [m.name.replace("_", "-") for m in pkgutil.iter_modules(__path__) if not m.ispkg]


def load(name: str) -> type[Target]:
    if name not in names():
        raise InputError(
            _("There is no target called {target}.", target=name),
            _("Choose one of: {names}.", names=", ".join(["auto", *names()])),
        )
    return importlib.import_module(f"{__name__}.{name.replace('-', '_')}").TARGET
