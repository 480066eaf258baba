"""A trial of other settings, put into the finding that it cures."""

from dataclasses import replace

from npulab.diagnose.case import HINT_GAIN
from npulab.figures import wording
from npulab.language import _, sentences
from npulab.results import Finding, Profile

# The rules whose cure may be no more than other tile sizes, options or grid.
CURED_BY_SETTINGS = frozenset(
    (
        "one-row-tile",
        "padded-tile",
        "too-many-blocks",
        "too-few-blocks",
        "uneven-cores",
        "too-many-handovers",
        "double-buffering-lost",
        "cube-idle",
        "strided-transfers",
        "small-transfers",
        "no-overlap",
        "ub-barely-used",
        "costly-line",
    )
)


def with_trial(findings: list[Finding], profile: Profile) -> list[Finding]:
    """`findings` are worst first. Of the gravest that settings can cure, the first that the trial
    does cure gets it; or else the first of whose time at stake it wins half."""
    if not (trial := profile.trial) or not profile.duration_us:
        return findings
    gain = round(profile.duration_us / trial.duration_us, 2)
    curable = [finding for finding in findings if finding.rule in CURED_BY_SETTINGS]
    curable = [finding for finding in curable if finding.severity == curable[0].severity]
    cured = [finding for finding in curable if finding.rule not in trial.remaining]
    eased = [f for f in curable if 2 * (1 - 1 / gain) >= 1 - 1 / (f.expected_gain or 1)]
    if gain < HINT_GAIN or not (cured or eased):
        return findings
    chosen = (cured or eased)[0]
    settings = wording.settings(trial.settings)
    if trial.grid:
        on_grid = f"`grid = {trial.grid}`"
        settings = (
            _("{settings} and {grid}", settings=settings, grid=on_grid) if settings else on_grid
        )
    said = _(
        "Tried: with {settings} it compiles, gives the same values at this shape, and takes "
        "{time}. `npulab tune` searches further.",
        settings=settings,
        time=wording.timed(trial.duration_us, _("estimated")),
    )
    fix = sentences(chosen.fix, said)
    tried = replace(chosen, fix=fix, expected_gain=gain, settings=trial.settings)
    return [tried if finding is chosen else finding for finding in findings]
