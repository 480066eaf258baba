"""Turns MyST prose into the ordinary Markdown that JupyterLab shows with no extension."""

import html
import itertools
import re
import textwrap
from collections.abc import Callable

from npulab.course import myst
from npulab.language import _

# Given a link's destination and its text, which may be empty, writes the link.
LinkWriter = Callable[[str, str], str]

# A role, a code span or a link. Code is matched so that what looks like a link in it stays.
INLINE = re.compile(
    r"\{(?P<role>[\w:-]+)\}`(?P<content>[^`]+)`"
    r"|(?P<ticks>`+).+?(?P=ticks)"
    r"|(?<!!)\[(?P<text>(?:[^\[\]]|\[[^\[\]]*\])*)\]\((?P<to>[^()\s:]*\.md(?:#[^()\s]*)?|#[^()\s]+)\)"
)
ONLY_FOR_THE_SITE = re.compile(r"\s*(\{\.[\w .-]+\}|%.*)\s*")
ANCHOR = re.compile(r'^<a id="([\w-]+)"></a>$', re.MULTILINE)
DISPLAY_MATH = re.compile(r"\$\$.+?\$\$", re.DOTALL)
ROLE_FORMS = {
    "math": "${}$",
    "sub": "<sub>{}</sub>",
    "sup": "<sup>{}</sup>",
    "kbd": "<kbd>{}</kbd>",
}


def admonition_titles() -> dict[str, str]:
    return {
        "attention": _("Attention"),
        "caution": _("Caution"),
        "danger": _("Danger"),
        "error": _("Error"),
        "hint": _("Hint"),
        "important": _("Important"),
        "note": _("Note"),
        "seealso": _("See also"),
        "tip": _("Tip"),
        "warning": _("Warning"),
    }


def _inline(match: re.Match[str], link: LinkWriter) -> str:
    if match["to"]:
        return link(match["to"], match["text"])
    role, content = match["role"], match["content"]
    if not role:
        return match[0]
    if role not in ("ref", "doc", "term"):
        return ROLE_FORMS.get(role, "`{}`").format(content)
    titled = re.fullmatch(r"(.*?)\s*<(.+)>", content, re.DOTALL)
    text, target = titled.groups() if titled else ("", content)
    if role == "term":
        return text or target
    return link(f"#{target}" if role == "ref" else f"{target}.md", text)


def _directive(block: myst.Passage, link: LinkWriter) -> str:
    body = textwrap.dedent("\n".join(block.lines[1:-1])).split("\n")
    taken = myst.option_count(body)
    options = dict(myst.OPTION.findall("\n".join(body[:taken])))
    content = "\n".join(body[taken:]).strip("\n")
    name, argument = block.directive, block.argument
    if name in ("code", "code-block"):
        return f"````{argument}\n{content}\n````"
    if name == "math":
        return f"$$\n{argument}{content}\n$$"
    content = to_markdown(content, link)
    default_title = admonition_titles().get(name)
    if default_title:
        content = f"{to_markdown(argument, link)}\n{content}".strip("\n")
    title = default_title or to_markdown(argument, link)
    if name in ("dropdown", "toggle") or "dropdown" in options.get("class", ""):
        summary = re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(title))
        return f"<details>\n<summary>{summary}</summary>\n\n{content}\n\n</details>"
    if default_title or name == "admonition":
        # JupyterLab lifts a formula out before it reads the quote, and would keep each line's ">".
        content = DISPLAY_MATH.sub(lambda formula: " ".join(formula[0].split()), content)
        return textwrap.indent(f"**{title}**\n\n{content}", "> ", lambda line: True)
    if name in ("tab-item", "card", "grid-item-card", "table", "margin", "sidebar") and title:
        return f"**{title}**\n\n{content}"
    return content


def to_markdown(prose: str, link: LinkWriter) -> str:
    pieces: list[str] = []
    paragraph: list[str] = []

    def flush() -> None:
        if paragraph:
            text = myst.LABEL.sub(r'<a id="\1"></a>\n', "\n".join(paragraph))
            pieces.append(INLINE.sub(lambda match: _inline(match, link), text))
            paragraph.clear()

    for block in myst.blocks(prose.split("\n")):
        first = block.lines[0]
        if not block.fenced:
            paragraph += [] if ONLY_FOR_THE_SITE.fullmatch(first) else [first]
            continue
        flush()
        if block.directive:
            indent = first[: len(first) - len(first.lstrip())]
            pieces.append(f"\n{textwrap.indent(_directive(block, link), indent)}\n")
        else:
            pieces += block.lines
    flush()
    return "\n".join(pieces).strip("\n")


def sections(markdown: str) -> list[str]:
    """Cut before each anchor, so that a link can name the cell that it starts."""
    cuts = [0, *(anchor.start() for anchor in ANCHOR.finditer(markdown)), len(markdown)]
    pieces = (markdown[start:end].strip("\n") for start, end in itertools.pairwise(cuts))
    return [piece for piece in pieces if piece]
