"""What every view is made of: escaped HTML, one frame and one style sheet."""

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from markupsafe import Markup, escape

from npulab.language import sentences


def join(*children: object) -> Markup:
    """Text is escaped and Markup is not. Iterables are flattened; None is left out."""
    parts: list[str] = []
    for child in children:
        if isinstance(child, Iterable) and not isinstance(child, str):
            parts.append(join(*child))
        elif child is not None:
            parts.append(escape(child))
    return Markup("".join(parts))


def tag(selector: str, *children: object, **attributes: object) -> Markup:
    """`tag("div.row", text, aria_label=...)`. Classes get the prefix `n-`, to stay our own."""
    name, *classes = selector.split(".")
    attributes["class"] = " ".join(f"n-{each}" for each in classes if each) or None
    written = "".join(
        f' {key.replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    if name == "input":
        return Markup(f"<input{written}>")
    return Markup(f"<{name}{written}>{join(*children)}</{name}>")


def percent(share: float) -> str:
    """A CSS or SVG length."""
    return f"{round(100 * share, 2):g}%"


def bar(
    start: float, width: float, colour: str, kind: str = "", title: str | None = None
) -> Markup:
    """A stretch of a `.track`, in shares of its width."""
    left = f"left:{percent(start)};" if start else ""
    style = f"{left}width:{percent(max(0.0, min(width, 1 - start)))};background-color:{colour}"
    return tag(f"i.{kind}", style=style, title=title)


def legend(entries: Iterable[tuple[str, object]]) -> Markup:
    """Colours with their meanings."""
    keys = (tag("span", tag("i", style=f"background:{colour}"), name) for colour, name in entries)
    return tag("div.legend", keys)


def picture(alt: str, *children: object) -> Markup:
    return tag("div", *children, role="img", aria_label=alt)


@functools.cache
def asset(name: str) -> Markup:
    """A style sheet or script of this package, on one line."""
    text = (Path(__file__).parent / name).read_text(encoding="utf-8")
    return Markup(re.sub(r"/\*.*?\*/|\n\s*", "", text, flags=re.DOTALL))


@dataclass(frozen=True, repr=False)
class View:
    """A picture. `alt` states its conclusion; `details` are the rest of its plain-text form."""

    body: Markup
    alt: str
    details: tuple[str, ...] = ()

    @property
    def html(self) -> str:
        """Self-contained: it asks no host for anything."""
        # The two `ignore` classes keep MathJax from reading a learner's `$` as a formula.
        frame = Markup(
            '<div class="npulab tex2jax_ignore mathjax_ignore" role="figure" aria-label="{}">'
            "<style>{}</style>{}</div>"
        )
        return str(frame.format(self.alt, asset("style.css"), self.body))

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return "\n".join((self.alt, *self.details))


def captioned(alt: str, *children: object, details: Iterable[str] = ()) -> View:
    """A view with its conclusion written under it."""
    return View(join(*children, tag("div.caption", alt)), alt, tuple(details))


def note(text: str) -> View:
    """Stands in for a picture that cannot be drawn."""
    return View(tag("div.note", text), text)


def stacked(views: list[View]) -> View:
    if len(views) == 1:
        return views[0]
    body = join(tag("div.part", view.body) for view in views)
    details = tuple(line for view in views for line in view.details)
    return View(body, sentences(*(view.alt for view in views)), details)
