"""The report as plain text."""

import re
import shutil
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from npulab.figures.pipes import pipe_label
from npulab.figures.wording import labelled
from npulab.language import _
from npulab.report.parts import Advice, Bars, Code, Heading, Paragraph, Part, Table, printable
from npulab.system.text import padded, width as text_width

MAX_WIDTH = 100
BAR_WIDTH = 20
# A line may break after a space, or beside a Chinese character, but not before closing punctuation
# or inside a short piece of code.
WORD = re.compile(
    r"(?:`[^`]{1,40}`[.,;:]?|（?[\u4e00-\u9fff]|（?[^\s\u4e00-\u9fff，。；：、（）]+|\S)[，。；：、）]*\s*"
)


def render(blocks: Iterable[Part], widest: int = MAX_WIDTH) -> str:
    width = max(min(shutil.get_terminal_size((MAX_WIDTH, 24)).columns, widest), 40)
    lines: list[str] = []
    for block in blocks:
        if drawn := [line.rstrip() for line in _lines(block, width)]:
            lines += drawn if isinstance(block, Heading) and block.level == 3 else [*drawn, ""]
    return "\n".join(lines)


def _lines(block: Part, width: int) -> Iterator[str]:
    match block:
        case Heading(text, level):
            yield printable(text)
            if level < 3:
                yield ("═" if level == 1 else "─") * min(text_width(printable(text)), width)
        case Paragraph(text, lead):
            whole = labelled(lead, text) if lead else text
            yield from _wrap(whole, "  ", width)
        case Code(text):
            yield from map(printable, text.splitlines())
        case Table():
            yield from _table(block, width)
        case Bars():
            yield from _table(bars_as_table(block), width)
        case Advice():
            yield from _advice(block, width)


def _wrap(text: str, start: str, width: int) -> Iterator[str]:
    line, empty = start, True
    for word in WORD.findall(printable(text)):
        if not empty and text_width(line + word.rstrip()) > width:
            yield line.rstrip()
            line = " " * text_width(start)
        line, empty = line + word, False
    yield line.rstrip()


def _table(table: Table, width: int) -> Iterator[str]:
    rows = [tuple(map(printable, row)) for row in filter(None, (table.head, *table.rows))]
    widths = [max(map(text_width, column)) for column in zip(*rows, strict=True)]
    # Narrow the widest columns of prose until the table fits; a name is never cut.
    words = [
        max((text_width(w.rstrip()) for cell in column for w in WORD.findall(cell)), default=0)
        for column in zip(*rows, strict=True)
    ]
    least = [widths[n] if n in table.numeric else max(w, 24) for n, w in enumerate(words)]
    while sum(widths) + 2 * len(widths) > width:
        loose = [n for n in range(len(widths)) if widths[n] > least[n]]
        if not loose:
            break
        widths[max(loose, key=widths.__getitem__)] -= 1
    for row in rows:
        cells = [list(_wrap(cell, "", widths[n])) for n, cell in enumerate(row)]
        for parts in zip_longest(*cells, fillvalue=""):
            yield "".join(
                f"  {padded(p, widths[n], n in table.numeric)}" for n, p in enumerate(parts)
            )


def _bar_text(ratio: float | None, width: int) -> str:
    filled = round((ratio or 0.0) * width)
    return "" if ratio is None else "█" * filled + "░" * (width - filled) + " "


def bars_as_table(bars: Bars) -> Table:
    width = BAR_WIDTH // len(bars.titles)
    rows = [
        (pipe_label(pipe), *(_bar_text(bar.ratio, width) + bar.caption for bar in row))
        for pipe, row in bars.pipes.items()
    ]
    return Table(rows, ("", *bars.titles))


def _advice(advice: Advice, width: int) -> Iterator[str]:
    yield printable(f"  [{advice.label}] {advice.rule}  {advice.place}")
    if advice.code:
        yield f"    > {printable(advice.code)}"
    yield from _wrap(advice.message, "    ", width)
    for name, value in advice.details:
        yield from _wrap(value, "    " + labelled(name, ""), width)
    start = "    " + labelled(_("Evidence"), "")
    for citation in advice.evidence:
        yield from _wrap(citation, start, width)
        start = " " * text_width(start)
