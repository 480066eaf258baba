"""What a build says while it runs."""

import sys

from npulab.language import _


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def warn(message: str) -> None:
    say(_("WARNING: {message}", message=message))
