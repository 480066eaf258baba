"""Lines of Python or of IR, coloured."""

import re
import textwrap

from markupsafe import Markup

from npulab.views.markup import join, tag

_TOKENS = re.compile(
    # IR's comments have a line to themselves; anywhere else, `//` is Python's division.
    r"(?P<comment>(?:^|\s)#\s.*|^//.*)"
    r"|(?P<call>\b(?:tl|tt|hivm|hfusion|linalg|arith|math|memref|tensor|scf|func)\.[\w.]+|@\w+)"
    r"|(?P<keyword>\b(?:def|for|in|if|else|elif|while|return)\b)"
)


def _coloured(text: str) -> Markup:
    pieces: list[str] = []
    done = 0
    for token in _TOKENS.finditer(text):
        pieces += [text[done : token.start()], tag(f"span.{token.lastgroup}", token[0])]
        done = token.end()
    return join(pieces, text[done:])


def code_row(kind: str, gutter: object, text: str, *before: Markup) -> Markup:
    """A line that wraps keeps its indentation."""
    indent = len(text) - len(text.lstrip())
    style = f"--indent:{indent}ch"
    code = tag("span.text", _coloured(text.lstrip()), style=style)
    return tag(f"div.{kind}", before, tag("span.gutter", gutter), code)


def dedented(texts: list[str]) -> list[str]:
    return textwrap.dedent("\n".join(texts)).split("\n")
