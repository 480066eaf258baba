"""Which program touches which element of each tensor."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from markupsafe import Markup

from npulab.errors import InputError
from npulab.figures import wording
from npulab.language import _, sentences
from npulab.results import Access
from npulab.views import parts
from npulab.views.markup import View, captioned, join, legend, note, percent, picture, tag

# Up to this size each element is a numbered square; beyond it, a dot of colour.
MOST_SQUARES = 512
MOST_COLUMNS = 32
MOST_ELEMENTS = 2**16
MOST_GHOSTS = 64
MOST_KEYS = 16

Place = tuple[int, int]


@dataclass
class _Touches:
    """For one tensor and direction: the programs at each offset."""

    active: dict[int, set[int]] = field(default_factory=dict)
    # By row and column, which may lie beyond the tensor's edge.
    masked: dict[Place, set[int]] = field(default_factory=dict)
    masked_lanes: int = 0


@dataclass(frozen=True)
class _Layout:
    """The memory that a tensor spans, as a contiguous shape, and how much of it is the tensor's."""

    shape: tuple[int, ...]
    elements: int
    is_rearranged: bool = False


def accesses(
    records: Iterable[Access],
    shapes: Mapping[str, tuple[int, ...]],
    strides: Mapping[str, tuple[int, ...]] | None = None,
) -> View:
    """Each tensor in `shapes` as it lies in memory, coloured by the program that touches it.

    A tensor with no entry in `strides` is contiguous.
    """
    strides = strides or {}
    layouts = {name: _layout(tuple(shape), strides.get(name)) for name, shape in shapes.items()}
    records = list(records)
    names = list(dict.fromkeys(record.argument for record in records))
    if not names:
        return note(_("The kernel loads and stores nothing."))
    if not set(shapes) & set(names):
        raise InputError(
            _("`shapes` names no tensor that the kernel touches."),
            _("Choose one of: {names}.", names=", ".join(names)),
        )
    programs = sorted({record.program for record in records})
    number = {program: index for index, program in enumerate(programs)}
    touches: dict[tuple[str, str], _Touches] = {}
    for record in (record for record in records if record.argument in shapes):
        own = touches.setdefault((record.argument, record.direction), _Touches())
        own.masked_lanes += len(record.masked_off)
        for offset in record.offsets:
            own.active.setdefault(offset, set()).add(number[record.program])
        for place in _masked_places(record, layouts[record.argument].shape):
            own.masked.setdefault(place, set()).add(number[record.program])
    rank = 1 + max((axis for p in programs for axis in range(3) if p[axis]), default=0)
    labels = [",".join(map(str, program[:rank])) for program in programs]
    panels, said = [], [_("Programs: {count}.", count=len(programs))]
    for (name, direction), own in touches.items():
        layout = layouts[name]
        shape = layout.shape
        verb = _("loads") if direction == "read" else _("stores")
        said.append(_describe(wording.marked(name, verb), layout, own))
        title = tag(
            "div.label", tag("span.mono", name), f" {wording.shape(tuple(shapes[name]))} · {verb}"
        )
        panel = join(title, picture(said[-1], _tensor(shape, own, labels)))
        if layout.is_rearranged:
            said.append(
                _(
                    "{name} has strides {strides}, and is drawn as it lies in memory, not by its "
                    "own rows and columns.",
                    name=name,
                    strides=tuple(strides[name]),
                )
            )
        panels.append(tag("div.whole" if len(shape) < 2 or shape[-1] > 12 else "div", panel))
    keys = [(parts.series_colour(i), _("program {id}", id=label)) for i, label in enumerate(labels)]
    hints = []
    if len(programs) > len(parts.SERIES):
        hints.append(_("Colours repeat after {count} programs.", count=len(parts.SERIES)))
    if any(own.masked for own in touches.values()):
        hints.append(_("A dashed square is a masked-off lane: its address is made but not used."))
    if any(len(each) > 1 for own in touches.values() for each in own.active.values()):
        hints.append(_("Stripes mark an element that several programs touch."))
    return captioned(
        sentences(*said),
        tag("div.head", tag("b", _("Which program touches which element"))),
        tag("div.columns", panels),
        legend(keys[:MOST_KEYS]),
        tag("div.small", sentences(*hints)),
    )


def _layout(shape: tuple[int, ...], strides: tuple[int, ...] | None) -> _Layout:
    elements = math.prod(shape)
    if strides is None or not elements:
        return _Layout(shape, elements)
    axes = [(stride, size) for stride, size in zip(strides, shape, strict=True) if size > 1]
    sizes = [size for _stride, size in axes]
    if all(stride == math.prod(sizes[n + 1 :]) for n, (stride, _size) in enumerate(axes)):
        return _Layout(shape, elements)
    axes = sorted(axis for axis in axes if axis[0])
    span = 1 + sum(stride * (size - 1) for stride, size in axes)
    elements = min(span, math.prod(size for _stride, size in axes))
    if len(axes) < 2:
        return _Layout((span,), elements, True)
    pitch = axes[1][0]
    return _Layout((math.ceil(span / pitch), pitch), elements, True)


