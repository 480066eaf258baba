"""What tuning found, as the parts of a report."""

from collections.abc import Callable, Iterator

from npulab.figures import wording
from npulab.figures.pipes import pipe_label
from npulab.language import _, sentences
from npulab.report.parts import Code, Heading, Paragraph, Part, Table
from npulab.results import Profile
from npulab.tuning.outcome import Choice, Tuned, Tuning


def outline(tuning: Tuning) -> Iterator[Part]:
    for tuned in tuning:
        yield Heading(tuned.kernel, 2)
        yield Paragraph(_summary(tuned))
        yield from map(Paragraph, tuned.notes)
        if tuned.choices:
            yield from _ranking(tuned, tuned.choices)
        if tuned.regridded:
            yield Paragraph(
                _("The launcher's fixed grid holds this kernel back. Launch it on this one:")
            )
            yield Code(f"grid = {tuned.regridded[0].grid}")
            yield from _ranking(tuned, tuned.regridded)
        if tuned.autotune:
            yield Paragraph(
                _(
                    "To let a board choose among these, paste this above `@triton.jit`, and take "
                    "the same names out of the launch. Values were checked at this launch's shapes "
                    "only."
                )
            )
            yield Code(tuned.autotune)


def _summary(tuned: Tuned) -> str:
    tried = _("{count} settings were tried.", count=tuned.tried)
    if not tuned.before:
        return tried
    now = _(
        "As launched: {time}, with {settings}.",
        time=wording.timed(tuned.before.duration_us, wording.source_of(tuned.before.timed)),
        settings=wording.settings(tuned.original) or _("no tile size"),
    )
    none = (
        "" if tuned.choices or tuned.regridded else _("None that gives the same values is faster.")
    )
    return sentences(now, tried, none)


def _ranking(tuned: Tuned, choices: tuple[Choice, ...]) -> Iterator[Part]:
    source = wording.source_of(choices[0].timed)
    head = ("", _("Settings"), wording.marked(_("Time"), source), _("Speed-up"))
    rows: list[tuple[str, ...]] = [
        (
            str(number),
            wording.settings(choice.settings) or "–",
            wording.time(choice.duration_us),
            wording.factor(tuned.before_us / choice.duration_us) if tuned.before_us else "–",
        )
        for number, choice in enumerate(choices, 1)
    ]
    yield Table(rows, head, numeric=(2, 3))
    for number, choice in enumerate(choices, 1):
        if tuned.before and (changes := list(_changes(tuned.before.estimate, choice.estimate))):
            lead = _("What {number} changes (estimated)", number=number)
            yield Paragraph(_("; ").join(changes), lead)


def _changes(before: Profile, after: Profile) -> Iterator[str]:
    def transfers(profile: Profile) -> int:
        return sum(transfer.count for transfer in profile.transfers)

    figures: list[tuple[str, float | None, float | None, Callable[[float], str]]] = [
        (_("blocks"), before.block_dim, after.block_dim, str),
        (_("transfers"), transfers(before), transfers(after), str),
        (_("hand-overs"), before.handovers, after.handovers, str),
        ("UB", before.ub_bytes, after.ub_bytes, wording.size),
    ]
    for pipe in dict.fromkeys(filter(None, (before.busiest_pipe, after.busiest_pipe))):
        times = (p.pipes[pipe].time_us if pipe in p.pipes else None for p in (before, after))
        figures.append((pipe_label(pipe), next(times), next(times), wording.time))
    for name, old, new, written in figures:
        if old and new and written(old) != written(new):
            yield f"{name} {written(old)} → {written(new)}"
    old_rules, new_rules = ({finding.rule for finding in p.findings} for p in (before, after))
    if gone := sorted(old_rules - new_rules):
        yield _("cures {rules}", rules=wording.enumerated(gone))
    if come := sorted(new_rules - old_rules):
        yield _("brings {rules}", rules=wording.enumerated(come))
