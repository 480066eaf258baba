"""A slide's Markdown as HTML."""

import re
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup
from mdit_py_plugins.dollarmath import dollarmath_plugin

from npulab.course.site import mathml
from npulab.errors import InputError
from npulab.language import CHINESE, _


def _formula(latex: str, options: dict[str, Any]) -> str:
    if markup := mathml.typeset(latex, "block" if options["display_mode"] else "inline"):
        return markup
    raise InputError(_("Cannot typeset {formula}", formula=latex))


_BEFORE_A_UNIT = re.compile(r"(?<=\d) (?=(?:[nµm]s|[KMGT]?i?B|[MG]Hz)\b)")
_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")
_MARKDOWN.use(dollarmath_plugin, renderer=_formula)
# A chapter's links name its own neighbours, and a slide is no place to follow one.
for _rule in ("link_open", "link_close"):
    _MARKDOWN.add_render_rule(_rule, lambda *_arguments: "")


def block(text: str) -> Markup:
    joined = re.sub(f"(?<={CHINESE})\n(?={CHINESE})", "", _MARKDOWN.render(text))
    return Markup(_BEFORE_A_UNIT.sub("\N{NO-BREAK SPACE}", joined))


def inline(text: str) -> Markup:
    return Markup(_MARKDOWN.renderInline(text))
