"""The operators that a call was seen to run, as a Trace."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from npulab.chips import Chip
from npulab.figures import wording
from npulab.language import _, sentences
from npulab.operators import published
from npulab.operators.calls import Call
from npulab.results import Profile, TensorUse, Trace, Untimed

if TYPE_CHECKING:
    from npulab.operators.watching import Seen


def trace_of(operators: Sequence[Seen], chip: Chip) -> Trace:
    profiles, untimed, notes = list[Profile](), list[Untimed](), list[str]()
    for seen in operators:
        if seen.call and (profile := _estimate(seen, seen.call, chip)):
            profiles.append(profile)
            if not profile.l2:
                notes.append(
                    _(
                        "The published times behind {name} were taken inside a model, so L2 may "
                        "not have been cold.",
                        name=seen.name,
                    )
                )
        else:
            untimed.append(Untimed(seen.name, len(profiles)))
            notes.append(_why_not(seen.name, seen.call))
    if not untimed:
        profiles = [replace(profile, cold_us=profile.duration_us) for profile in profiles]
    elif profiles:
        notes.append(_("The total leaves out the untimed operators, so it gives no Ratio."))
    return Trace(tuple(profiles), tuple(untimed), notes=tuple(dict.fromkeys(notes)))


def _estimate(seen: Seen, call: Call, chip: Chip) -> Profile | None:
    record = published.load()
    formula, near = record.formulas[call.family], published.neighbours(call, record.rows)
    held = formula.held_out.get(near[0].source) if near else None
    if held is None or held.median_error > published.MOST_ERROR:
        return None
    us = published.estimate_us(call, chip, formula, near)
    source = _(
        "from published times ({sources}); held-out error {error}",
        sources=wording.listed(list(dict.fromkeys(row.source for row in near))),
        error=wording.share(held.median_error),
    )
    return Profile(
        seen.name,
        "estimated",
        chip.name,
        us,
        target="cpu",
        tools={"source": source},
        tensors=tuple(TensorUse(f"input {n}", *each) for n, each in enumerate(seen.inputs)),
        l2="cold" if all(row.is_cold for row in near) else None,
        band_us=(us / held.band_factor, us * held.band_factor),
        calibrated=True,
    )


def _why_not(name: str, call: Call | None) -> str:
    if call is None:
        return _("npulab has no published time of {name} on tensors like these.", name=name)
    record = published.load()
    formula, row = record.formulas[call.family], published.nearest(call, record.rows)[0]
    if call.distance(row.call) > published.NEAR:
        reason = _("No estimate for {name}: no published shape is near.", name=name)
    elif (held := formula.held_out.get(row.source)) is None:
        reason = _("No estimate for {name}: too few times are published to test one.", name=name)
    else:
        reason = _(
            "No estimate for {name}: published times predict each other only to {error}.",
            name=name,
            error=wording.share(held.median_error),
        )
    quote = _(
        "The nearest is {operator} on {shapes}: {time} on an {chip}, in {source}.",
        operator=row.operator,
        shapes=row.shapes,
        time=wording.timed(row.duration_us, _("published")),
        chip=row.chip,
        source=row.source,
    )
    return sentences(reason, quote)
