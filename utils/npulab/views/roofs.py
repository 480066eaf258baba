"""The roofline: the most that the chip can do for each byte that it moves."""

from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup

from npulab.chips import DEFAULT_CHIP, Chip, find_chip, match_chip
from npulab.figures import derived, wording
from npulab.language import _, sentences
from npulab.results import Trace
from npulab.views import axes, parts
from npulab.views.markup import View, captioned, join, legend, tag

# A cube core does one 16×16×16 fp16 product a cycle; a vector core at best one 256-byte repeat.
CUBE_FLOPS_PER_CYCLE = 2 * 16**3
VECTOR_FLOPS_PER_CYCLE = 256 // 4


@dataclass(frozen=True)
class _Roofs:
    """Bandwidths in TB/s, arithmetic in TFLOP/s."""

    hbm: float
    l2: float
    vector: float
    cube: float


def _roofs_of(chip: Chip) -> _Roofs:
    from npulab.model.parameters import fitted

    terahertz = chip.clock_mhz / 1e6
    return _Roofs(
        hbm=chip.hbm_gb_per_s / 1e3,
        l2=chip.cube_cores * fitted().l2_read_bytes_per_cycle * terahertz,
        vector=chip.vector_cores * VECTOR_FLOPS_PER_CYCLE * terahertz,
        cube=chip.cube_cores * CUBE_FLOPS_PER_CYCLE * terahertz,
    )


def roofline(
    results: parts.Result | Mapping[str, parts.Result] | None = None,
    flops: float | Mapping[str, float] | None = None,
    chip: Chip | str | None = None,
) -> View:
    """Results under the chip's roofs. A vector kernel needs `flops`: only the cube's are known."""
    traces = {} if results is None else parts.labelled(results)
    profiled = (match_chip(profile.chip) for trace in traces.values() for profile in trace)
    device = find_chip(chip or next(filter(None, profiled), DEFAULT_CHIP))
    roofs = _roofs_of(device)
    said = [
        _(
            "Transfers set the limit below {vector} operations per byte on the vector cores, and "
            "below {cube} on the cube cores.",
            vector=wording.number(roofs.vector / roofs.hbm),
            cube=wording.number(roofs.cube / roofs.hbm),
        )
    ]
    spots = {}
    for label, trace in traces.items():
        given = flops.get(label) if isinstance(flops, Mapping) else flops
        work = given or sum(profile.cube_flops or 0 for profile in trace)
        moved = sum(map(derived.bytes_moved, trace))
        if not (moved and trace.duration_us):
            said.append(_('{name} lacks bytes or time: profile with target="cpu".', name=label))
        elif not work:
            said.append(_("{name} has no count of operations: pass it as flops=.", name=label))
        else:
            spots[label] = (work / moved, work / trace.duration_us / 1e6)
            said.append(_standing(label, trace, *spots[label], roofs))
    alt = sentences(*said)
    keys = (
        (parts.series_colour(i), join(f"{i + 1}. {label}", parts.badge(traces[label])))
        for i, label in enumerate(spots)
    )
    remark = _(
        "Solid roofs are nominal peaks. The dashed one is the pipe model's rate for reads from L2, "
        "which sets the floor of data that fits there."
    )
    return captioned(
        alt,
        tag("div.head", tag("b", _("Roofline")), tag("span.dim", device.name)),
        _plot(alt, roofs, spots),
        legend(keys),
        tag("div.small", remark),
        parts.conditions(*traces.values()),
    )


def _standing(label: str, trace: Trace, intensity: float, speed: float, roofs: _Roofs) -> str:
    peak = roofs.cube if any("cube" in p.pipes or p.cube_flops for p in trace) else roofs.vector
    return _(
        "{name} does {intensity} operations per byte and reaches {share} of the "
        "{roof} roof ({source}).",
        name=label,
        intensity=wording.number(intensity),
        share=wording.share(speed / min(peak, intensity * roofs.hbm)),
        roof=_("HBM bandwidth") if intensity * roofs.hbm < peak else _("arithmetic"),
        source=parts.caveated(trace),
    )


def _plot(alt: str, roofs: _Roofs, spots: dict[str, tuple[float, float]]) -> Markup:
    across = axes.Scale([0.1, 2000, *(x for x, _y in spots.values())], margin=0.03)
    up = axes.Scale(
        [0.7 * across.low * roofs.hbm, 2 * roofs.cube, *(y for _x, y in spots.values())]
    )

    def at(x: float, y: float) -> tuple[float, float]:
        return across(x), up(y)

    blue, marks = parts.pipe_colour("mte2"), []
    for name, rate, anchor, dx, dy in (
        ("HBM", roofs.hbm, "start", 16, 14),
        ("L2", roofs.l2, "end", -14, -6),
    ):
        slope = [at(across.low, across.low * rate), at(roofs.cube / rate, roofs.cube)]
        marks += [
            axes.line(slope, blue, dashed=name == "L2"),
            axes.text(*at(20 / rate, 20), f"{name} {rate:.2f} TB/s", anchor, blue, dx=dx, dy=dy),
        ]
    flat = (
        ("cube", roofs.cube, _("cube, fp16"), -7),
        ("vector", roofs.vector, _("vector, fp32"), 16),
    )
    for pipe, peak, name, shift in flat:
        colour, right = parts.pipe_colour(pipe), at(across.high, peak)
        marks += [
            axes.line([at(peak / roofs.l2, peak), right], colour),
            axes.text(*right, f"{name}: {wording.number(peak)}", "end", colour, dy=shift),
        ]
    for index, (label, spot) in enumerate(spots.items()):
        tip = f"{label}: {wording.number(spot[1])} TFLOP/s"
        marks += [
            axes.dot(*at(*spot), parts.series_colour(index), tip),
            axes.text(*at(*spot), index + 1, "start", dx=7, dy=10),
        ]
    x_axis = (_("operations per byte of GM traffic"), across.ticks())
    return axes.plot(alt, x_axis, ("TFLOP/s", up.ticks()), marks)
