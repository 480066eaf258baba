"""How results show in a notebook. Outside one, the views are never imported."""

from __future__ import annotations

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from npulab.errors import InputError
from npulab.language import _
from npulab.results import Profile, Trace, as_trace
from npulab.tuning.outcome import Tuning

if TYPE_CHECKING:
    from npulab.views import View

_CELL_COLUMNS = 79


def register_display() -> None:
    """In IPython: results are pictures, a cell's measurements share a run, and Stop is brief."""
    if shell := "IPython" in sys.modules and sys.modules["IPython"].get_ipython():
        from npulab import views
        from npulab.api.batches import CellBatches
        from npulab.api.stopping import show_briefly

        views.register_display()
        shell.display_formatter.formatters["text/plain"].for_type(Tuning, _print_tuning)
        if not hasattr(shell, "npulab_batches"):
            shell.npulab_batches = CellBatches(shell)
            if not shell.custom_exceptions:
                shell.set_custom_exc((KeyboardInterrupt,), show_briefly)


def _print_tuning(tuning: Tuning, printer: Any, _cycle: bool) -> None:
    """As text, so that its `triton.autotune` list can be copied."""
    from npulab.report import terminal
    from npulab.report.tuning import outline

    is_alone = len(printer.stack) == 1
    printer.text(terminal.render(outline(tuning), _CELL_COLUMNS) if is_alone else repr(tuning))


def compare(*results: Profile | Trace | Mapping[str, Profile | Trace]) -> View:
    """Results side by side: `compare(before, after)`, or `compare({"label": result, ...})`."""
    from npulab import views

    if len(results) == 1 and isinstance(results[0], Mapping):
        return views.compare(dict(results[0]))
    plain = [result for result in results if isinstance(result, Profile | Trace)]
    if len(plain) != len(results) or len(plain) < 2:
        raise InputError(
            _("compare takes two or more results of npulab.profile, or one dict of them."),
            _('Write compare(before, after) or compare({{"label": result, ...}}).'),
        )
    if len(plain) == 2:
        return views.compare({_("before"): plain[0], _("after"): plain[1]})
    names = (" + ".join(p.kernel for p in as_trace(result)) for result in plain)
    labels = (f"{number}. {name}" for number, name in enumerate(names, 1))
    return views.compare(dict(zip(labels, plain, strict=True)))
