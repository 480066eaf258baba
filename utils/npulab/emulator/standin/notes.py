"""Tells the user, once, where the stand-in's answer is not a board's."""

import sys

from npulab.language import _

_said: set[str] = set()


def note(text: str) -> None:
    if text not in _said:
        _said.add(text)
        print(_("npulab: note: {text}", text=text), file=sys.stderr)


def take_all() -> list[str]:
    """For a test runner, which hides the output of a test that passes."""
    said = sorted(_said)
    _said.clear()
    return said
