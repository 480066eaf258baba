"""A diagram of the chip: its cores, their memories, and the pipes between them."""

from markupsafe import Markup

from npulab.chips import Chip, find_chip
from npulab.figures import wording
from npulab.figures.pipes import pipe_label
from npulab.language import _
from npulab.views import parts
from npulab.views.markup import View, captioned, picture, tag


def chip(device: Chip | str) -> View:
    """Memories are grey; each pipe has the colour that it has in every other picture."""
    device = find_chip(device)
    vector_core = _core(
        _("Vector core"),
        device.vector_cores,
        [
            _across(_arrow("mte2", "↓"), _arrow("mte3", "↑")),
            _memory("UB", device.ub_bytes, "grow"),
            tag("div.centre.dim", "↓ ↑"),
            _unit("vector", _("256 bytes a step")),
            _unit("scalar", _("addresses, loops, one element at a time")),
        ],
    )
    inward = [
        _arrow("cube_mte2", "↓", pipe_label("mte2")),
        _memory("L1", device.l1_bytes),
        _arrow("mte1", "↓"),
        _across(_memory("L0A", device.l0a_bytes), _memory("L0B", device.l0b_bytes)),
        tag("div.centre.dim", "↓"),
    ]
    outward = [
        _arrow("fixpipe", "↑"),
        _memory("L0C", device.l0c_bytes, "grow"),
        tag("div.centre.dim", "↑"),
    ]
    cube_core = _core(
        _("Cube core"),
        device.cube_cores,
        [
            _across(
                tag("div.stack", inward, style="flex:3"), tag("div.stack", outward, style="flex:2")
            ),
            _unit("cube", _("a 16×16×16 product a step")),
            _unit("cube_scalar", _("addresses and loops")),
        ],
    )
    alt = _(
        "{chip} has {vector} vector cores, each with {ub} of UB, and {cube} cube cores. "
        "A core computes only on data that its pipes have brought from GM.",
        chip=device.name,
        vector=device.vector_cores,
        ub=wording.size(device.ub_bytes),
        cube=device.cube_cores,
    )
    bandwidth = f"{device.hbm_gib} GiB · {device.hbm_gb_per_s / 1e3:.2f} TB/s"
    diagram = tag(
        "div.stack",
        tag("div.memory", tag("b", _("Global memory (GM)")), tag("div.small", bandwidth)),
        tag("div.centre.dim", "↓ ↑"),
        tag(
            "div.memory",
            tag("b", _("L2 cache, shared by all cores")),
            tag("div.small", f"{device.l2_mib} MiB"),
        ),
        tag("div.columns", vector_core, cube_core),
    )
    nominal = tag("span.small.end", f"{device.clock_mhz:g} MHz · ", _("nominal figures"))
    return captioned(alt, tag("div.head", tag("b", device.name), nominal), picture(alt, diagram))


def _core(name: str, count: int, contents: list[Markup]) -> Markup:
    return tag("div.core.stack", contents, tag("div.centre", tag("b", f"{name} × {count}")))


def _across(*children: Markup) -> Markup:
    return tag("div.beside", children)


def _memory(name: str, size: int, kind: str = "") -> Markup:
    return tag(f"div.memory.{kind}", tag("b", name), tag("div.small", wording.size(size)))


def _arrow(pipe: str, arrow: str, name: str | None = None) -> Markup:
    style = f"--pipe:{parts.pipe_colour(pipe)}"
    return tag("div.unit.arrow", f"{arrow} {name or pipe_label(pipe)}", style=style)


def _unit(pipe: str, job: str) -> Markup:
    style = f"--pipe:{parts.pipe_colour(pipe)}"
    return tag("div.unit", tag("b", pipe_label(pipe)), tag("div.small", job), style=style)
