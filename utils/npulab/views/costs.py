"""A kernel's source, with what each line costs."""

from markupsafe import Markup

from npulab.figures import wording
from npulab.figures.pipes import in_pipe_order, pipe_label
from npulab.language import _
from npulab.results import LineCost, Location, Profile
from npulab.views import parts
from npulab.views.code import code_row
from npulab.views.markup import View, bar, captioned, legend, tag

MOST_COSTLY_LINES = 30


def lines(result: parts.Result) -> View:
    """The kernel's source, with the pipe time that each line causes on one core."""
    return parts.each_launch(result, _lines)


def _lines(profile: Profile) -> View:
    costs = {(cost.file, cost.line): cost for cost in profile.lines if cost.time_us > 0}
    if not costs:
        return parts.lacks(profile, _("cost per line"))
    ranked = sorted(costs.values(), key=lambda cost: -cost.time_us)
    hottest, total = ranked[0], sum(cost.time_us for cost in ranked)
    source = {(at.file, at.line): at for at in profile.source}
    # A simulator's table also holds lines whose text we do not have.
    for cost in ranked[:MOST_COSTLY_LINES]:
        name = Location(cost.file, cost.line).short_file
        source.setdefault((cost.file, cost.line), Location(cost.file, cost.line, name))
    rows = [
        code_row(
            "hot" if costs.get(key) is hottest else "",
            at.line,
            at.text,
            _cost(costs.get(key), hottest),
        )
        for key, at in source.items()
    ]
    alt = _(
        "Line {line} costs most: {time} ({source}), {share} of the total over lines.",
        line=hottest.line,
        time=wording.time(hottest.time_us),
        source=parts.caveated(profile),
        share=wording.share(hottest.time_us / total),
    )
    pipes = in_pipe_order(pipe for cost in ranked for pipe in cost.pipes)
    return captioned(
        alt,
        parts.heading(_("Cost per line"), profile),
        tag("div.code", rows),
        legend((parts.pipe_colour(pipe), pipe_label(pipe)) for pipe in pipes),
        tag(
            "div.small",
            _("Busy time on one core. Pipes overlap, so the sum can pass the duration."),
        ),
        parts.conditions(profile),
        details=(
            f"{wording.time(costs[key].time_us):>10} {at.line:>4} {at.text}"
            for key, at in source.items()
            if key in costs
        ),
    )


def _cost(cost: LineCost | None, hottest: LineCost) -> Markup:
    if cost is None:
        return tag("span.cost")
    split = cost.pipes or {"": cost.time_us}
    fill, start = [], 0.0
    for pipe in in_pipe_order(split):
        width = split[pipe] / hottest.time_us
        tip = f"{pipe_label(pipe)} {wording.time(split[pipe])}"
        fill.append(bar(start, width, parts.pipe_colour(pipe), title=tip))
        start += width
    # More digits would run into the bar.
    time = wording.time(cost.time_us) if cost.time_us >= 0.01 else "<0.01 µs"
    return tag("span.cost", tag("span.number", time), tag("span.track", fill))
