"""The report on one kernel: basics, metrics, bottleneck and advice."""

from collections import defaultdict
from collections.abc import Iterator

from npulab.diagnose.activity import Run
from npulab.diagnose.case import Case
from npulab.diagnose.operators import LaunchGroup, is_library, operator_name, waits_for_others
from npulab.diagnose.verdict import LOW_USE, judge
from npulab.figures import derived, wording
from npulab.figures.pipes import in_pipe_order, pipe_label
from npulab.figures.wording import (
    labelled,
    listed,
    marked,
    number,
    share,
    size,
    source_of,
    time,
    timed,
    tool_label,
    verdict_label,
)
from npulab.language import _
from npulab.report.parts import Advice, Bar, Bars, Heading, Paragraph, Part, Table, Timeline
from npulab.report.summary import Summary
from npulab.results import Evidence, Finding, Location, Profile

TENSORS_SHOWN = 6
LINES_SHOWN = 5
PAUSED = 0.2


def kernel_blocks(summary: Summary, kind: LaunchGroup) -> Iterator[Part]:
    profile, findings = summary.typical(kind), summary.findings(kind)
    case, library = Case(profile), is_library(profile)
    # One kernel alone, or a script that mostly compiles and sets up, is a benchmark and no model.
    is_model = len(summary.operators) > 1 and summary.run.paused_us < PAUSED * summary.run.span_us
    run = summary.run if is_model else None
    yield Heading(operator_name(profile), 2)
    yield Heading(_("Basics"), 3)
    whose = {_("CANN's own"): profile.kernel} if library else {}
    yield Table(list((whose | basics(profile)).items()))

    yield Heading(_("Metrics"), 3)
    yield Table(list((metrics(case) | _spread(case, kind)).items()))
    if profile.pipes:
        yield pipe_bars({marked(_("Busy share of a core's time"), case.source): profile})
    if profile.timeline:
        yield Timeline(marked(_("Timeline of one core"), case.source), profile.timeline)
    yield from _costly_lines(case)

    if profile.on_gpu:
        yield Paragraph(_("The rules for NPUs were not applied to this GPU kernel."))
    else:
        yield from _bottleneck(case)
    if findings or not profile.on_gpu:
        yield Heading(_("Advice, most important first"), 3)
        for finding in findings:
            code = case.code(finding.file, finding.line)
            yield advice(finding, case.source, code, _for_the_run(finding, kind, run))
        if waits_for_others(profile):
            yield Paragraph(
                _(
                    "This operator of CANN's exchanges data with other devices, so its time "
                    "includes waiting for them."
                )
            )
        elif library and not findings:
            yield Paragraph(_("This is one of CANN's own operators, with no code of yours to fix."))
        elif not findings:
            yield Paragraph(_("No rule found anything to fix in the figures that are here."))


def _for_the_run(finding: Finding, kind: LaunchGroup, run: Run | None) -> float | None:
    if run is None or not finding.expected_gain:
        return None
    return run.gain(kind.total_us * (1 - 1 / finding.expected_gain))


def _method(profile: Profile) -> str:
    how = _("npulab's pipe model, with no board") if profile.provenance == "estimated" else ""
    tools = [tool_label(*tool) for tool in profile.tools.items()]
    details = listed([part for part in (how, *tools) if part])
    source = source_of(profile)
    return labelled(source, details) if details else source


def basics(profile: Profile) -> dict[str, str]:
    tensors = [
        f"{tensor.name} {wording.shape(tensor.shape)} {tensor.dtype}".strip()
        for tensor in profile.tensors[:TENSORS_SHOWN]
    ]
    kinds = {"vector": _("vector"), "cube": _("cube"), "mix": _("cube and vector"), None: ""}
    grid = " × ".join(map(str, profile.grid))
    blocks = str(profile.block_dim or "")
    rows = {
        _("Tensors"): listed(tensors + ["…"] * (len(profile.tensors) > TENSORS_SHOWN)),
        _("Settings"): wording.settings(profile.constants),
        _("Chip"): profile.chip or _("not recorded"),
        _("Cores used"): kinds[profile.kind],
        _("Blocks"): marked(blocks, grid)
        if blocks and max(profile.grid[1:], default=1) > 1
        else blocks,
        _("Method"): _method(profile),
        _("Files"): listed(list(dict.fromkeys(o.file for o in profile.origins.values()))),
    }
    return {name: value for name, value in rows.items() if value}


