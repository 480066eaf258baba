"""Settings that come from environment variables."""

import os

from npulab.errors import InputError
from npulab.language import _


def number(name: str, default: float) -> float:
    text = os.environ.get(name)
    try:
        return float(text or default)
    except ValueError:
        message = _("{name} must be a number, not {text!r}.", name=name, text=text)
        raise InputError(message) from None
