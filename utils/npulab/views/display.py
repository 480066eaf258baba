"""Makes a result that ends a notebook cell show as its picture."""

import sys
from collections.abc import Callable
from typing import Any

from npulab.results import Profile, Trace
from npulab.sweeps import Sweep
from npulab.views.markup import View
from npulab.views.overview import summary
from npulab.views.tables import sweep


def register_display() -> None:
    """Outside IPython this does nothing."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is None:
        return
    formatters = shell.display_formatter.formatters
    pictures: dict[type, Callable[[Any], View]] = {Profile: summary, Trace: summary, Sweep: sweep}
    for kind, draw in pictures.items():
        formatters["text/html"].for_type(kind, lambda value, draw=draw: draw(value).html)
        formatters["text/plain"].for_type(
            kind,
            lambda value, printer, _cycle, draw=draw: printer.text(_plain(draw, value, printer)),
        )


def _plain(draw: Callable[[Any], View], value: object, printer: Any) -> str:
    """Inside a list or dict the short form is enough."""
    return repr(value) if len(printer.stack) > 1 else repr(draw(value))
