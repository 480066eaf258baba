"""A chapter's own matplotlib plot, in the house style and in the reader's theme and fonts."""

from __future__ import annotations

import hashlib
import io
import math
import re
import sys
import warnings
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from npulab.errors import InputError
from npulab.language import _
from npulab.views import parts
from npulab.views.markup import View, captioned, tag

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A figure of this many inches for each point of its text shows that text at 10.7 px on a phone.
PHONE_INCHES_A_POINT = 0.44
# matplotlib draws in these, and the style sheet's colours are put in their place.
_THEMED = {
    "#000000": "var(--ink)",
    "#ffffff": "var(--paper)",
    "#586273": "var(--dim)",
    "#dde2ea": "var(--rule)",
    "#cccccc": "var(--rule)",
}
_STYLE: dict[Any, Any] = {
    "axes.edgecolor": "#586273",
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10.5,
    "grid.color": "#dde2ea",
    "xtick.color": "#586273",
    "ytick.color": "#586273",
}


def subplots(
    nrows: int = 1, ncols: int = 1, *, figsize: tuple[float, float] = (5.8, 3.2), **options: Any
) -> tuple[Figure, Any]:
    """As pyplot's, but laid out by itself and shown only through `figure`."""
    import matplotlib
    from matplotlib.figure import Figure
    from matplotlib.rcsetup import cycler

    colours = cycler(color=parts.SERIES)
    with matplotlib.rc_context({**_STYLE, "axes.prop_cycle": colours}):
        fig = Figure(figsize=figsize, layout="constrained")
        return fig, fig.subplots(nrows, ncols, **options)


def figure(fig: Figure, alt: str) -> View:
    """`alt` states the plot's conclusion, and is its caption too. Say where any times came from."""
    if not alt.strip():
        raise InputError(_("A figure needs alt text that states its conclusion."))
    opening = Markup('<svg role="img" aria-label="{}"').format(alt)
    drawings = [opening, _drawn(fig)]
    width, height = fig.get_size_inches()
    narrow = PHONE_INCHES_A_POINT * _smallest_text(fig)
    if width > narrow:
        # Shrinking it would shrink its text, so it is laid out again. The style sheet shows one.
        fig.set_size_inches(narrow, height)
        drawings += [opening, Markup(' class="n-narrow"'), _drawn(fig, bbox_inches="tight")]
        fig.set_size_inches(width, height)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close(fig)
    return captioned(alt, tag("div.figure", drawings))


def _smallest_text(fig: Figure) -> float:
    from matplotlib.text import Text

    labels = (text for text in fig.findobj(Text) if text.get_visible() and text.get_text())
    return min((float(label.get_fontsize()) for label in labels), default=math.inf)


def _drawn(fig: Figure, **options: Any) -> Markup:
    import matplotlib

    drawing = io.StringIO()
    # Text stays text, so the reader's browser finds the glyphs that this machine may lack.
    settings: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "npulab"}
    with matplotlib.rc_context(settings), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        fig.savefig(drawing, format="svg", transparent=True, pad_inches=0.03, **options)
    return _inline(drawing.getvalue())


def _inline(svg: str) -> Markup:
    """The drawing from just after its `<svg`, fit to stand in a page beside others."""
    svg = svg[svg.index("<svg") :]
    svg = re.sub(r"<metadata>.*?</metadata>|<style.*?</style>", "", svg, flags=re.DOTALL)
    salt = hashlib.sha256(svg.encode()).hexdigest()[:6]

    def retag(match: re.Match[str]) -> str:
        text = re.sub(r' xmlns(?::\w+)?="[^"]*"|(?<=<g) id="[^"]*"', "", match[0])
        # Ids are shared by the whole page.
        text = re.sub(r'( id="|href="#|url\(#)', rf"\1n{salt}", text)
        text = re.sub(r"font-family: [^;\"]*;?", "", text)
        text = re.sub(r"(font: [^;\"]*px) [^;\"]*", r"\1 sans-serif", text)
        text = re.sub("#[0-9a-f]{6}\\b", lambda colour: _THEMED.get(colour[0], colour[0]), text)
        return re.sub(r"\s+", " ", text)

    return Markup(re.sub(r"<[^>]*>", retag, svg).removeprefix("<svg"))
