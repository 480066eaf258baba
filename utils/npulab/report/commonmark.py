"""The report as Markdown."""

import re
from collections.abc import Iterable

from npulab.figures.wording import labelled
from npulab.language import _
from npulab.report.parts import CODE_SPAN, Advice, Bars, Heading, Paragraph, Part, Table, printable
from npulab.report.terminal import bars_as_table

# An underscore inside a word is no emphasis, so that most names can stay as they are.
MARKUP = re.compile(r"[\\`*\[\]|~#${}]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


def render(blocks: Iterable[Part]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks))) + "\n"


def _text(text: str) -> str:
    escaped = MARKUP.sub(r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _prose(text: str) -> str:
    parts = CODE_SPAN.split(printable(text))
    return "".join(_code(part) if n % 2 else _text(part) for n, part in enumerate(parts))


def _code(text: str) -> str:
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"`{text}`" if fence == "`" else f"{fence} {text} {fence}"


def _block(block: Part) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_text(text)}"
        case Paragraph(text, lead):
            return f"**{_text(lead)}** · {_prose(text)}" if lead else _prose(text)
        case Table():
            return _table(block)
        case Bars():
            return _table(bars_as_table(block))
        case Advice():
            return _advice(block)
    return ""


def _table(table: Table) -> str:
    head = table.head or ("",) * len(table.rows[0])
    rule = ["---:" if n in table.numeric else "---" for n in range(len(head))]
    rows = [map(_text, head), rule, *(map(_text, row) for row in table.rows)]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _advice(advice: Advice) -> str:
    title = " · ".join(map(_text, filter(None, (advice.label, advice.rule, advice.place))))
    items = [labelled(name, _prose(text)) for name, text in advice.details]
    items += [labelled(_("Evidence"), _text(e)) for e in advice.evidence]
    parts = (
        f"#### {title}",
        _code(printable(advice.code)) if advice.code else "",
        _prose(advice.message),
        "\n".join(f"- {item}" for item in items),
    )
    return "\n\n".join(filter(None, parts))