def _masked_places(record: Access, shape: tuple[int, ...]) -> list[Place]:
    """Lanes past the end of a row point into the next one, but belong beside their own."""
    if len(shape) < 2 or not shape[-1]:
        return [(0, offset) for offset in record.masked_off]
    columns, lanes = shape[-1], Counter(record.masked_off)
    rows = {offset // columns for offset in record.offsets if offset % columns == columns - 1}

    def overhang(row: int) -> int:
        return next(n for n in itertools.count() if not lanes[(row + 1) * columns + n])

    width = min(map(overhang, rows), default=0)
    places, row = [], min(rows, default=0)
    while width and overhang(row) >= width:
        places += [(row, columns + n) for n in range(width)]
        lanes.subtract(range((row + 1) * columns, (row + 1) * columns + width))
        row += 1
    return places + [divmod(offset, columns) for offset in lanes.elements()]


def _describe(name: str, layout: _Layout, own: _Touches) -> str:
    span = math.prod(layout.shape)
    inside = sum(0 <= offset < span for offset in own.active)
    facts = [_("{count} of {size} elements", count=inside, size=layout.elements)]
    if shared := sum(len(programs) > 1 for programs in own.active.values()):
        facts.append(_("{count} by several programs", count=shared))
    if own.masked_lanes:
        facts.append(_("{count} masked off", count=own.masked_lanes))
    if outside := len(own.active) - inside:
        facts.append(_("{count} outside the tensor", count=outside))
    return _("{name}: {facts}.", name=name, facts=wording.listed(facts))


def _tensor(shape: tuple[int, ...], own: _Touches, labels: list[str]) -> Markup:
    size = math.prod(shape)
    columns = shape[-1] if len(shape) > 1 else 0
    if size > MOST_ELEMENTS:
        return tag(
            "div.note", _("Too large to draw: use at most {count} elements.", count=MOST_ELEMENTS)
        )
    if size > MOST_SQUARES or columns > MOST_COLUMNS:
        return _dots(size, columns or min(size, 128), own, labels)
    strays = sorted(offset for offset in own.active if not 0 <= offset < size)
    if not columns:
        beyond = sorted(
            {offset for _row, offset in own.masked if not 0 <= offset < size} | {*strays}
        )
        offsets = sorted([*range(size), *beyond[:MOST_GHOSTS]])
        squares = (_square((0, o), o, 0 <= o < size, own, labels) for o in offsets)
        return tag("div.squares", squares, "…" if len(beyond) > MOST_GHOSTS else None)
    rows = size // columns
    places = [*own.masked, *(divmod(offset, columns) for offset in strays), (rows - 1, columns - 1)]
    height = min(1 + max(row for row, _column in places), rows + MOST_COLUMNS)
    width = min(1 + max(column for _row, column in places), columns + MOST_COLUMNS)
    squares = (
        _square(
            (row, column),
            row * columns + column if column < columns else None,
            row < rows and column < columns,
            own,
            labels,
        )
        for row, column in itertools.product(range(height), range(width))
    )
    style = f"grid-template-columns:repeat({width},minmax(19px,28px))"
    return tag("div.scroll", tag("div.squares.matrix", squares, style=style))


def _square(
    place: Place, offset: int | None, inside: bool, own: _Touches, labels: list[str]
) -> Markup:
    """Shows its offset from the pointer. A square past the end of a row has none of its own."""
    active = [] if offset is None else sorted(own.active.get(offset, ()))
    masked = sorted(own.masked.get(place, ()))
    styles, tips = [], []
    if active:
        colours = [parts.series_colour(program) for program in active[: len(parts.SERIES)]]
        stops = (f"{c} 0 {percent((i + 1) / len(colours))}" for i, c in enumerate(colours))
        paint = colours[0] if len(colours) == 1 else f"linear-gradient(90deg,{','.join(stops)})"
        styles.append(f"background:{paint};color:#111")
        tips.append(_("program {id}", id="; ".join(labels[program] for program in active)))
    if masked:
        styles.append(f"border:2px dashed {parts.series_colour(masked[0])}")
        tips.append(_("masked off in program {id}", id="; ".join(labels[p] for p in masked)))
    if active and not inside:
        styles.append("border:2px solid var(--error)")
    kind = "span" if inside else "span.ghost"
    text = offset if inside or active or masked else None
    return tag(kind, text, style=";".join(styles) or None, title="\n".join(tips) or None)


def _dots(size: int, columns: int, own: _Touches, labels: list[str]) -> Markup:
    """One path a program. An element that several touch gets a band of each."""
    paths: dict[int, list[str]] = {}
    rows = math.ceil(size / columns)
    for row in range(rows):
        offsets = range(row * columns, min(size, (row + 1) * columns))
        x = 0
        for programs, run in itertools.groupby(offsets, lambda offset: own.active.get(offset)):
            width, shown = len(list(run)), sorted(programs or ())[:4]
            for band, program in enumerate(shown):
                y, height = row + band / len(shown), 1 / len(shown)
                paths.setdefault(program, []).append(f"M{x} {y:g}h{width}v{height:.3g}H{x}")
            x += width
    shapes = (
        tag(
            "path",
            tag("title", _("program {id}", id=labels[p])),
            d="".join(d),
            fill=parts.series_colour(p),
        )
        for p, d in paths.items()
    )
    dot = min(20, 320 / rows)
    height = rows * min(dot, max(8, 700 / columns))
    style = f"width:min(100%,{max(60, columns * dot):.0f}px);height:{height:.0f}px"
    box = {"viewBox": f"0 0 {columns} {rows}", "preserveAspectRatio": "none"}
    per_row = _("{count} elements a row.", count=columns)
    box |= {"role": "img", "aria_label": per_row}
    return join(
        tag("svg.lane", shapes, style=style, shape_rendering="crispEdges", **box),
        tag("div.small", per_row),
    )
