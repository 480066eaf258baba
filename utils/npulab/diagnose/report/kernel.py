"""The report on one kernel: basics, metrics, bottleneck and advice."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from npulab.diagnose.case import Case
from npulab.diagnose.operators import Kind
from npulab.diagnose.pipes import pipe_label
from npulab.diagnose.report.blocks import (
    Advice,
    Bar,
    Bars,
    Block,
    Heading,
    Paragraph,
    Table,
    Timeline,
)
from npulab.diagnose.rules.buffers import ub_capacity
from npulab.diagnose.verdict import LOW_USE, judge, verdict_label
from npulab.diagnose.wording import (
    bare_time,
    labelled,
    listed,
    marked,
    number,
    percent,
    size,
    source_of,
    timed,
    tool_label,
)
from npulab.language import _
from npulab.results import PIPES, Evidence, Finding, Location, Profile

TENSORS_SHOWN = 6
LINES_SHOWN = 5


def kernel_blocks(profile: Profile, kind: Kind, findings: tuple[Finding, ...]) -> Iterator[Block]:
    case = Case(profile)
    yield Heading(profile.kernel, 2)
    yield Heading(_("Basics"), 3)
    yield Table(list(basics(profile).items()))

    yield Heading(_("Metrics"), 3)
    yield Table(list((metrics(case) | _spread(case, kind)).items()))
    if profile.pipes:
        yield pipe_bars({marked(_("Pipe utilisation"), case.source): profile})
    if profile.timeline:
        yield Timeline(marked(_("Timeline of one core"), case.source), profile.timeline)
    yield from _costly_lines(case)

    if profile.target == "cuda":
        yield Paragraph(_("The rules for NPUs were not applied to this GPU kernel."))
    else:
        yield from _bottleneck(case)
    if findings or profile.target != "cuda":
        yield Heading(_("Advice, most important first"), 3)
        yield from (advice(f, case.source, case.code(f.file, f.line)) for f in findings)
        if not findings:
            yield Paragraph(_("No rule found anything to fix in the figures that are here."))


def _method(profile: Profile) -> str:
    how = _("npulab's pipe model, with no board") if profile.provenance == "estimated" else ""
    tools = [tool_label(*tool) for tool in profile.tools.items()]
    details = listed([part for part in (how, *tools) if part])
    source = source_of(profile)
    return labelled(source, details) if details else source


def basics(profile: Profile) -> dict[str, str]:
    tensors = [
        f"{tensor.name} {'×'.join(map(str, tensor.shape)) or '()'} {tensor.dtype}".strip()
        for tensor in profile.tensors[:TENSORS_SHOWN]
    ]
    kinds = {"vector": _("vector"), "cube": _("cube"), "mix": _("cube and vector"), None: ""}
    grid = " × ".join(map(str, profile.grid))
    blocks = str(profile.block_dim or "")
    rows = {
        _("Tensors"): listed(tensors + ["…"] * (len(profile.tensors) > TENSORS_SHOWN)),
        _("Settings"): listed([f"{name}={value}" for name, value in profile.constants.items()]),
        _("Chip"): profile.chip or _("not recorded"),
        _("Cores used"): kinds[profile.kind],
        _("Blocks"): marked(blocks, grid)
        if blocks and max(profile.grid[1:], default=1) > 1
        else blocks,
        _("Method"): _method(profile),
        _("Files"): listed(list(dict.fromkeys(o.file for o in profile.origins.values()))),
    }
    return {name: value for name, value in rows.items() if value}


def _use(case: Case, ratio: float) -> str:
    return f"{case.share(ratio)} · {_('low')}" if ratio < LOW_USE else case.share(ratio)


def metrics(case: Case) -> dict[str, str]:
    profile, rows = case.profile, {}
    rows[_("Duration")] = case.time(case.duration_us) if case.duration_us else _("not recorded")
    if profile.launches:
        rows[_("Launches in that time")] = str(profile.launches)
    if profile.band_us:
        low, high = map(bare_time, profile.band_us)
        rows[_("Expected on a board")] = marked(
            _("{low} to {high}", low=low, high=high), case.source
        )
    if profile.calibrated is False:
        rows[_("Calibration")] = _("uncalibrated: no board timings of this kind of kernel")
    if case.floor_us and case.duration_us:
        rows[_("Floor")] = _(
            "{floor}; the kernel takes {times}× that",
            floor=timed(case.floor_us, _("estimated")),
            times=number(case.duration_us / case.floor_us),
        )
    if case.bytes_moved:
        rows[_("Data moved")] = _(
            "{read} read, {written} written",
            read=size(profile.bytes_read) if profile.bytes_read is not None else "?",
            written=size(profile.bytes_written) if profile.bytes_written is not None else "?",
        )
    if case.bytes_moved and case.duration_us:
        rate = f"{number(case.bytes_moved / case.duration_us / 1e3)} GB/s"
        rows[_("Bandwidth")] = marked(rate, case.source)
    if case.transfer_floor_us and case.duration_us:
        rows[_("Bandwidth utilisation")] = _use(case, case.transfer_floor_us / case.duration_us)
    if profile.cube_flops and case.duration_us:
        rate = f"{number(profile.cube_flops / case.duration_us / 1e6)} TFLOPS"
        rows[_("Cube throughput")] = marked(rate, case.source)
    if profile.l2_hit_ratio is not None:
        rows[_("L2 hit ratio")] = case.share(profile.l2_hit_ratio)
    if profile.bank_conflict_ratio is not None:
        rows[_("Bank conflict ratio")] = case.share(profile.bank_conflict_ratio)
    if profile.ub_bytes:
        capacity = ub_capacity(case)
        rows["UB"] = size(profile.ub_bytes) + (f" / {size(capacity)}" if capacity else "")
    if profile.double_buffering:
        states = {"on": _("on"), "off": _("off"), "lost": _("dropped for lack of room")}
        rows[_("Double buffering")] = states[profile.double_buffering]
    return rows


def _spread(case: Case, kind: Kind) -> dict[str, str]:
    if len(kind.durations) < 2 or case.profile.launches:
        return {}
    spread = _(
        "{count}, from {low} to {high} ({source}); shown here is the median one",
        count=len(kind.durations),
        low=bare_time(min(kind.durations)),
        high=bare_time(max(kind.durations)),
        source=case.source,
    )
    return {_("Launches"): spread}


def pipe_bars(profiles: dict[str, Profile]) -> Bars:
    present = dict.fromkeys(pipe for profile in profiles.values() for pipe in profile.pipes)
    order = [*(pipe for pipe in PIPES if pipe in present), *(p for p in present if p not in PIPES)]
    bars = {pipe: tuple(_bar(profile, pipe) for profile in profiles.values()) for pipe in order}
    return Bars(tuple(profiles), bars)


def _bar(profile: Profile, pipe: str) -> Bar:
    figures = profile.pipes.get(pipe)
    if figures is None:
        return Bar(None, "–")
    parts = [] if figures.time_us is None else [bare_time(figures.time_us)]
    if figures.ratio is None:
        return Bar(None, "".join(parts) or "–")
    caption = " · ".join([percent(figures.ratio), *parts])
    if figures.ratio < LOW_USE:
        caption += f" · {_('low')}"
    return Bar(min(max(figures.ratio, 0.0), 1.0), caption)


def _costly_lines(case: Case) -> Iterator[Block]:
    costs = sorted((c for c in case.profile.lines if c.line), key=lambda cost: -cost.time_us)
    columns = 3 if any(cost.pipes for cost in costs) else 2
    rows = [
        (
            f"{Location(cost.file, cost.line)}  {case.code(cost.file, cost.line)}".strip(),
            bare_time(cost.time_us),
            pipe_label(max(cost.pipes, key=cost.pipes.__getitem__)) if cost.pipes else "",
        )[:columns]
        for cost in costs[:LINES_SHOWN]
        if cost.time_us >= costs[0].time_us / 100
    ]
    head = (_("Costliest lines"), marked(_("Busy"), case.source), _("Mostly on"))
    if rows:
        yield Table(rows, head[:columns], numeric=(1,))


def _bottleneck(case: Case) -> Iterator[Block]:
    yield Heading(_("Bottleneck"), 3)
    if judgement := judge(case):
        yield Paragraph(judgement.reason, lead=verdict_label(judgement.verdict))
        for cited in _citations(judgement.evidence, case.source):
            yield Paragraph(labelled(_("Evidence"), cited))
    else:
        yield Paragraph(
            _(
                "This profile has too few pipe figures for a verdict. To get them, use `msprof "
                "op`, or torch_npu's profiler at Level1 with PipeUtilization."
            )
        )


def _citations(evidence: tuple[Evidence, ...], source: str) -> list[str]:
    """One entry for each file, with each figure's column beside it."""
    by_file: dict[str | None, list[str]] = defaultdict(list)
    for item in evidence:
        figure = f"{item.name} = {item.value}"
        column = _("column {name}", name=item.column) if item.column else ""
        by_file[item.file].append(marked(figure, column) if column else figure)
    return [
        f"[{listed([source, file] if file else [source])}] " + _("; ").join(figures)
        for file, figures in by_file.items()
    ]


def advice(finding: Finding, source: str, code: str = "") -> Advice:
    labels = {"error": _("error"), "warning": _("warning"), "hint": _("hint")}
    details = [(_("Fix"), finding.fix)] if finding.fix else []
    if finding.expected_gain and finding.expected_gain >= 1.05:
        gain = _("a speed-up of {gain}× at most (estimated)", gain=f"{finding.expected_gain:.1f}")
        details.append((_("Expected gain"), gain))
    if finding.chapter is not None:
        details.append((_("Read"), _("chapter {number}", number=finding.chapter)))
    return Advice(
        finding.severity,
        labels[finding.severity],
        finding.rule,
        str(Location(finding.file or "", finding.line)) if finding.line else "",
        code,
        finding.message,
        details,
        _citations(finding.evidence, source),
    )
