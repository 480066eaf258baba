"""The performance report, in the current language. Each form diagnoses the trace itself."""

from typing import Any

from npulab.diagnose.engine import diagnose
from npulab.report import commonmark, page, spreadsheet, terminal, trace_events
from npulab.report.outline import outline
from npulab.results import Profile, Trace, as_trace

__all__ = ["csv", "html", "markdown", "perfetto", "text"]


def text(trace: Trace | Profile, before: Trace | Profile | None = None) -> str:
    """For the terminal. `before` is an earlier version, or torch_npu's own operators."""
    return terminal.render(outline(trace, before))


def markdown(trace: Trace | Profile, before: Trace | Profile | None = None) -> str:
    return commonmark.render(outline(trace, before))


def html(trace: Trace | Profile, before: Trace | Profile | None = None) -> str:
    """One page with no scripts, which needs no other file or host."""
    return page.render(outline(trace, before))


def csv(trace: Trace | Profile) -> str:
    """One row a launch. Save it as UTF-8 with its line ends as they are."""
    return spreadsheet.to_csv(spreadsheet.launch_rows(diagnose(trace)))


def perfetto(trace: Trace | Profile) -> dict[str, Any]:
    """Launches and pipe timelines; save it as JSON and open it in Perfetto."""
    return trace_events.trace_events(as_trace(trace))
