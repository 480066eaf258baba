"""Pictures of results. Each displays in a notebook and on the site; docs/views.md lists them."""

from npulab.views.comparison import compare
from npulab.views.costs import lines
from npulab.views.display import register_display
from npulab.views.elements import accesses
from npulab.views.figures import figure, subplots
from npulab.views.hardware import chip
from npulab.views.lanes import timeline
from npulab.views.launches import operators
from npulab.views.listings import diff, ir
from npulab.views.markup import View
from npulab.views.memory import error, ub
from npulab.views.overview import floor, pipes, summary
from npulab.views.placement import blocks
from npulab.views.plots import curves
from npulab.views.questions import quiz
from npulab.views.roofs import roofline
from npulab.views.sliders import explorer
from npulab.views.tables import sweep, table

__all__ = [
    "View",
    "accesses",
    "blocks",
    "chip",
    "compare",
    "curves",
    "diff",
    "error",
    "explorer",
    "figure",
    "floor",
    "ir",
    "lines",
    "operators",
    "pipes",
    "quiz",
    "register_display",
    "roofline",
    "subplots",
    "summary",
    "sweep",
    "table",
    "timeline",
    "ub",
]
