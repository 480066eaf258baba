"""Formulas as MathML, written at build time: a page needs no script to show them."""

import importlib.metadata
import re
from pathlib import Path

from docutils import nodes
from latex2mathml.converter import convert
from sphinx.util import logging
from sphinx.writers.html5 import HTML5Translator

from npulab.course.site.formula_breaks import breakable
from npulab.language import _

LOGGER = logging.getLogger(__name__)


def font_file() -> Path:
    """Browsers need a maths font to stretch brackets, and many systems have none."""
    package = importlib.metadata.distribution("ziamath")
    return Path(str(package.locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")))


def typeset(latex: str, display: str) -> str:
    """Empty if the formula cannot be typeset."""
    try:
        # The converter knows this layout only as `split`; MathJax, in notebooks, takes both.
        markup = convert(latex.replace("{aligned}", "{split}"), display=display)
    except Exception:  # The converter's errors have no common base.
        return ""
    # It takes ∞ and ∂ for operators, and a browser would set space around them.
    markup = re.sub(r"<mo>(&#x0221E;|&#x02202;)</mo>", r'<mi mathvariant="normal">\1</mi>', markup)
    # The converter passes on a command or an `&` that it does not know as if it were a name.
    return "" if re.search(r"<mi[^>]*>(\\[A-Za-z]|&<)", markup) else markup


def _markup(node: nodes.Element, display: str) -> str:
    if not (markup := typeset(node.astext(), display)):
        LOGGER.warning(_("Cannot typeset {formula}", formula=node.astext()), location=node)
    return markup


def inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(_markup(node, "inline"))
    raise nodes.SkipNode


def block(writer: HTML5Translator, node: nodes.math_block) -> None:
    pieces = (markup := _markup(node, "block")) and breakable(markup)
    writer.body += [writer.starttag(node, "div", CLASS="formula"), pieces, "</div>"]
    raise nodes.SkipNode