def metrics(case: Case) -> dict[str, str]:
    profile, rows = case.profile, {}
    rows[_("Duration")] = case.time(case.duration_us) if case.duration_us else _("not recorded")
    if profile.launches and profile.launches > 1 and case.duration_us:
        rows[_("Duration")] = case.time(case.duration_us / profile.launches)
        rows[_("Mean of")] = _(
            "{count} launches, {total} in all",
            count=profile.launches,
            total=case.time(case.duration_us),
        )
    if profile.longest_launch_us:
        rows[_("Longest launch")] = case.time(profile.longest_launch_us)
    if state := wording.l2_state(profile):
        rows[_("Duration")] += f" · {state}"
    if profile.cold_us and profile.l2 == "warm":
        rows[_("With a cold L2")] = case.time(profile.cold_us)
    if band := wording.band(profile):
        rows[_("Expected on a board")] = marked(band, case.source)
    if profile.calibrated is False:
        rows[_("Calibration")] = _("uncalibrated: no board timings of this kind of kernel")
    if why := wording.wider_band(profile):
        rows[_("Caveats")] = why
    if case.floor_us and case.duration_us:
        rows[_("Floor")] = _(
            "{floor}; the kernel takes {times} that",
            floor=timed(case.floor_us, _("estimated")),
            times=wording.factor(case.duration_us / case.floor_us),
        )
    if ideal_us := derived.ideal_below_floor_us(profile):
        ideal = timed(ideal_us, _("estimated"))
        rows[_("Ideal time")] = _("{time}, if each tensor were moved only once", time=ideal)
    if case.bytes_moved:
        rows[_("Data moved")] = _(
            "{read} read, {written} written",
            read=size(profile.bytes_read) if profile.bytes_read is not None else "?",
            written=size(profile.bytes_written) if profile.bytes_written is not None else "?",
        )
    if bandwidth := derived.gb_per_s(profile):
        rows[_("Bandwidth")] = marked(f"{number(bandwidth)} GB/s", case.source)
    if use := wording.bandwidth_use(profile):
        low = f" · {_('low')}" * ((derived.hbm_share(profile) or 0) < LOW_USE)
        rows[_("Bandwidth utilisation")] = marked(use, case.source) + low
    if profile.cube_flops and case.duration_us:
        rate = f"{number(profile.cube_flops / case.duration_us / 1e6)} TFLOPS"
        rows[_("Cube throughput")] = marked(rate, case.source)
    if profile.l2_hit_ratio is not None:
        rows[_("L2 hit ratio")] = case.share(profile.l2_hit_ratio)
    if profile.bank_conflict_ratio is not None:
        rows[_("Bank conflict ratio")] = case.share(profile.bank_conflict_ratio)
    if profile.ub_bytes:
        capacity = derived.capacity(profile.chip)
        rows["UB"] = size(profile.ub_bytes) + (f" / {size(capacity)}" if capacity else "")
    if profile.double_buffering:
        states = {"on": _("on"), "off": _("off"), "lost": _("dropped for lack of room")}
        rows[_("Double buffering")] = states[profile.double_buffering]
    return rows


def _spread(case: Case, kind: LaunchGroup) -> dict[str, str]:
    if len(kind.durations) < 2 or case.profile.launches:
        return {}
    spread = _(
        "{count}, from {low} to {high} ({source}); shown here is the median one",
        count=len(kind.durations),
        low=time(min(kind.durations)),
        high=time(max(kind.durations)),
        source=case.source,
    )
    return {_("Launches"): spread}


def pipe_bars(profiles: dict[str, Profile]) -> Bars:
    order = in_pipe_order(pipe for profile in profiles.values() for pipe in profile.pipes)
    bars = {pipe: tuple(_bar(profile, pipe) for profile in profiles.values()) for pipe in order}
    return Bars(tuple(profiles), bars)


def _bar(profile: Profile, pipe: str) -> Bar:
    figures = profile.pipes.get(pipe)
    if figures is None:
        return Bar(None, "–")
    parts = [] if figures.time_us is None else [time(figures.time_us)]
    if figures.ratio is None:
        return Bar(None, "".join(parts) or "–")
    caption = " · ".join([share(figures.ratio), *parts])
    if figures.ratio < LOW_USE:
        caption += f" · {_('low')}"
    return Bar(min(max(figures.ratio, 0.0), 1.0), caption)


def _costly_lines(case: Case) -> Iterator[Part]:
    costs = sorted((c for c in case.profile.lines if c.line), key=lambda cost: -cost.time_us)
    columns = 3 if any(cost.pipes for cost in costs) else 2
    rows = [
        (
            f"{Location(cost.file, cost.line)}  {case.code(cost.file, cost.line)}".strip(),
            time(cost.time_us),
            pipe_label(max(cost.pipes, key=cost.pipes.__getitem__)) if cost.pipes else "",
        )[:columns]
        for cost in costs[:LINES_SHOWN]
        if cost.time_us >= costs[0].time_us / 100
    ]
    head = (_("Costliest lines"), marked(_("Busy"), case.source), _("Mostly on"))
    if rows:
        yield Table(rows, head[:columns], numeric=(1,))


def _bottleneck(case: Case) -> Iterator[Part]:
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


def advice(finding: Finding, source: str, code: str = "", run_gain: float | None = None) -> Advice:
    details = [(_("Fix"), finding.fix)] if finding.fix else []
    if gain := wording.expected_gain(finding):
        if run_gain:
            whole = marked(wording.factor(run_gain), _("estimated"))
            gain = _("{gain} for this kernel, and {whole} for the run", gain=gain, whole=whole)
        details.append((_("Expected gain"), gain))
    if finding.chapter is not None:
        details.append((_("Read"), _("chapter {number}", number=finding.chapter)))
    return Advice(
        finding.severity,
        wording.severity_label(finding.severity),
        finding.rule,
        str(Location(finding.file or "", finding.line)) if finding.line else "",
        code,
        finding.message,
        details,
        _citations(finding.evidence, source),
    )
