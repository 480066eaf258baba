"""Browsers never break a formula, so a displayed one is cut into pieces that can wrap."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element

BREAK_BEFORE = set("=≈≥≤←→+")
QUADS = ("1em", "2em")


def _statements(symbols: list[Element]) -> list[list[list[Element]]]:
    """Cut at each `\\quad`, and then before each relation or plus that no bracket encloses."""
    statements: list[list[list[Element]]] = [[[]]]
    depth = 0
    for symbol in symbols:
        sign = (symbol.text or "") if symbol.tag == "mo" else ""
        if not depth and symbol.tag == "mspace" and symbol.get("width") in QUADS:
            statements.append([[]])
            continue
        if not depth and sign in BREAK_BEFORE and statements[-1][-1]:
            statements[-1].append([])
            # At the start of a piece it would be spaced as a prefix.
            symbol.set("form", "infix")
        depth += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
        statements[-1][-1].append(symbol)
    return statements


def _piece(symbols: list[Element]) -> str:
    math = Element("math", displaystyle="true")
    math.extend(symbols)
    return ElementTree.tostring(math, encoding="unicode", short_empty_elements=False)


def breakable(mathml: str) -> str:
    """HTML for a `<math>` that holds one row, as latex2mathml writes it."""
    # An HTML parser supplies the namespace itself.
    (row,) = ElementTree.fromstring(mathml.replace(' xmlns="', ' data-xmlns="', 1))
    return "".join(f"<span>{''.join(map(_piece, each))}</span>" for each in _statements(list(row)))
